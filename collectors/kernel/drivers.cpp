#include "collectors/kernel/drivers.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace hca {
namespace {

struct Driver {
  std::string_view name;
  std::string_view bus_drivers;
  std::string_view device_prefixes;
};

constexpr auto kDrivers = std::to_array<Driver>({
    {"mlx5", "mlx5_core mlx5_core.sf", "mlx5_"},
    {"mlx4", "mlx4_core", "mlx4_"},
    {"hfi1", "hfi1", "hfi1_"},
    {"qib", "ib_qib", "qib"},
    {"efa", "efa", "efa"},
    {"irdma", "ice i40e idpf", "irdma i40iw"},
    {"bnxt_re", "bnxt_en", "bnxt_re"},
    {"hns", "hns3 hns_roce hns_roce_hw_v2", "hns_"},
    {"erdma", "erdma", "erdma"},
    {"mana", "mana", "mana"},
    {"ionic", "ionic", "ionic"},
    {"cxgb4", "cxgb4", "cxgb4"},
    {"qedr", "qede", "qedr"},
    {"rxe", "", "rxe"},
    {"siw", "", "siw"},
});

}  // namespace

std::string driver_behind(std::string_view bus_driver) {
  for (const Driver& driver : kDrivers) {
    if (std::ranges::count(split(driver.bus_drivers, " "), bus_driver) > 0) {
      return std::string(driver.name);
    }
  }
  return std::string(bus_driver);
}

std::string driver_by_device_name(std::string_view device_name) {
  for (const Driver& driver : kDrivers) {
    for (const std::string_view prefix : split(driver.device_prefixes, " ")) {
      if (device_name.starts_with(prefix)) return std::string(driver.name);
    }
  }
  return {};
}

}  // namespace hca
