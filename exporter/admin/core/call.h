#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "collectors/control/control.h"

namespace hca {

// A request that has passed the guard, with the fields that every POST shares taken out.
struct Call {
  Fields fields{};
  std::string device{};
  std::string reason{};
  bool dry_run = false;
  Clock::time_point give_up{};  // after this the caller gets an error, so nothing new may begin

  [[nodiscard]] Duration time_left() const { return time_until(give_up); }
};

struct Answer {
  Json body;
  std::string detail{};  // for the audit log
  bool ignored = false;  // accepted by the kernel, but with no effect
};

// One flat JSON object, with no key twice. Its values are scalars or lists of strings.
Result<Fields> parse_fields(std::string_view text);

Json to_json(const Description& description);
Json to_json(const std::vector<PlannedWrite>& steps);

// A dry run's share of the work.
Result<void> check_steps(const std::vector<PlannedWrite>& steps);

}  // namespace hca
