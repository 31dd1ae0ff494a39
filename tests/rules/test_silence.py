"""What a host cannot say itself: that it is silent, that it cannot read, or what it forgot."""

from rules.cases import adapter, exporter, finding, labels, one

AGE = "hca_exporter_history_age_seconds"
# A host answers for ten minutes, reboots for five, and answers again.
REBOOT, UP = "1x9 stale _x4 1x20", "1x9 0x4 1x20"
BEFORE, AFTER = "1x9 stale", "_x15 1x20"


def test_a_host_that_forgot_still_alerts_on_what_it_had(case):
    case.series |= exporter("a", REBOOT, UP) | one(AGE, "a", "9000+60x9 stale _x4 20+60x20")
    case.series |= adapter("a/dead", REBOOT, "1x9 stale _x4 0x20", pci_address="0000:01:00.0")
    case.series |= adapter("a/trains", REBOOT, "1x9 stale _x4 0x4 1x15", pci_address="0000:02:00.0")
    case.series |= adapter("a/spare", REBOOT, "0x9 stale _x4 0x20", pci_address="0000:03:00.0")
    case.series |= adapter("a/in_init", REBOOT, "1x9 stale _x4 0x20", pci_address="0000:04:00.0")
    case.series |= finding("link_not_active", "critical", "a/in_init/1", AFTER)
    case.series |= adapter("a/gone", BEFORE, pci_address="0000:05:00.0")
    case.series |= exporter("no_history", "1x35")
    case.series |= adapter("no_history/mlx5_0", "1x35", "1x14 0x20")
    lost = ["RdmaPortDown a/dead/1", "RdmaAdapterGone a/gone", "RdmaPortDown no_history/mlx5_0/1"]
    case.fires(19)
    case.has_fired(35, *lost, "RdmaPortStuckInInit a/in_init/1")
    health = {labels(f"a/{name}/1"): 1 for name in ("trains", "in_init", "gone")}
    case.gives(
        35, 'port:rdma_health:remembered{instance="a"} + 0', health | {labels("a/dead/1"): 2}
    )
    case.gives(35, "count by (device) (device:rdma_health:remembered == 2)", {'{device="gone"}': 1})
    case.check()


def test_a_host_that_remembers_is_believed(case):
    """It has no finding, so the loss was accepted, however young its history is."""
    case.series |= exporter("a", "1x25") | one(AGE, "a", "10+60x25")
    case.series |= adapter("a/unplugged", "1x25", "1x4 0x20", pci_address="0000:01:00.0")
    case.series |= adapter("a/removed", BEFORE, pci_address="0000:02:00.0")
    case.has_fired(25)
    case.check()


def test_only_a_card_that_has_left_its_slot_is_gone(case):
    case.series |= exporter("a", "1x35")
    for name, there, address in [
        ("renamed", BEFORE, "01:00.0"),
        ("new_name", "_x10 1x25", "01:00.0"),
        ("bonded", BEFORE, "02:00.1"),
        ("mlx5_bond_0", "_x10 1x25", "02:00.0"),
        ("unreadable", BEFORE, "03:00.0"),
        ("lent", BEFORE, "04:00.0"),
        ("reloaded", "1x9 stale _x2 1x22", "05:00.0"),
        ("planes", BEFORE, "06:00.0"),
        ("inherited", BEFORE, "07:00.0"),
    ]:
        case.series |= one("rdma_device_info", f"a/{name}", there, pci_address=f"0000:{address}")
    case.series |= one("rdma_device_info", "a/inherited", "_x10 1x25", pci_address="0000:08:00.0")
    case.series |= adapter("a/vf", BEFORE, pci_address="0000:01:00.2", parent_pci_address="p")
    case.series |= one("hca_exporter_collector_success", "a/unreadable", "0x35", collector="device")
    case.series |= one("rdma_device_lent", "a", "_x10 1x25", pci_address="0000:04:00.0")
    case.series |= one("rdma_device_role", "a/planes", BEFORE, role="planes")
    case.has_fired(25, "RdmaAdapterGone a/inherited", "HcaExporterCollectorFailing a/unreadable")
    case.check()


def test_yesterday_is_remembered_across_an_outage_and_then_forgotten(case):
    case.step_minutes = 30
    answers = "1x3 stale _x39 1x12"
    case.series |= exporter("a", answers) | adapter("a/mlx5_0", answers, "1x3 stale _x39 0x12")
    case.gives(24 * 60, "count by (device) (part:rdma_lost:present)", {'{device="mlx5_0"}': 1})
    case.gives(28 * 60, "part:rdma_lost:present", {})
    case.check()


def test_an_exporter_that_answered_and_stays_down_fires(case):
    case.series |= exporter("down", "1x4 stale", up="1x4 0x20")
    case.series |= exporter("rebooted", "1 stale _x11 1x12", up="1 0x11 1x12")
    case.series |= exporter("removed", "1x4 stale") | adapter("removed/mlx5_0", "1x4 stale")
    case.series |= one("up", "rebooted", "0x25", job="node") | one("up", "stranger", "0x25")
    case.fires(19)
    case.has_fired(25, "HcaExporterDown down")
    case.check()


def test_a_server_with_no_exporter_fires(case):
    case.series |= one("up", "a", "1x20", job="node")
    case.fires(16, "HcaExporterDown")
    case.check()


def test_a_fault_fires_from_the_end_of_its_lease_until_it_is_seen_disarmed(case):
    def fault(host, armed, left="600-60x4 stale"):
        case.series |= one("rdma_hfi1_fault_armed", f"{host}/hfi1_0", armed)
        case.series |= one("hca_exporter_fault_remaining_seconds", f"{host}/hfi1_0", left)

    case.series |= exporter("silent", "1x4 stale _x9 1x5", up="1x4 0x9 1x5")
    fault("silent", "1x4 stale _x9 0x5")
    case.series |= exporter("blind", "1x20")
    fault("blind", "1x4 stale")
    failing = "1x4 0x15"
    case.series |= one("hca_exporter_collector_success", "blind", failing, collector="hfi1_fault")
    case.series |= exporter("overdue", "1x20")
    fault("overdue", "1x20", "600-60x20")
    case.series |= exporter("disarmed", "1x4 stale", up="1x4 0x9 stale")
    fault("disarmed", "1x3 0 stale", "600-60x3 stale")
    case.series |= exporter("unloaded", "1x20")
    fault("unloaded", "1x4 stale")
    case.series |= exporter("leased", "1x20")
    fault("leased", "1x9 0x10", "600-60x9 stale")
    blind = "HcaExporterCollectorFailing blind"
    unattended = [f"RdmaFaultUnattended {host}/hfi1_0" for host in ("blind", "overdue", "silent")]
    case.has_fired(11, blind)
    case.has_fired(14, blind, *unattended)
    case.fires(16, blind, *unattended[:2])
    case.check()


def test_a_collector_fires_if_it_keeps_failing_and_hides_its_stuck_read(case):
    case.series |= exporter("a", "1x25") | one("hca_exporter_stuck_reads", "a", "0x25")
    for device, values in {
        "a/mostly": "0x8 1 0x8 1 0x5",
        "a/seldom": "1x8 0 1x8 0 1x5",
        "a/briefly": "1x15 0x3 1x5",
        "a/removed": "_ 0 stale",
        "stuck/mlx5_0": "0x25",
    }.items():
        case.series |= one("hca_exporter_collector_success", device, values, collector="counters")
    for host in ("stuck", "listing"):
        case.series |= one("hca_exporter_stuck_reads", host, "1x25")
    failing = ["HcaExporterCollectorFailing a/mostly", "HcaExporterCollectorFailing stuck/mlx5_0"]
    case.fires(19, *failing, "HcaExporterListingStuck listing")
    case.has_fired(25, *failing, "HcaExporterListingStuck listing")
    case.check()
