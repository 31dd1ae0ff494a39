#include "collectors/discovery/unseen_cards.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/drivers/table.h"
#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

// PCI classes: any network controller, and those that are of no use without RDMA.
constexpr std::string_view kNetworkClasses = "0x02* 0x0c06*";
constexpr std::string_view kFabricClasses = "0x020[78]* 0x0c06*";
// A card that is bound to one of these has been set aside for a guest or for user space.
constexpr std::string_view kSetAside = "*vfio?pci pci-stub pciback *uio*";

Problem not_covered(const Driver& driver, std::string subject, const std::string& names) {
  return {Reason::kNotApplicable, std::move(subject),
          fmt::format("hca-exporter does not cover {} adapters ({}), which are outside the "
                      "kernel's RDMA subsystem",
                      driver.uncovered, names),
          "watch them with the vendor's own tools"};
}

std::string class_directory(const Host& host, const Driver& driver) {
  return fmt::format("{}/class/{}", host.paths.sysfs, driver.name);
}

std::optional<Problem> explain(const Reading& reading, const std::string& path) {
  Kernel& kernel = reading.kernel;
  const std::string kind = kernel.text_or_empty(path + "/class");
  if (!is_listed(kNetworkClasses, kind)) return std::nullopt;
  const std::string bound = kernel.link_name(path + "/driver");
  // Virtual functions are often left without a driver until a guest needs them.
  if (is_listed(kSetAside, bound) || kernel.exists(path + "/physfn")) return std::nullopt;

  const auto number = [&](const char* file) {
    return parse_number(kernel.text_or_empty(path + file)).value_or(0);
  };
  const std::string id = fmt::format("{:04x}:{:04x}", number("/vendor"), number("/device"));
  const std::string address = base_name(path);
  const Driver& driver = driver_with(&Driver::pci_ids, id);
  if (!driver.uncovered.empty()) {
    if (!kernel.names_or_empty(class_directory(reading.host, driver)).empty()) return std::nullopt;
    return not_covered(driver, path, address);
  }
  // Beside working adapters, an Ethernet card with only its Ethernet driver is just that.
  const bool could_serve = !driver.name.empty() && (bound.empty() || reading.host.devices.empty());
  if (!could_serve && !is_listed(kFabricClasses, kind)) return std::nullopt;
  return Problem{
      Reason::kNotApplicable, path,
      fmt::format(
          "the RDMA-capable card at {} (PCI id {}) has {}", address, id,
          bound.empty() ? "no driver bound" : "the driver " + bound + " but no RDMA device"),
      driver.modules.empty()
          ? "install the vendor's RDMA driver"
          : fmt::format(
                "sudo modprobe -a {}; if that is loaded, dmesg says why it refused the card",
                driver.modules)};
}

}  // namespace

std::vector<Problem> unseen_cards(const Reading& reading) {
  const Host& host = reading.host;
  std::vector<Problem> problems;
  for (const Driver* driver : drivers()) {
    if (driver->uncovered.empty()) continue;
    const std::string directory = class_directory(host, *driver);
    const auto names = reading.kernel.names_or_empty(directory);
    if (names.empty()) continue;
    problems.push_back(not_covered(*driver, directory, fmt::to_string(fmt::join(names, ", "))));
  }
  const std::string bus = host.paths.sysfs + "/bus/pci/devices/";
  for (const std::string& address : reading.kernel.names_or_empty(bus)) {
    if (std::ranges::count(host.devices, address, &Device::pci_address) > 0) continue;
    if (auto problem = explain(reading, bus + address)) problems.push_back(std::move(*problem));
  }
  return problems;
}

}  // namespace hca
