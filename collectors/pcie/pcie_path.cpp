#include "collectors/pcie/pcie_path.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text.h"
#include "collectors/pcie/pcie.h"
#include "model/families/pcie.h"

namespace hca {

std::vector<std::string> bridges_above(const std::string& pci_path) {
  std::vector<std::string> bridges;
  for (std::string path = pci_path; path.find('/') != std::string::npos;) {
    path.resize(path.rfind('/'));
    if (::fnmatch("[0-9a-f]*:??:??.?", base_name(path).c_str(), 0) != 0) break;
    bridges.push_back(path);
  }
  return bridges;
}

// In whole megabits a lane, after line coding, so that it agrees with the kernel's boot message.
uint64_t PcieLink::bytes_per_second() const {
  constexpr uint64_t kMega = 1'000'000;
  uint64_t megabits = speed / kMega;
  if (megabits < 8000) {
    megabits = megabits * 8 / 10;
  } else if (megabits < 64000) {
    megabits = megabits * 128 / 130;
  }
  return megabits * width * kMega / 8;
}

void PciePath::Files::read(bool due, Batch& batch) {
  if (!due && !failing()) return;
  value = {speed.read(batch, parse_link_speed).value_or(0),
           width.read(batch, parse_link_width).value_or(0)};
}

PciePath::PciePath(const SysfsDirectory& function, std::vector<SysfsDirectory> bridges,
                   Labels labels)
    : labels_(std::move(labels)) {
  using Use = Attribute::Use;
  const auto files = [](const SysfsDirectory& directory, const std::string& which, Use use) {
    return std::make_unique<Files>(
        Files{{directory, which + "_link_speed", use}, {directory, which + "_link_width", use}});
  };
  std::vector<SysfsDirectory> ends = std::move(bridges);
  ends.insert(ends.begin(), function);
  // A switch is two bridges, and what joins them inside it is no link.
  for (size_t i = 0; i < ends.size(); i += 2) {
    Hop& hop = hops_.emplace_back(Hop{base_name(ends[i].path()), ""});
    if (i > 0) {
      hop.current = files(ends[i], "current", Use::kOften);
      hop.lower_best = files(ends[i], "max", Use::kSeldom);
    }
    if (i + 1 < ends.size()) {
      hop.upper = base_name(ends[i + 1].path());
      hop.upper_best = files(ends[i + 1], "max", Use::kSeldom);
    }
  }
}

void PciePath::read(PcieLink own, PcieLink own_best, bool everything, Batch& batch) {
  uint64_t least = own.bytes_per_second();
  uint64_t least_best = UINT64_MAX;
  const Hop* narrowest = &hops_.front();
  for (Hop& hop : hops_) {
    if (hop.current) {
      hop.current->read(true, batch);
      hop.lower_best->read(everything, batch);
      const uint64_t now = hop.current->value.bytes_per_second();
      // As in the kernel's own reckoning, a bridge that reports no link does not count.
      if (now == 0 && !hop.current->failing()) continue;
      if (now < least) narrowest = &hop;
      least = std::min(least, now);
    }
    if (hop.upper_best) hop.upper_best->read(everything, batch);
    const PcieLink lower = hop.lower_best ? hop.lower_best->value : own_best;
    const PcieLink upper = hop.upper_best ? hop.upper_best->value : PcieLink{};
    const PcieLink best{std::min(lower.speed, upper.speed), std::min(lower.width, upper.width)};
    least_best = std::min(least_best, best.bytes_per_second());
  }
  if (least > 0) batch.add(family::kPciePath, labels_, least);
  if (least > 0 && least_best > 0) batch.add(family::kPciePathMax, labels_, least_best);
  if (least > 0 && least < least_best) {
    batch.add(family::kPciePathBottleneckInfo,
              labels_.with("upstream", narrowest->upper).with("downstream", narrowest->lower), 1);
  }
}

}  // namespace hca
