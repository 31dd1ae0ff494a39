// The `device` collector: how many adapters there are, and what each one is.
#include <algorithm>

#include "base/periodic.h"
#include "collectors/kernel/attribute.h"
#include "collectors/kernel/kernel.h"
#include "collectors/rdma/rdma_collectors.h"
#include "collectors/rdma/virtualization.h"

namespace hca {
namespace {

constexpr Family kDevices{"rdma_devices", Type::kGauge, "",
                          "RDMA devices that pass the device filter."};
constexpr Family kDeviceInfo{
    "rdma_device_info", Type::kInfo,
    "device driver pci_address parent_pci_address numa_node firmware_version board_id hca_type "
    "node_guid sys_image_guid",
    "The adapter's identity. A label is empty where the driver does not say. Only a virtual "
    "function or sub-function has a parent."};

struct IdentityFile {
  std::string_view label;
  std::string_view file;
};

constexpr auto kIdentityFiles = std::to_array<IdentityFile>({
    {"firmware_version", "fw_ver"},
    {"board_id", "board_id"},
    {"hca_type", "hca_type"},
    {"node_guid", "node_guid"},
    {"sys_image_guid", "sys_image_guid"},
});

Result<std::string> parse_numa_node(std::string_view text) {
  return parse_signed(text).map([](int64_t node) { return node < 0 ? "" : std::to_string(node); });
}

class CountReader : public Reader {
 public:
  void read(const Reading& reading, Batch& batch) override {
    const Host& host = reading.host;
    batch.add(kDevices, {}, std::ranges::count(host.devices, true, &Device::included));
    if (host.devices.empty() && !reading.kernel.exists(host.paths.sysfs)) {
      batch.note({Reason::kNotMounted, host.paths.sysfs, "there is no such directory",
                  "set path.sysfs to where sysfs is mounted"});
    }
  }
};

class IdentityReader : public Reader {
 public:
  IdentityReader(const Target& target, const ReaderContext& context)
      : device_(target.adapter),
        numa_node_(
            {device_->pci_path.empty() ? device_->path + "/device" : device_->pci_path, context},
            "numa_node", Attribute::Use::kSeldom) {
    const SysfsDirectory directory(device_->path, context);
    for (const IdentityFile& identity : kIdentityFiles) {
      files_.emplace_back(directory, std::string(identity.file), Attribute::Use::kSeldom);
    }
  }

  void read(const Reading& reading, Batch& batch) override {
    if (reading.due(reread_)) labels_ = read_labels(batch);
    if (!batch.problems().empty()) reread_.make_due();
    batch.add(kDeviceInfo, labels_, 1);
  }

 private:
  Labels read_labels(Batch& batch) {
    Labels labels{{"device", device_->name},
                  {"driver", device_->driver},
                  {"pci_address", device_->pci_address},
                  {"parent_pci_address", parent_function(*device_)},
                  {"numa_node", numa_node_.read(batch, parse_numa_node).value_or("")}};
    for (size_t i = 0; i < files_.size(); ++i) {
      labels = labels.with(kIdentityFiles.at(i).label, files_[i].text(batch).value_or(""));
    }
    return labels;
  }

  std::shared_ptr<const Device> device_;
  Attribute numa_node_;
  std::vector<Attribute> files_;
  Periodic reread_;
  Labels labels_;
};

std::vector<Target> host_and_adapters(const Survey& survey) {
  const Host& host = survey.host;
  std::vector<Target> targets = every_adapter(survey);
  // The count is its version, so that a hot-plug shows even within a min-interval.
  Target whole_host{.version = targets.size()};
  if (host.listing_error) whole_host.obstacle = problem_from(host.paths.sysfs, *host.listing_error);
  targets.push_back(std::move(whole_host));
  return targets;
}

std::unique_ptr<Reader> make_either(const Target& target, const ReaderContext& context) {
  if (!target.adapter) return std::make_unique<CountReader>();
  return make_reader<IdentityReader>(target, context);
}

}  // namespace

Collector device_collector() {
  return {.name = "device",
          .help = "The adapters and their identity",
          .reach = Reach::kMemory,
          .families = {&kDevices, &kDeviceInfo},
          .targets = host_and_adapters,
          .make_reader = make_either};
}

}  // namespace hca
