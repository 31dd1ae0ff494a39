#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/timer.h"
#include "collectors/control/control.h"
#include "exporter/admin/core/audit.h"
#include "exporter/admin/faults/journal.h"

namespace hca {

struct FaultSite {
  Kernel* kernel;
  const FaultControl* control;
  std::string directory;
  std::string device;
  std::string pci_address{};

  // The same for one adapter under any name and any mount of debugfs.
  [[nodiscard]] std::string key() const { return Journal::file_name(control->name, directory); }
  [[nodiscard]] Result<FaultState> state() const { return control->state(*kernel, directory); }
  [[nodiscard]] std::vector<PlannedWrite> disarming_steps() const {
    return control->disarm(*kernel, directory);
  }
};

struct LeaseTerms {
  FaultPlan plan;
  Duration duration;
  std::string reason;
  bool drill = false;  // it is then a critical finding, as a real fault would be
};

// One fault from its journal entry to its end. Every write to the device is made by the lease's own
// thread, so they cannot interleave, and nothing that is stuck elsewhere delays the end.
class Lease {
 public:
  enum class Phase { kArming, kArmed, kEnding, kOver };

  struct Status {
    Phase phase = Phase::kArming;
    Clock::time_point deadline{};
    double expiry_timestamp = 0;
    Duration remaining{};  // negative once it is overdue
    uint64_t drops = 0;
    uint64_t failed_attempts = 0;  // to disarm
    std::optional<Error> arming_error{};
    std::optional<Error> disarming_error{};  // of the last attempt
    std::vector<std::string> untidy{};       // what could not be put back after disarming
  };

  // What all leases share. It outlives them.
  struct Context {
    Journal journal;
    Audit audit;
    const Timer& timer;
  };

  // With terms, it arms a fault. With a cause instead, it takes over a fault only to end it.
  Lease(FaultSite site, std::optional<LeaseTerms> terms, std::string cause, Context& context);
  ~Lease();

  [[nodiscard]] const FaultSite& site() const { return site_; }
  [[nodiscard]] const std::optional<LeaseTerms>& terms() const { return terms_; }
  [[nodiscard]] Status status() const;
  [[nodiscard]] bool is_in(Phase phase) const { return status().phase == phase; }

  // If arming failed, this also waits for the disarm that follows.
  Result<void> wait_until_armed(Clock::time_point give_up);

  // Asks for a disarm now. `cause` is the audit log's action.
  void end(const std::string& cause);
  // For the attempt that end() asked for. After a failure the lease goes on trying.
  Result<void> wait_until_disarmed(Clock::time_point give_up);

  // Reads how much of the budget is used.
  void count_drops();

 private:
  void run();
  Result<void> arm(const LeaseTerms& terms);
  void start_clock(Duration duration);
  std::string stop_waiting(bool answered);
  Result<void> disarm();
  [[nodiscard]] double timestamp_of(Clock::time_point moment) const;
  void report_attempt() const;

  template <class Change>
  void update(Change change);

  const FaultSite site_;
  const std::optional<LeaseTerms> terms_;
  Context& context_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Status status_;
  std::string cause_;            // of the end, once there is one
  bool attempt_wanted_ = false;  // until an attempt has finished since end()
  bool counting_ = false;        // the budget in the kernel is ours
  bool abandoned_ = false;
  bool outlived_caller_ = false;  // who stopped waiting, and so recorded no end
  std::thread thread_;
};

}  // namespace hca
