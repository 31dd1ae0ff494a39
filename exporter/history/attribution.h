#pragma once

#include <functional>
#include <map>
#include <vector>

#include "collectors/core/batch.h"
#include "model/step.h"

namespace hca {

// Shares out each port's traffic and errors among its users. A step goes to a workload if that was
// the only user seen from one end of it to the other, so the shares always add up to the port's own
// increase. Each counter has steps of its own, since not every look reads them all.
class Attribution {
 public:
  // For how long, in seconds, the series of a workload stay after it was last seen.
  static constexpr double kAfterlife = 600;

  void add(const HostState& state);

  // Adds the series of the `wanted` devices of the latest state.
  void write(const std::function<bool(std::string_view)>& wanted, Batch& batch) const;

 private:
  struct Share {
    std::map<std::pair<uint32_t, Counter>, Integer> sums;  // by port
    double seen_at = 0;
  };
  struct Ledger {
    std::map<User, double> left_at;  // when the first look without each user began, or infinity
    std::map<User, Share> shares;

    void follow_users(const Adapter* adapter, const HostState& state);
    [[nodiscard]] User user_since(double time) const;
    void credit(const Increase& increase);
    void forget_before(double time);
  };

  HostState known_;
  std::vector<Ledger> ledgers_;  // in the order of known_.adapters
};

}  // namespace hca
