"""Which of each driver's counters stand behind the names that all vendors share.

The expected values follow what the driver's code counts. Every file gets a value of its own, so a
counter that feeds the wrong name shows as surely as one that feeds none.
"""

import pytest

from simulator import names
from simulator.debugfs import Hfi1Debug, Mlx4Diag

MLX5_NAMES = {
    "ecn_marked_packets": "np_ecn_marked_roce_packets",
    "ack_timeouts": "local_ack_timeout_err",
    "sequence_naks": "packet_seq_err",
    "out_of_sequence": "out_of_sequence",
    "duplicate_requests": "duplicate_request",
    "rnr_naks": "rnr_nak_retry_err",
    "out_of_buffer": "out_of_buffer",
}
BROADCOM = {
    "receive_errors": "rx_roce_errors",
    "receive_discards": "rx_roce_discards",
    "transmit_errors": "tx_roce_errors",
    "transmit_discards": "tx_roce_discards",
    "retries_exceeded": "max_retry_exceeded",
}
# The files to add up, in the notation of names.expand.
EXPECTED = {
    "mlx5-roce": {
        **MLX5_NAMES,
        "cnp_sent": "np_cnp_sent",
        "cnp_received": "rp_cnp_{handled|ignored}",
        "retries_exceeded": "req_{transport|rnr}_retries_exceeded",
    },
    "mlx4": {
        "ack_timeouts": "sq_num_to",
        "sequence_naks": "sq_num_oos",
        "out_of_sequence": "rq_num_oos",
        "duplicate_requests": "rq_num_dup",
        "rnr_naks": "sq_num_rnr",
        "out_of_buffer": "rq_num_rnr",
        "retries_exceeded": "sq_num_{tree|rree}",
    },
    "hfi1": {
        "ack_timeouts": "RcTimeOut",
        "sequence_naks": "SeqNak",
        "out_of_sequence": "RcSeqNak",
        "duplicate_requests": "RcDupRew",
        "rnr_naks": "RnrNak",
    },
    "efa": {"receive_discards": "rx_drops", "ack_timeouts": "retrans_timeout_events"},
    "irdma": {
        "multicast_receive_packets": "ip{4|6}InMcastPkts",
        "multicast_transmit_packets": "ip{4|6}OutMcastPkts",
        "receive_errors": "CRC~errors",
        "receive_discards": "ip{4|6}InDiscards",
        "cnp_sent": "cnpSent",
        "cnp_received": "cnp{Handled|Ignored}",
        "ecn_marked_packets": "RxECNMrkd",
        "ack_timeouts": "RTO",
        "sequence_naks": "Nak~Sequence~Error",
        "out_of_sequence": "Rcvd~Out~of~order~packets",
        "rnr_naks": "RNR~received",
        "out_of_buffer": "RNR~sent",
    },
    "bnxt_re": {
        **BROADCOM,
        "unicast_receive_packets": "rx_pkts",
        "unicast_transmit_packets": "tx_pkts",
        "cnp_sent": "tx_cnp_pkts",
        "cnp_received": "rx_cnp_pkts",
        "ecn_marked_packets": "rx_ecn_marked_pkts",
        "ack_timeouts": "to_retransmits",
        "sequence_naks": "seq_err_naks_rcvd",
        "out_of_sequence": "oos_drop_count",
        "duplicate_requests": "dup_req",
        "rnr_naks": "rnr_naks_rcvd",
        "out_of_buffer": "rx_out_of_buffer",
    },
    "bnxt_re-pma": {
        **BROADCOM,
        **MLX5_NAMES,
        "unicast_receive_packets": "rx_pkts",
        "unicast_transmit_packets": "tx_pkts",
        "cnp_sent": "np_cnp_pkts",
        "cnp_received": "rp_cnp_handled",
    },
    "hns": {
        "receive_errors": "rx_err_pkt",
        "transmit_errors": "tx_err_pkt",
        "cnp_sent": "tx_cnp_pkt",
        "cnp_received": "rx_cnp_pkt",
    },
    "erdma": {
        "receive_discards": "rx_{disable|bps_limit|pps_limit}_drop_cnt",
        "transmit_discards": "tx_{disable|bps_limit|pps_limit}_drop_cnt",
    },
    "mana": {
        "cnp_sent": "sent_cnps",
        "cnp_received": "received_cnps",
        "ecn_marked_packets": "received_ecns",
        "ack_timeouts": "requester_timeout",
        "sequence_naks": "requester_oos_nak",
        "out_of_sequence": "responder_oos",
        "duplicate_requests": "responder_dup_request",
        "rnr_naks": "requester_rnr_nak",
        "out_of_buffer": "responder_rnr_nak",
        "retries_exceeded": "requester_{|rnr_nak_}retries_exceeded",
    },
    "ionic": {
        "unicast_receive_packets": "rx_rdma_ucast_pkts",
        "unicast_transmit_packets": "tx_rdma_ucast_pkts",
        "multicast_receive_packets": "rx_rdma_mcast_pkts",
        "multicast_transmit_packets": "tx_rdma_mcast_pkts",
        "cnp_sent": "tx_rdma_cnp_pkts",
        "cnp_received": "rx_rdma_cnp_pkts",
        "ecn_marked_packets": "rx_rdma_ecn_pkts",
        "ack_timeouts": "tx_rdma_ack_timeout",
        "sequence_naks": "req_rx_pkt_seq_err",
        "out_of_sequence": "resp_rx_outouf_seq",
        "duplicate_requests": "resp_rx_dup_request",
        "rnr_naks": "req_rx_rnr_retry_err",
        "out_of_buffer": "resp_rx_outof_buf",
        "retries_exceeded": "req_tx_retry_excd_err",
    },
    "cxgb4": {},
    "rxe": {
        "link_downed": "link_downed",
        "transmit_errors": "send_err",
        "sequence_naks": "rcvd_seq_err",
        "out_of_sequence": "out_of_seq_request",
        "duplicate_requests": "duplicate_request",
        "rnr_naks": "rcvd_rnr_err",
        "out_of_buffer": "send_rnr_err",
        "retries_exceeded": "retry_{|rnr_}exceeded_err",
    },
}
TRAFFIC = set(names.expand("{receive|transmit}_{bytes|packets}"))


def common(scrape, **labels):
    """The port's counters by their short names, without bytes and packets."""
    found = {
        sample.name.removeprefix("rdma_port_").removesuffix("_total"): sample.value
        for sample in scrape.select(**{"port": 1, **labels})
        if sample.name.startswith("rdma_port_") and sample.name.endswith("_total")
    }
    return {k: v for k, v in found.items() if k not in TRAFFIC and not k.startswith("hw_")}


def number_files(adapter):
    """Gives each of the driver's own counters another value. A port's hides the device's."""
    model, values = adapter.model, {}
    paths = [f"hw_counters/{name}" for name in model.device_hw]
    paths += [f"ports/1/hw_counters/{name}" for name in model.port_hw]
    for number, path in enumerate(paths, 100):
        values[path.rpartition("/")[2]] = number**3
        adapter.set(path, number**3)
    return values


def sums(kind, values):
    return {k: sum(values[file] for file in names.expand(v)) for k, v in EXPECTED[kind].items()}


@pytest.mark.parametrize("kind", EXPECTED)
def test_each_common_name_has_exactly_its_counters(host, scrape_once, kind):
    values = number_files(host.add(kind, "renamed0", counters=(), ports=1))
    assert common(scrape_once(host)) == sums(kind, values)


def test_an_unknown_driver_is_matched_by_the_names_of_the_known_ones(host, scrape_once):
    values = number_files(host.add("unknown", counters=(), port_hw=names.MLX5))
    assert common(scrape_once(host)) == sums("mlx5-roce", values)


def test_hfi1s_debug_files_feed_the_same_names(host, scrape_once):
    adapter = host.add("hfi1", counters=())
    values = number_files(adapter)
    Hfi1Debug(adapter)
    assert common(scrape_once(host)) == sums("hfi1", values)


@pytest.mark.parametrize("ports, expected", [(1, {"retries_exceeded": 43}), (2, {})])
def test_old_mlx4_counters_belong_to_a_port_only_if_there_is_one(
    host, scrape_once, ports, expected
):
    diag = Mlx4Diag(host.add("mlx4-diag", ports=ports, counters=()))
    diag.set("sq_num_tree", 3)
    diag.set("sq_num_rree", 40)
    host.refresh()
    assert {k: v for k, v in common(scrape_once(host)).items() if v} == expected


def test_a_sum_with_an_unreadable_part_is_left_out(host, scrape_once):
    host.add("mlx5").set("ports/1/hw_counters/req_rnr_retries_exceeded", "garbled")
    assert "retries_exceeded" not in common(scrape_once(host))


STANDARD = set(
    names.expand(
        """symbol_errors link_downed link_error_recoveries receive_errors transmit_discards
        receive_{remote_physical|switch_relay}_errors {receive|transmit}_constraint_errors
        {local_link_integrity|excessive_buffer_overrun}_errors vl15_dropped transmit_wait_ticks
        {unicast|multicast}_{receive|transmit}_packets"""
    )
)


@pytest.mark.parametrize(
    "kind, changes, never_written",
    [
        ("mlx5", {}, ""),
        ("mlx5-guest", {}, ""),
        ("mlx4", {}, ""),
        ("mlx4", {"link_layer": "Ethernet"}, " ".join(STANDARD)),
        ("mlx4", {"pci_id": (0x15B3, 0x1004)}, " ".join(STANDARD)),
        (
            "hfi1",
            {},
            "symbol_errors vl15_dropped transmit_wait_ticks receive_switch_relay_errors"
            " unicast_{receive|transmit}_packets",
        ),
        (
            "qib",
            {},
            "transmit_wait_ticks receive_switch_relay_errors {receive|transmit}_constraint_errors",
        ),
    ],
    ids="mlx5 mlx5-guest mlx4 mlx4-roce mlx4-guest hfi1 qib".split(),
)
def test_standard_files_that_a_driver_never_writes_are_left_out(
    host, scrape_once, kind, changes, never_written
):
    host.add(kind, port_hw=(), device_hw=(), **changes)
    scrape = scrape_once(host)
    assert set(common(scrape)) == STANDARD - set(names.expand(never_written))
    assert scrape.has("rdma_port_receive_bytes_total")


def test_broadcoms_masked_and_misnamed_files_give_way_to_the_true_counters(host, scrape_once):
    adapter = host.add("bnxt_re-pma")
    for own, value, standard, mask in [
        ("rx_roce_errors", 70001, "port_rcv_errors", 0xFFFF),
        ("rx_roce_discards", 1023, "port_rcv_constraint_errors", 0xFF),
        ("tx_roce_discards", 131500, "port_xmit_discards", 0xFFFF),
        ("tx_roce_errors", 300, "port_xmit_constraint_errors", 0xFF),
    ]:
        adapter.set(f"ports/1/hw_counters/{own}", value)
        adapter.set(f"ports/1/counters/{standard}", value & mask)
    scrape = scrape_once(host)
    found = common(scrape)
    expected = {
        "receive_errors": 70001,
        "receive_discards": 1023,
        "transmit_discards": 131500,
        "transmit_errors": 300,
    }
    assert {name: found[name] for name in expected} == expected
    assert set(found) & STANDARD == set(
        names.expand("receive_errors transmit_discards unicast_{receive|transmit}_packets")
    )
    assert not scrape.has("rdma_port_counters_saturated")


def test_a_broadcom_virtual_function_shows_extended_counters_once_they_move(host, start_exporter):
    """Linux 6.1 makes their files on a virtual function, and fills them only on a physical one."""
    adapter = host.add("bnxt_re", pci_id=(0x14E4, 0x1806))
    exporter = start_exporter(host)
    scrape = exporter.scrape()
    assert "out_of_buffer" not in common(scrape) and common(scrape)["ack_timeouts"] == 0
    assert not scrape.has("rdma_port_hw_tx_write_req_total")
    adapter.set("ports/1/hw_counters/rx_out_of_buffer", 4)
    assert common(exporter.scrape())["out_of_buffer"] == 4


def test_switchdev_counts_each_event_once_and_makes_up_no_zeros(host, scrape_once):
    """Port 1 is unused, 2 and 3 stand for virtual functions, and 4 is the uplink."""
    switch = host.add("mlx5-switchdev", "switch", ports=4, port_hw=names.MLX5_VPORT)
    for port in switch.ports[1:]:
        port.directory.set("gid_attrs/ndevs/0", port.netdev)  # in place of netlink
    switch.set("hw_counters/out_of_buffer", 103)
    for number, count in ((2, 203), (3, 0)):
        switch.set(f"ports/{number}/hw_counters/vport_out_of_buffer", count)
        host.add("mlx5-vf", parent=switch).set("ports/1/hw_counters/out_of_buffer", count)
    scrape = scrape_once(host)
    assert scrape.by("port", "rdma_port_out_of_buffer_total", device="switch") == {"4": 103}
    assert sum(sample.value for sample in scrape.select("rdma_port_out_of_buffer_total")) == 306
    assert scrape.by("port", "rdma_port_hw_vport_out_of_buffer_total") == {"2": 203, "3": 0}
