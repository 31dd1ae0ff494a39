#pragma once

#include <fmt/format.h>

#include "exporter/health/evidence.h"
#include "exporter/health/finding.h"

namespace hca {

// A device or an interface can be renamed to anything, so a command in a fix may need quotes.
std::string shell_word(std::string_view text);

// Where one check puts what it finds. `what` goes on from the name of the port or device, as in
// "has 1 lane of 4". With values after it, it is a format string.
class Found {
 public:
  Found(const Check& check, Findings& findings) : check_(check), findings_(findings) {}

  Finding& add(const JudgedPort& port, std::string_view what);
  Finding& add(const JudgedAdapter& adapter, std::string_view what);
  template <class Part, class First, class... Rest>
  Finding& add(const Part& part, fmt::format_string<First, Rest...> what, First&& first,
               Rest&&... rest) {
    return add(part, fmt::format(what, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  Finding& add_for_host(std::string_view sentence);

 private:
  const Check& check_;
  Findings& findings_;
};

}  // namespace hca
