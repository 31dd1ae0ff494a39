#pragma once

#include <map>
#include <vector>

#include "collectors/core/batch.h"
#include "model/step.h"

namespace hca {

// Shares out each port's traffic and errors among its users. A step goes to a workload if that was
// the only user at either end of it, so the shares always add up to the port's own increase.
class Attribution {
 public:
  // For how long, in seconds, the series of a workload stay after it was last seen.
  static constexpr double kAfterlife = 600;

  void add(const HostState& state);

  // Adds the series of one adapter of the latest state.
  void write(const std::string& device, Batch& batch) const;

 private:
  struct Share {
    std::map<std::pair<uint32_t, Counter>, Integer> sums;  // by port
    double seen_at = 0;
  };
  struct Ledger {
    std::optional<std::vector<User>> users;  // at the last step, if they were known
    std::map<User, Share> shares;
  };

  static void credit(Ledger& ledger, const User& user, const Increase& increase);

  HostState known_;
  std::vector<Ledger> ledgers_;  // in the order of known_.adapters
};

}  // namespace hca
