// Each adapter's PCIe settings, and whether the switches let it talk to its GPU directly.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "collectors/discovery/own_cards.h"
#include "collectors/host/setup.h"
#include "collectors/pcie/config_space.h"
#include "collectors/pcie/pcie.h"
#include "model/families/setup.h"

namespace hca::setup {
namespace {

constexpr uint16_t kRedirectsRequestsOrCompletions = 0x04 | 0x08;
constexpr uint16_t kRelaxedOrderingBit = 0x10, kAtsEnabledBit = 0x8000;

// What one read learns of the bus. Each part is looked up when it is first needed.
class PciSurvey {
 public:
  PciSurvey(const Reading& reading, Batch& batch)
      : reading_(reading),
        kernel_(reading.kernel),
        batch_(batch),
        bus_(reading.host.paths.sysfs + "/bus/pci/devices/") {}

  void read(const Device& device) {
    const Labels labels{{"device", device.name}};
    const std::string iommu = kernel_.text_or_empty(device.pci_path + "/iommu_group/type");
    if (!iommu.empty()) batch_.add(family::kDeviceIommuInfo, labels.with("type", iommu), 1);
    const auto control = word(device.pci_path, kDeviceControl);
    if (!control) return;
    // A virtual function has these bits, but follows its physical one's.
    if (device.is_physical()) {
      batch_.add(family::kPcieMaxReadRequest, labels, 128U << ((*control >> 12U) & 7U));
      batch_.add(family::kPcieRelaxedOrdering, labels, (*control & kRelaxedOrderingBit) != 0);
    }
    const auto ats = word(device.pci_path, kAtsControl);
    if (ats) batch_.add(family::kPcieAts, labels, (*ats & kAtsEnabledBit) != 0);
    add_redirects(device, labels, ats.has_value());
  }

 private:
  std::optional<uint16_t> word(const std::string& function, PciRegister wanted) {
    if (is_refused_) return std::nullopt;
    const auto value = read_register(kernel_, function, wanted);
    if (value) return *value;
    ++unread_;
    is_refused_ = value.error().code == EPERM;
    if (is_refused_) {
      batch_.note({Reason::kNotPermitted, "PCI configuration space",
                   "ACS and MaxReadReq are hidden from a process without CAP_SYS_ADMIN",
                   "run sudo hca-exporter check now and then; the daemon is better off without "
                   "that capability"});
    } else if (value.error().code != ENOENT) {
      batch_.note(problem_from(function + "/config", value.error()));
    }
    return std::nullopt;
  }

  // The paths of the GPUs behind the nearest switch that has any, and the bridges on the way to
  // them. Traffic that meets only at the CPU goes there whatever ACS says.
  std::pair<std::vector<std::string>, std::set<std::string>> way_to_gpus(const Device& device) {
    const std::vector<std::string> own = bridges_above(device.pci_path);
    std::vector<std::string> found;
    std::set<std::string> between;
    for (size_t up = 1; up < own.size() && found.empty(); ++up) {
      if (!gpus_) gpus_ = gpu_paths(reading_, batch_);
      for (const std::string& gpu : *gpus_) {
        const std::vector<std::string> its = bridges_above(gpu);
        const auto meeting = std::ranges::find(its, own[up]);
        if (meeting == its.end()) continue;
        found.push_back(gpu);
        between.insert(its.begin(), meeting);
        between.insert(own.begin(), own.begin() + static_cast<ptrdiff_t>(up));
      }
    }
    return {found, between};
  }

  void add_redirects(const Device& device, const Labels& labels, bool has_ats) {
    const auto [gpus, between] = way_to_gpus(device);
    if (gpus.empty()) return;
    const size_t unread_before = unread_;
    size_t redirects = 0;
    for (const std::string& bridge : between) {
      if ((word(bridge, kAcsControl).value_or(0) & kRedirectsRequestsOrCompletions) == 0) continue;
      ++redirects;
      batch_.add(family::kPcieGpuRedirectInfo,
                 labels.with("bridge", base_name(bridge))
                     .with("needed_for", need_for_redirect(device, gpus, has_ats)),
                 1);
    }
    if (unread_ == unread_before) batch_.add(family::kPcieGpuRedirects, labels, redirects);
  }

  std::string_view need_for_redirect(const Device& device, std::vector<std::string> functions,
                                     bool has_ats) {
    if (!is_guest_) is_guest_ = is_guest();
    if (*is_guest_ || device.role == Role::kVirtual) return "guest";
    if (has_ats) return "ats";
    if (!has_data_direct_) has_data_direct_ = has_data_direct();
    if (*has_data_direct_) return "data_direct";
    for (const std::string& name : kernel_.names_or_empty(device.pci_path)) {
      if (name.starts_with("virtfn")) functions.push_back(device.pci_path + "/" + name);
    }
    const auto is_lent = [&](const std::string& path) {
      return kernel_.link_name(path + "/driver").find("vfio") != std::string::npos;
    };
    return std::ranges::any_of(functions, is_lent) ? "passthrough" : "nothing";
  }

  // Only x86 has a flag for it. The first processor's lines are enough, and all of them are slow.
  [[nodiscard]] bool is_guest() const {
    const Paths& paths = reading_.host.paths;
    const std::string processor =
        kernel_.ask(request::ReadPart{paths.procfs + "/cpuinfo", 0, 4000}).value_or("");
    const auto words = split(processor, " \t\n");
    if (std::ranges::count(words, "flags") > 0) return std::ranges::count(words, "hypervisor") > 0;
    const std::string product = kernel_.text_or_empty(paths.sysfs + "/class/dmi/id/product_name");
    return kernel_.exists(paths.sysfs + "/hypervisor/type") ||
           is_listed("*Virtual* *KVM* *VMware* Google*Engine", product);
  }

  // ConnectX-8 and later can reach the GPU through a second function, which needs some redirection.
  [[nodiscard]] bool has_data_direct() const {
    return std::ranges::any_of(kernel_.names_or_empty(bus_), [&](const std::string& function) {
      return kernel_.text_or_empty(bus_ + function + "/device") == "0x2100" &&
             kernel_.text_or_empty(bus_ + function + "/vendor") == "0x15b3";
    });
  }

  const Reading& reading_;
  Kernel& kernel_;
  Batch& batch_;
  std::string bus_;
  bool is_refused_ = false;
  size_t unread_ = 0;
  std::optional<std::vector<std::string>> gpus_;
  std::optional<bool> is_guest_, has_data_direct_;
};

}  // namespace

void read_pci(const Reading& reading, Batch& batch) {
  PciSurvey survey(reading, batch);
  for (const auto& device : reading.host.devices) {
    if (is_own_card(*device) && device->role != Role::kManagement && !device->pci_path.empty())
      survey.read(*device);
  }
}

}  // namespace hca::setup
