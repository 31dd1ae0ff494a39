#include "exporter/health/checks.h"

#include <array>

#include "exporter/health/finders.h"

namespace hca {
namespace {

constexpr Severity kCritical = Severity::kCritical;
constexpr Severity kWarning = Severity::kWarning;

// A finding puts its own port or device in place of TARGET. No full stop may follow that, or it
// would be pasted too.
constexpr std::string_view kMendLink =
    "Clean and reseat both ends of the cable, or swap it. Then run sudo hca-exporter repaired "
    "TARGET on the host.";
constexpr std::string_view kMendPcie =
    "Compare LnkSta with LnkCap in lspci -vv, and reseat the card and its riser.";
constexpr std::string_view kMendSlot =
    "Search dmesg for AER. Reseat the card, or try another slot.";
constexpr std::string_view kMendAddress =
    "Check the interface's addresses. To move a GID back, stop the jobs, then take the interface "
    "down and up.";

constexpr std::string_view kMendPartition =
    "Add the port's GUID to the partition in the subnet manager.";
constexpr std::string_view kMendPriorities =
    "Apply the site's QoS settings to this interface again, and check its switch port's.";
constexpr std::string_view kMendReach =
    "Check its cable, and its switch port's VLAN, partition and access lists.";
constexpr std::string_view kMendSpeed =
    "Run hca-exporter check for its PCIe link, and look for rate limits and congestion at its "
    "switch port.";

constexpr auto kChecks = std::to_array<Check>({
    {"drill", kCritical, find::drill, "A fault was injected as a drill",
     "Nothing is broken. It ends with its lease, or with DELETE /admin/fault."},
    {"adapter_hung", kCritical, find::adapter_hung, "A read of an adapter does not return",
     "Look for firmware command timeouts in dmesg. The adapter may need a reset or a reboot."},
    {"state_unreadable", kCritical, find::state_unreadable, "A port's state cannot be read",
     "Look for driver or firmware errors in dmesg.", "adapter_hung"},
    {"fault_without_lease", kCritical, find::fault_without_lease,
     "Fault injection is armed, and no running daemon has a lease for it",
     "Send DELETE /admin/fault, or write N to fault/enable in the adapter's debugfs folder."},
    {"overheated", kCritical, find::overheated, "A sensor is at its own critical limit",
     "Check the fans, the baffles and the inlet temperature."},
    {"adapter_missing", kWarning, find::adapter_missing,
     "A fabric card, or the twin of a working card, gives no RDMA device",
     "Read dmesg, and load its driver. If lspci lacks it, power-cycle the host and reseat it. If "
     "it was removed on purpose, run sudo hca-exporter accept TARGET on the host.",
     "", "it gave one before, also if it has left the bus"},
    {"link_not_active", kCritical, find::link_not_active,
     "An InfiniBand or Omni-Path link is in INIT or ARMED",
     "Run sminfo on a working host, and search the subnet manager's log for the port."},
    {"no_active_port", kWarning, find::no_active_port, "No port is active",
     "Check the cables, and whether the switch is up.", "",
     "one is InfiniBand or Omni-Path, or was active before"},
    {"cards_down", kWarning, find::cards_down,
     "Two or more cards of one `board_id` have no active port among them",
     "Check their cables and switches. If they are unused, add cards_down to check.ignore.", "",
     "they are most of the host's cards, or had one before"},
    {"port_down", kWarning, find::port_down, "A port is down while a like port is active",
     "Check the switch port and the cable. If the port is spare, set expect.ports, or run "
     "sudo hca-exporter accept TARGET on the host.",
     "link_not_active expect_ports", "it was active before, with or without a like port"},
    {"lanes_lost", kWarning, find::lanes_lost,
     "An active link has fewer lanes than a like port, or one InfiniBand or Omni-Path lane",
     "Reseat both ends of the cable, or swap it. For a splitter cable, set expect.rate, or run "
     "sudo hca-exporter accept TARGET on the host.",
     "", "it has one lane and a like port more, or it had more before", true},
    {"bond_member_down", kWarning, find::bond_member_down,
     "An active port's bond has a member down, or outside its active aggregator",
     "Check that member's cable, speed and switch port."},
    {"rate_low", kWarning, find::rate_low, "An active link has a lower rate than a like port",
     "Compare the cable's type and the switch port's speed settings with the other ports'. If it "
     "is intended, run sudo hca-exporter accept TARGET on the host.",
     "lanes_lost expect_rate bond_member_down", "it was faster before"},
    {"expect_devices", kCritical, find::expect_devices, "A group of expectations selects no device",
     "Compare its patterns with the names and boards that hca-exporter doctor lists."},
    {"expect_ports", kCritical, find::expect_ports, "Fewer ports are active than `expect.ports`",
     "Compare rdma link and lspci with a good host's, then check cables and switch ports.",
     "adapter_hung state_unreadable link_not_active port_down"},
    {"expect_rate", kCritical, find::expect_rate, "An active port is slower than `expect.rate`",
     "Check the cable's type and the switch port's speed settings.", "lanes_lost rate_low"},
    {"expect_pcie_width", kCritical, find::expect_pcie_width,
     "A PCIe link is narrower than `expect.pcie-width`", kMendPcie},
    {"expect_firmware", kCritical, find::expect_firmware,
     "The firmware is not in `expect.firmware`",
     "Flash an expected version, and reset the adapter so that it runs."},
    {"expect_interface_up", kCritical, find::expect_interface_up,
     "With `expect.interface-up`, an active port's interface is down or missing",
     "Bring the interface up. On InfiniBand it needs the ib_ipoib module."},
    {"expect_mtu", kCritical, find::expect_mtu, "An active port's RDMA MTU is not `expect.mtu`",
     "On RoCE, correct the interface's MTU. On InfiniBand, the subnet manager sets it."},
    {"expect_gid_index", kCritical, find::expect_gid_index,
     "An active port has no RoCE v2 GID, IPv4 or IPv6, at `expect.gid-index`", kMendAddress},
    {"expect_pcie_speed", kCritical, find::expect_pcie_speed,
     "A PCIe link is slower than `expect.pcie-speed`",
     "Check the slot's speed in the BIOS, and reseat the card and its riser."},
    {"expect_pkey", kCritical, find::expect_pkey, "An active port lacks a key in `expect.pkey`",
     kMendPartition},
    {"expect_pfc_priority", kCritical, find::expect_pfc_priority,
     "An active port has no priority flow control on a priority in `expect.pfc-priority`",
     kMendPriorities},
    {"expect_gpudirect", kCritical, find::expect_gpudirect,
     "With `expect.gpudirect`, no GPU driver is loaded, or `acs_redirect` or `no_gpu_memory` "
     "applies",
     "Load the GPU driver and nvidia_peermem, and turn ACS off on the PCIe switches."},
    {"no_adapters", kWarning, find::no_adapters, "The host has no RDMA device",
     "Look for the adapters with lspci, and for their errors in dmesg.",
     "expect_ports expect_devices"},
    {"no_verbs", kWarning, find::no_verbs,
     "An active port has no uverbs device, while another adapter has one",
     "Look for ib_uverbs errors in dmesg, and reload the driver."},
    {"running_hot", kWarning, find::running_hot, "A sensor is near its critical limit",
     "Check the fans, the baffles and the inlet temperature.", "overheated"},
    {"pcie_fatal_error", kWarning, find::pcie_fatal_error,
     "A link on an adapter's PCIe path has had a fatal error", kMendSlot},
    {"pcie_downgraded", kWarning, find::pcie_downgraded,
     "A PCIe link is narrower than the card's best, or slower and too slow for its ports. "
     "A lesser slot that can carry the ports is fine",
     kMendPcie, "expect_pcie_width expect_pcie_speed",
     "it is below what both its ends allow and carries under half of its ports' rate; or it was "
     "better, and no longer carries them"},
    {"pcie_path_degraded", kWarning, find::pcie_path_degraded,
     "The path from an adapter to the CPU carries less than its links could",
     "Find the bridges above the card with lspci -t, and compare their LnkSta and LnkCap.",
     "expect_pcie_width expect_pcie_speed pcie_downgraded", "as for pcie_downgraded"},
    {"pcie_errors", kWarning, find::pcie_errors,
     "In the last hour, the PCIe path had an uncorrectable error or too many correctable ones",
     kMendSlot},
    {"firmware_errors", kWarning, find::firmware_errors,
     "The kernel log tells of a fatal firmware error or a command timeout; needs the `kernel_log` "
     "collector",
     "Read dmesg. Reset the adapter, and update its firmware if it recurs.",
     "adapter_hung state_unreadable"},
    {"health_reporter", kWarning, find::health_reporter,
     "A devlink health reporter is in error, or had one in the last 15 minutes",
     "Run devlink health diagnose for that reporter, and read dmesg. Some clear only when the "
     "driver is reloaded.",
     "adapter_hung state_unreadable"},
    {"counter_saturated", kWarning, find::counter_saturated,
     "An active port's error counter is stuck at its ceiling",
     "A full counter hides new errors. Clear it with perfquery -R, and see if it refills."},
    {"link_losses", kWarning, find::link_losses, "A link has gone down too often", kMendLink,
     "link_not_active lanes_lost expect_ports port_down",
     "it went down three times in the last hour"},
    {"link_recoveries", kWarning, find::link_recoveries, "An active link has retrained too often",
     kMendLink, "lanes_lost link_losses"},
    {"link_errors", kWarning, find::link_errors,
     "An active link has too many symbol errors, FEC failures or damaged packets", kMendLink,
     "lanes_lost link_losses link_recoveries"},
    {"discards", kWarning, find::discards, "In the last hour, a port dropped too many good packets",
     "Look for congestion or an MTU mismatch. On Ethernet, check that priority flow control covers "
     "the RDMA priority."},
    {"retries_exhausted", kWarning, find::retries_exhausted,
     "In the last hour, a connection gave up on its peer",
     "Look for a peer that crashed or lost its link: hca-exporter events, with the job's hosts."},
    {"optic_out_of_range", kWarning, find::optic_out_of_range,
     "An active port's transceiver is outside its own warning or alarm limits",
     "For weak light, clean the connectors and check the far end. Otherwise swap the optic.",
     "bond_member_down"},
    {"bit_error_ratio", kWarning, find::bit_error_ratio,
     "With `phy`, an active link has too many wrong bits, before or after error correction",
     kMendLink},
    {"lane_worse", kWarning, find::lane_worse,
     "With `phy`, one lane of an active link has far more wrong bits than the others", kMendLink},
    {"light_faded", kWarning, find::light_faded,
     "A lane has less light than when the history first saw that module",
     "Clean the connectors, then swap the optic that sends it. If the change was intended, run "
     "sudo hca-exporter accept TARGET on the host.",
     "optic_out_of_range bond_member_down"},
    {"gid_index", kWarning, find::gid_index,
     "A RoCE v2 GID is missing, or at another index than on like ports", kMendAddress,
     "expect_gid_index"},
    {"mtu_differs", kWarning, find::mtu_differs, "An active port's RDMA MTU is below a like port's",
     "Correct the interface's MTU.", "expect_mtu"},
    {"no_pkey", kWarning, find::no_pkey, "An active port has no valid partition key",
     kMendPartition, "expect_pkey"},
    {"arp_conflict", kWarning, find::arp_conflict,
     "Two RoCE interfaces in one subnet answer ARP for each other",
     "Set arp_ignore to 1 or 2, or peers may send to the wrong port."},
    {"acs_redirect", kWarning, find::acs_redirect,
     "A PCIe switch redirects traffic between an adapter and its GPU, and no guest, ATS or Data "
     "Direct calls for it",
     "Turn ACS off in the BIOS, or with the boot option pci=disable_acs_redir. The IOMMU must then "
     "be off or in passthrough.",
     "expect_gpudirect"},
    {"no_gpu_memory", kWarning, find::no_gpu_memory,
     "NVIDIA's driver is loaded, and both peer memory and DMA-BUF are ruled out",
     "Run modprobe nvidia_peermem, or install the open GPU driver.", "expect_gpudirect"},
    {"read_request_differs", kWarning, find::read_request_differs,
     "An adapter's PCIe MaxReadReq is not that of like adapters",
     "Find out why the host's tuning missed this card."},
    {"pfc_differs", kWarning, find::pfc_differs,
     "An active port has priority flow control on other priorities than like ports",
     kMendPriorities, "expect_pfc_priority"},
    {"trust_differs", kWarning, find::trust_differs,
     "An active port trusts DSCP and like ports PCP, or the reverse", kMendPriorities},
    {"ecn_differs", kWarning, find::ecn_differs,
     "An active port has ECN on other priorities than like ports", kMendPriorities},
    {"counters_unreadable", kWarning, find::counters_unreadable,
     "Counters cannot be read. A few that firmware refuses for good do not count",
     "Run hca-exporter doctor, which names the files, and read dmesg.",
     "adapter_hung state_unreadable"},
    {"read_slow", kWarning, find::read_slow,
     "A read makes progress but misses the deadline, or one hangs while port state answers",
     "Look for firmware trouble in dmesg, or raise scrape.timeout.", "adapter_hung"},
    {"resources_near_limit", kWarning, find::resources_near_limit,
     "An adapter is near its limit for one type of verbs object",
     "Find the owner with rdma resource show. A steady climb is a leak."},
    {"firmware_differs", kWarning, find::firmware_differs,
     "An adapter's firmware is not that of the others with its `board_id`",
     "Flash the same version. A card that was flashed needs a reset to run it."},
    {"probe_loopback", kCritical, nullptr, "In `probe`, an active port cannot write to itself",
     "Look for firmware, DMAR or IOMMU errors in dmesg, and reset the adapter."},
    {"probe_mtu", kCritical, nullptr,
     "In `probe`, a port passes small datagrams and loses all full-size ones",
     "Raise the MTU of its switch port, or lower the interface's."},
    {"probe_class", kCritical, nullptr,
     "In `probe`, a port passes the default class, and nothing of the chosen traffic class or "
     "service level",
     "Compare its switch port's QoS map and access lists with the others'."},
    {"expect_connected", kCritical, nullptr,
     "In `probe` with `expect.connected`, a port does not reach the others of its group",
     kMendReach, "probe_loopback"},
    {"expect_bandwidth", kCritical, nullptr,
     "In `probe --bandwidth`, a port carries less of its rate than `expect.bandwidth`", kMendSpeed},
    {"probe_loss", kWarning, nullptr, "In `probe`, a port loses 1% of its datagrams or more",
     "Run hca-exporter check for link errors, and read its switch port's discards.", "probe_mtu",
     "it loses all of them"},
    {"probe_unreachable", kWarning, nullptr,
     "In `probe`, a port reaches nothing, while half or more of the like ports reach each other",
     kMendReach, "expect_connected"},
    {"probe_slow", kWarning, nullptr,
     "In `probe --bandwidth`, a port carries under 80% of what a like port does, or a software "
     "device under half",
     kMendSpeed, "expect_bandwidth", "its writes fail"},
    {"probe_incomplete", kWarning, nullptr,
     "`probe` could not try an active port, found none, or stopped early",
     "Give it what it lacks, or more time with --timeout, and run it again.", "expect_connected"},
});

}  // namespace

std::span<const Check> checks() { return kChecks; }

}  // namespace hca
