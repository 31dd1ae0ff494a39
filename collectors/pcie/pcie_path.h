#pragma once

#include <string>
#include <vector>

#include "collectors/core/attribute.h"
#include "collectors/core/collector.h"

namespace hca {

// The directories of the bridges above a PCI function, the nearest first.
std::vector<std::string> bridges_above(const std::string& pci_path);

// Transfers a second and lanes. 0 is unknown.
struct PcieLink {
  uint64_t speed = 0;
  uint64_t width = 0;

  [[nodiscard]] uint64_t bytes_per_second() const;
};

// The links from an adapter up to its root port.
class PciePath {
 public:
  PciePath(const SysfsDirectory& function, std::vector<SysfsDirectory> bridges, Labels labels);

  // The caller has read the adapter's own end. What the other ends can do is read if `everything`.
  void read(PcieLink own, PcieLink own_best, bool everything, Batch& batch);

 private:
  // A pair of files, current_link_ or max_link_, of one bridge.
  struct Files {
    Attribute speed;
    Attribute width;
    PcieLink value{};

    [[nodiscard]] bool failing() const { return speed.failing() || width.failing(); }
    void read(bool due, Batch& batch);
  };

  // Both ends show the same current values, so only the lower one's are read.
  struct Hop {
    std::string lower;
    std::string upper;
    std::unique_ptr<Files> current{};  // these two are null for the adapter's own link
    std::unique_ptr<Files> lower_best{};
    std::unique_ptr<Files> upper_best{};  // null if that end cannot be seen, as in a guest
  };

  Labels labels_;
  std::vector<Hop> hops_;
};

}  // namespace hca
