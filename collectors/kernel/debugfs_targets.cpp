#include "collectors/kernel/debugfs_targets.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <map>
#include <set>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

using Adapter = std::shared_ptr<const Device>;

// Pairs one driver's directories with its adapters, excluded ones too, by one rule after another.
class Matching {
 public:
  Matching(const Host& host, std::string_view driver, std::string_view root)
      : host_(host), obstacle_(debugfs_obstacle(host, root)) {
    for (const Adapter& adapter : host.devices) {
      if (adapter->driver == driver) adapters_.push_back(adapter);
    }
    // Of several adapters on one function, mlx5_2 rather than its representor mlx5_10 gets it.
    std::ranges::sort(adapters_, [](const Adapter& a, const Adapter& b) {
      return ::strverscmp(a->name.c_str(), b->name.c_str()) < 0;
    });
    if (const DebugRoot* found = host.debug_root(root)) {
      root_path_ = found->path;
      for (const auto& [name, inode] : found->directories) directories_.emplace(name, inode);
    }
  }

  // `directory_of` names the directory that an adapter would have.
  template <class DirectoryOf>
  void pair_by(DirectoryOf directory_of) {
    std::erase_if(adapters_, [&](const Adapter& adapter) {
      const auto node = directories_.extract(std::invoke(directory_of, *adapter));
      if (node && adapter->included) add(adapter->name, adapter, node.key(), node.mapped());
      return !node.empty();
    });
  }

  // For directories that carry an adapter's first name, which a rename leaves behind. Probe order
  // is not bus order, so with more than one left there is no telling.
  void pair_renamed(std::string_view fix) {
    if (adapters_.size() == 1 && directories_.size() == 1) {
      pair_by([name = directories_.begin()->first](const Device& /*device*/) { return name; });
    }
    if (directories_.empty()) return;
    const bool withheld = !std::ranges::all_of(adapters_, &Device::included);
    const std::string cause =
        std::string("renames hide which directory is which adapter's, so they are ") +
        (withheld ? "left unread, as one may be an excluded adapter's"
                  : "exported under their own names");
    obstruct({Reason::kNotApplicable, root_path_, cause, std::string(fix)});
    if (withheld) directories_.clear();
  }

  [[nodiscard]] bool has_directory_like(std::string_view prefix) const {
    return std::ranges::any_of(directories_,
                               [&](const auto& entry) { return entry.first.starts_with(prefix); });
  }

  template <class Predicate>
  void withhold_directories(Predicate unwanted) {
    std::erase_if(directories_, [&](const auto& directory) { return unwanted(directory.first); });
  }

  std::vector<Target> finish() {
    if (obstacle_) obstruct(*obstacle_);
    for (const auto& [name, inode] : directories_) {
      const bool name_taken = std::ranges::count(host_.devices, name, &Device::name) > 0;
      if (!name_taken) add(name, nullptr, name, inode);
    }
    return std::move(targets_);
  }

 private:
  void add(const std::string& device, const Adapter& adapter, const std::string& directory,
           uint64_t inode) {
    targets_.push_back({device, adapter, root_path_ + "/" + directory, inode});
  }

  void obstruct(const Problem& problem) {
    for (const Adapter& adapter : adapters_) {
      if (!adapter->included) continue;
      targets_.push_back({.device = adapter->name, .adapter = adapter, .obstacle = problem});
    }
  }

  const Host& host_;
  std::optional<Problem> obstacle_;
  std::string root_path_;
  std::vector<Adapter> adapters_;                // still unpaired
  std::map<std::string, uint64_t> directories_;  // still unpaired, with their inodes
  std::vector<Target> targets_;
};

// A bond or a multi-port device spans a card's PCI functions but links to only one of them.
bool is_on_excluded_card(const Host& host, std::string_view function) {
  const auto slot = [](std::string_view address) { return address.substr(0, address.rfind('.')); };
  bool excluded = false;
  for (const Adapter& adapter : host.devices) {
    if (slot(adapter->pci_address) != slot(function)) continue;
    const bool is_physical =
        adapter->bus_name == adapter->pci_address && adapter->parent_pci_address.empty();
    if (!is_physical) continue;
    if (adapter->included) return false;
    excluded = true;
  }
  return excluded;
}

}  // namespace

Result<void> check_hfi1_device_map(std::string_view text) {
  constexpr std::string_view kPrefix = "hfi1_";
  std::set<std::string_view> directories;
  std::set<std::string_view> devices;
  for (const std::string_view pair : split(text, ",")) {
    const auto sides = split(pair, "=");
    if (sides.size() != 2 || !sides[0].starts_with(kPrefix) ||
        !parse_decimal(sides[0].substr(kPrefix.size()))) {
      return failure("expected a directory and then its device, as in hfi1_0=opap59s0");
    }
    if (!directories.insert(sides[0]).second || !devices.insert(sides[1]).second) {
      return failure("expected each directory and each device only once");
    }
  }
  return {};
}

std::vector<Target> hfi1_targets(const Survey& survey) {
  std::map<std::string, std::string> directory_of;
  for (const auto& [directory, device] : survey.settings.pairs(kHfi1DeviceMap)) {
    directory_of[device] = directory;
  }
  Matching matching(survey.host, "hfi1", kHfi1Root);
  matching.pair_by([&](const Device& device) { return directory_of[device.name]; });
  matching.pair_by(&Device::name);
  matching.pair_renamed(
      "set --hfi1.device-map=hfi1_0=DEVICE,...; `dmesg | grep hfi1_` shows each directory's PCI "
      "address");
  return matching.finish();
}

std::vector<Target> mlx5_targets(const Survey& survey) {
  Matching matching(survey.host, "mlx5", kMlx5Root);
  matching.pair_by(&Device::bus_name);
  matching.withhold_directories(
      [&](const std::string& name) { return is_on_excluded_card(survey.host, name); });
  return matching.finish();
}

std::vector<Target> hns_targets(const Survey& survey) {
  Matching matching(survey.host, "hns", kHnsRoot);
  matching.pair_by(&Device::bus_name);
  matching.pair_by(&Device::name);
  // A PCI address that matched nothing is another namespace's adapter, not a renamed one.
  if (matching.has_directory_like("hns_")) {
    matching.pair_renamed(
        "keep the kernel's device names, or use a kernel that names these directories by PCI "
        "address");
  }
  return matching.finish();
}

std::optional<Problem> debugfs_obstacle(const Host& host, std::string_view root) {
  const std::string& path = host.paths.debugfs;
  if (host.debugfs == DebugfsState::kNotMounted) {
    return Problem{Reason::kNotMounted, path, "debugfs is not mounted",
                   "sudo mount -t debugfs debugfs " + path};
  }
  if (host.debugfs == DebugfsState::kNotPermitted) {
    return debugfs_problem(path, system_failure(EACCES).value());
  }
  const DebugRoot* found = host.debug_root(root);
  if (found == nullptr || found->error == 0) return std::nullopt;
  return debugfs_problem(found->path, system_failure(found->error).value());
}

Problem debugfs_problem(std::string path, const Error& error) {
  if (error.code == EACCES) {
    return {Reason::kNotPermitted, std::move(path), "this user is not permitted to read debugfs",
            "run it as root (sudo hca-exporter), or add AmbientCapabilities=CAP_DAC_READ_SEARCH "
            "with `sudo systemctl edit hca-exporter`"};
  }
  if (error.code == EPERM) {
    return {Reason::kLockedDown, std::move(path),
            "the kernel is locked down, which closes every writable debugfs file, even to root",
            "none short of a reboot without `lockdown=` and without Secure Boot "
            "(sudo mokutil --disable-validation)"};
  }
  return problem_from(std::move(path), error);
}

}  // namespace hca
