#pragma once

#include <string>
#include <vector>

#include "collectors/core/collector.h"
#include "collectors/kernel/attribute.h"

namespace hca {

inline constexpr Family kPciePath{
    "rdma_pcie_path_bytes_per_second", Type::kGauge, "device",
    "Bandwidth of the narrowest PCIe link between the adapter and the root port."};
inline constexpr Family kPciePathMax{
    "rdma_pcie_path_max_bytes_per_second", Type::kGauge, "device",
    "What that would be if each link ran at the best that both its ends allow."};
inline constexpr Family kPcieBottleneck{
    "rdma_pcie_path_bottleneck_info", Type::kInfo, "device upstream downstream",
    "The PCI addresses at the two ends of the narrowest link, while the path is below its best."};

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
  PciePath(const std::string& pci_path, Labels labels, const ReaderContext& context);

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
