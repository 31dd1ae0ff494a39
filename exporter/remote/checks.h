#pragma once

#include <array>

#include "exporter/health/finding.h"

// What only a look at several hosts can find. All are warnings, so none makes a host unfit.
namespace hca::remote::checks {

constexpr Check warning(std::string_view name, std::string_view finds, std::string_view fix,
                        std::string_view yields_to = "") {
  return {name, Severity::kWarning, nullptr, finds, fix, yields_to};
}

inline constexpr Check kHostSilent = warning(
    "host_silent", "A host does not answer",
    "Check that the host is up and runs hca-exporter, and that no firewall closes its port.");
inline constexpr Check kHostTooOld =
    warning("host_too_old", "A host runs a release without `/api/v1/host`",
            "Upgrade it to 0.3.0 or later. Until then, run hca-exporter check on the host itself.");
inline constexpr Check kHostRefused =
    warning("host_refused", "A password or a certificate was not accepted",
            "Compare the remote.* settings with the host's web.config.file.");
inline constexpr Check kHostUnreadable =
    warning("host_unreadable", "A reply or a recording cannot be used",
            "Check that this is the address of hca-exporter, or one of its recordings.");
inline constexpr Check kOddCards =
    warning("odd_cards", "A host has fewer or other cards than like hosts",
            "Compare lspci and rdma link on these hosts.", "adapter_missing no_adapters");
inline constexpr Check kOddPorts =
    warning("odd_ports", "A host has fewer active ports than like hosts",
            "Compare rdma link on these hosts, then check cables and switch ports.",
            "odd_cards adapter_missing adapter_hung state_unreadable link_not_active "
            "no_active_port cards_down port_down expect_ports");
inline constexpr Check kOddLink =
    warning("odd_link", "Its links are slower or narrower",
            "Compare the cables' type and the switch ports' speed settings.",
            "lanes_lost rate_low bond_member_down expect_rate");
inline constexpr Check kOddPcie =
    warning("odd_pcie", "Its PCIe links or paths carry less",
            "Compare lspci -vv, the slots and the BIOS settings of these hosts.",
            "odd_pcie pcie_downgraded pcie_path_degraded expect_pcie_width expect_pcie_speed");
inline constexpr Check kOddFirmware =
    warning("odd_firmware", "Its firmware is another",
            "Flash the same version. A card that was flashed needs a reset to run it.",
            "firmware_differs expect_firmware");
inline constexpr Check kOddMtu =
    warning("odd_mtu", "Its RDMA MTU is lower",
            "On RoCE, correct the interface's MTU. On InfiniBand, the subnet manager sets it.",
            "mtu_differs expect_mtu");
inline constexpr Check kOddGidIndex = warning(
    "odd_gid_index", "Its RoCE v2 GID is missing, or at another index",
    "Compare the interfaces' addresses. A job that sets one GID index needs it on every host.",
    "gid_index expect_gid_index");
inline constexpr Check kOddErrors = warning(
    "odd_errors", "A port has counted ten times the errors of like hosts, and ten times as fast",
    "See when with hca-exporter events. After a repair, name the port to hca-exporter repaired on "
    "that host.",
    "link_not_active port_down lanes_lost link_errors link_losses link_recoveries "
    "counter_saturated discards");
inline constexpr Check kRailSwapped =
    warning("rail_swapped", "A port goes to the switch that like hosts use for another rail",
            "Move the cable to its own rail's switch.");
inline constexpr Check kSharedSwitch =
    warning("shared_switch", "Most faulty links, of several hosts, go to one switch",
            "Look at that switch before the hosts.");

inline constexpr std::array kAll{kHostSilent,  kHostTooOld,  kHostRefused, kHostUnreadable,
                                 kOddCards,    kOddPorts,    kOddLink,     kOddPcie,
                                 kOddFirmware, kOddMtu,      kOddGidIndex, kOddErrors,
                                 kRailSwapped, kSharedSwitch};

}  // namespace hca::remote::checks
