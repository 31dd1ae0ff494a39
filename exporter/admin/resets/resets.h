#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "exporter/admin/core/claims.h"
#include "exporter/admin/core/inventory.h"
#include "exporter/admin/resets/baselines.h"

namespace hca {

struct Answer;
struct Call;
class Engine;
class Monitor;

// The two requests to /admin/reset. They may block. Thread-safe.
class Resets {
 public:
  Resets(Inventory& inventory, Baselines& baselines, Engine& engine, Monitor& monitor)
      : inventory_(inventory), baselines_(baselines), engine_(engine), monitor_(monitor) {}

  Result<Answer> list();
  Result<Answer> reset(Call& call);

  // It forgets the devices that have gone.
  void collect(const Host& host, Batch& batch);

 private:
  Result<Answer> take_baseline(Call& call);
  Result<Answer> run(const ResetControl& control, const Target& target, Call& call);
  void mark(const std::string& device, std::span<const uint32_t> ports, std::string_view target);

  Inventory& inventory_;
  Baselines& baselines_;
  Engine& engine_;
  Monitor& monitor_;
  Claims busy_;  // devices with a reset under way
  std::mutex mutex_;
  std::map<Labels, double> timestamps_;
};

}  // namespace hca
