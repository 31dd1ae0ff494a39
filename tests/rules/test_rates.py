"""The alerts on rates that last, and the recorded counts of errors and traffic."""

import pytest

from rules.cases import adapter, exporter, finding, labels, one


@pytest.fixture
def count(case):
    """count(counter, device, values) gives a port of host a that counter."""
    case.series |= exporter("a", "1x40")

    def add(counter, device, values, **more):
        case.series |= one(f"rdma_{counter}_total", f"a/{device}/1", values, **more)
        case.series |= adapter(f"a/{device}", "1x40")

    return add


def on(alert, *devices):
    return [f"{alert} a/{device}/1" for device in devices]


def test_retransmissions_and_failed_completions_fire_if_they_last(case, count):
    count("port_ack_timeouts", "both", "0+120x25")
    count("port_sequence_naks", "both", "0+600x25")
    count("port_sequence_naks", "naks", "0+120x25")
    count("port_ack_timeouts", "burst", "0x4 90000x20")
    count("port_sequence_naks", "trickle", "0+5x25")
    count("port_hw_req_cqe_error", "requester", "0+90x25")
    count("port_hw_req_cqe_flush_error", "requester", "0+60x25")
    count("port_hw_resp_cqe_error", "responder", "0+30x25")
    count("port_hw_resp_cqe_error", "both", "0+30x25")
    count("port_hw_req_cqe_error", "flushed", "0+900x25")
    count("port_hw_req_cqe_flush_error", "flushed", "0+900x25")
    case.series |= one("rdma_device_hw_req_cqe_error_total", "a/switchdev", "0+90x25")
    case.series |= one("rdma_device_hw_req_cqe_flush_error_total", "a/switchdev", "0+60x25")
    case.fires(14)
    case.has_fired(
        25,
        *on("RdmaRetransmissions", "both", "naks"),
        *on("RdmaFailedCompletions", "requester", "responder"),
        "RdmaFailedCompletions a/switchdev",
    )
    case.check()


def test_exhausted_retries_are_inferred_only_where_nothing_counts_them(case, count):
    for device in ("old", "counted", "no_timeouts"):
        count("port_hw_req_cqe_error", device, "0x4 9x10")
        count("port_hw_req_cqe_flush_error", device, "0x4 8x10")
    count("port_ack_timeouts", "old", "0x4 7x10")
    count("port_ack_timeouts", "counted", "0x4 7x10")
    # The exporter judges this counter, and may have been told to ignore it.
    count("port_retries_exceeded", "counted", "0x4 1x10")
    count("port_hw_unresponsive_remote_events", "efa", "5x4 6x10")
    count("port_hw_unresponsive_remote_events", "long_ago", "5x15")
    # An mlx4 card may count for both its ports together.
    for device in ("mlx4", "counted"):
        case.series |= one("rdma_device_hw_sq_num_tree_total", f"a/{device}", "0x4 1x10")
    case.has_fired(10, *on("RdmaRetriesExhausted", "old", "efa"), "RdmaRetriesExhausted a/mlx4")
    case.check()


def test_a_bad_cable_raises_one_alert(case, count):
    # At 400 Gb/s, a bit error ratio of 5e-12 is 120 failures a minute.
    for device, failures in {"ratio": 130, "fec": 110, "symbols": 130}.items():
        count("ethernet_fec_failures", device, f"0+{failures}x25", interface="eth2")
        count("port_ack_timeouts", device, "0+600x25")
        case.series |= one("rdma_port_rate_bytes_per_second", f"a/{device}/1", "50e9x25")
    case.series |= finding("link_errors", "warning", "a/symbols/1", "1x25", cause="symbol_errors")
    case.series |= finding("link_errors", "warning", "a/fec/1", "1x25", cause="fec_failures")
    count("port_fec_failures", "training", "0+9000x25")
    case.series |= one("rdma_port_up", "a/training/1", "0x25")
    case.fires(9, *on("RdmaSymbolErrors", "symbols"))
    case.fires(
        25,
        *on("RdmaSymbolErrors", "symbols"),
        *on("RdmaBitErrorRatio", "ratio"),
        *on("RdmaFecFailures", "fec"),
    )
    case.check()


def test_pause_and_congestion_fire_if_they_last(case, count):
    count("ethernet_pause_seconds", "timed", "0+6x25")
    count("ethernet_pause_frames", "counted", "0+90000x25")
    count("ethernet_pause_seconds", "brief", "0+1x25")
    count("ethernet_pause_frames", "brief", "0+90000x25")
    count("ethernet_pause_seconds", "burst", "0x4 60x20")
    count("port_cnp_received", "notified", "0+700000x25")
    count("port_transmit_wait_ticks", "waiting", "0+7e7x25")
    count("port_transmit_wait_ticks", "full", "4294967295x25")
    case.fires(14)
    case.has_fired(
        25,
        *on("RdmaSustainedPause", "timed", "counted"),
        *on("RdmaSustainedCongestion", "notified", "waiting"),
    )
    case.check()


def test_a_firmware_command_fires_if_it_keeps_failing_often(case, count):
    for device, runs in {"often": "0+4x40", "seldom": "0+400x40", "at_load": "0x9 30x30"}.items():
        count("mlx5_commands", device, runs)
        count("mlx5_command_failures", device, runs if device == "at_load" else "0+2x40")
    case.has_fired(40, *on("RdmaFirmwareCommandsFailing", "often"))
    case.check()


def test_errors_are_counted_exactly_across_clears_and_gaps(case, count):
    count("port_symbol_errors", "cleared", "50x4 150x4 0x4 7x9")
    count("port_symbol_errors", "first_seen_high", "_x5 900x19")
    count("port_receive_errors", "gap", "0x4 3 stale _x3 8x14")
    count("ethernet_link_downed", "gap", "1x4 2x4 4x14", interface="eth2")
    count("port_link_downed", "spare", "0+1x24")
    case.series |= one("rdma_port_up", "a/spare/1", "0x24")
    for job, values in {"before": "8x2 stale", "killed": "8x4 stale", "after": "_x12 8x9"}.items():
        case.series |= one("rdma_workload_resources", "a/gap", values, workload=job, type="mr")
    errors = {
        labels("a/cleared/1", counter="symbol_errors"): 107,
        labels("a/gap/1", counter="receive_errors"): 8,
    }
    case.gives(24, "port:rdma_errors:increase1h + 0", errors)
    case.gives(24, "port:rdma_flaps:increase1d + 0", {labels("a/gap/1"): 3})
    at_a_flap = "group by (workload) (last_over_time(workload:rdma_flap:timestamp[1d]))"
    case.gives(24, at_a_flap, {'{workload="killed"}': 1})
    case.check()


def test_traffic_is_summed_and_utilisation_follows_the_busier_direction(case, count):
    count("port_receive_bytes", "mlx5_0", "0+6000x10")
    count("port_transmit_bytes", "mlx5_0", "0+600x10")
    count("port_receive_bytes", "mlx5_1", "0+1200x10")
    case.series |= one("rdma_port_rate_bytes_per_second", "a/mlx5_0/1", "400x10")
    case.gives(10, "sum(instance:rdma_receive_bytes:rate5m)", {"{}": 120})
    case.gives(10, "sum(instance:rdma_transmit_bytes:rate5m)", {"{}": 10})
    case.gives(10, "sum(port:rdma_utilisation:ratio_rate5m)", {"{}": 0.25})
    case.check()
