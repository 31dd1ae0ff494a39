#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "exporter/admin/baselines.h"
#include "exporter/admin/inventory.h"

namespace hca {

struct Answer;
struct Call;
class Engine;

// The two requests to /admin/reset. Thread-safe.
class Resets {
 public:
  Resets(Inventory& inventory, Baselines& baselines, Engine& engine)
      : inventory_(inventory), baselines_(baselines), engine_(engine) {}

  Result<Answer> list();
  Result<Answer> reset(Call& call);

  void collect(Batch& batch);
  bool idle();

 private:
  Result<Answer> take_baseline(Call& call);
  Result<Answer> run_with_deadline(const ResetControl& control, const Target& target,
                                   const Call& call);
  Result<Answer> run(const ResetControl& control, const Target& target, Call& call,
                     Clock::time_point give_up);
  void mark(const std::string& device, std::span<const uint32_t> ports, std::string_view target);

  Inventory& inventory_;
  Baselines& baselines_;
  Engine& engine_;
  std::mutex mutex_;
  std::set<std::string> busy_;                               // devices with a reset under way
  std::map<std::array<std::string, 3>, double> timestamps_;  // by device, port and target
};

}  // namespace hca
