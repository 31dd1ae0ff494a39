#pragma once

#include <future>
#include <mutex>
#include <string>
#include <vector>

#include "exporter/admin/background.h"
#include "exporter/admin/inventory.h"
#include "exporter/admin/leases.h"

namespace hca {

// The daemon's faults from start to stop. It exists even where none may be armed, because an
// earlier run may have left one. Thread-safe.
class Faults {
 public:
  Faults(Inventory& inventory, std::string state_directory, bool allowed, Audit audit);

  // Replays the journal. Where faults are allowed it also creates it and keeps its lock.
  Leases::Disarmed start();

  // Ends our faults and refuses new ones.
  Result<void> stop(Duration patience);

  // Arming needs the journal's lock, which another process may have held at our start.
  Result<void> claim_journal();

  Result<FaultSite> find(const std::string& device);
  std::vector<FaultSite> sites();

  // Reads each site's state, and the drops of our fault there. One that hangs delays no other, and
  // gives Refusal::kKernel after `patience`.
  std::vector<Result<FaultState>> states(std::span<const FaultSite> sites, Duration patience);

  Leases& leases() { return leases_; }
  [[nodiscard]] bool allowed() const { return allowed_; }

  // Waits only briefly for fresh numbers, and never past `deadline`.
  void collect(Batch& batch, Clock::time_point deadline);

  // Whether nothing is waiting on the kernel. If something is, the destructor must not run.
  bool idle();

 private:
  Inventory& inventory_;
  bool allowed_;
  Audit audit_;
  Leases leases_;
  Background background_;
  std::mutex claiming_;
  std::mutex collecting_;
  std::shared_future<std::vector<FaultSite>> refresh_;
  std::vector<FaultSite> last_sites_;
};

}  // namespace hca
