"""Every driver's ports and counters, under one set of names. Expected values follow the kernel."""

import errno

import pytest

from simulator import MODELS

# What the simulated host has moved when its clock stands at 1000 s.
BYTES = {"transmit": 1_024_000_000_000, "receive": 512_000_000_000}
PACKETS = {"transmit": 250_000_000, "receive": 125_000_000}

# The file, its name here, and the value at which it sticks.
STANDARD = [
    ("symbol_error", "symbol_errors", 65535),
    ("link_downed", "link_downed", 255),
    ("link_error_recovery", "link_error_recoveries", 255),
    ("port_rcv_errors", "receive_errors", 65535),
    ("port_rcv_remote_physical_errors", "receive_remote_physical_errors", 65535),
    ("port_rcv_switch_relay_errors", "receive_switch_relay_errors", 65535),
    ("port_rcv_constraint_errors", "receive_constraint_errors", 255),
    ("port_xmit_constraint_errors", "transmit_constraint_errors", 255),
    ("port_xmit_discards", "transmit_discards", 65535),
    ("local_link_integrity_errors", "local_link_integrity_errors", 15),
    ("excessive_buffer_overrun_errors", "excessive_buffer_overrun_errors", 15),
    ("VL15_dropped", "vl15_dropped", 65535),
    ("port_xmit_wait", "transmit_wait_ticks", 2**32 - 1),
]


def add(host, kind, name="renamed0"):
    """The name says nothing, so the driver has to come from the device's link."""
    parent = host.add("mlx5-roce", "parent0") if kind in ("mlx5-vf", "mlx5-sf") else None
    return host.add(kind, name, parent=parent)


@pytest.mark.parametrize("kind", MODELS)
def test_traffic_is_in_bytes_and_packets_or_absent(host, scrape_once, kind):
    add(host, kind)
    scrape = scrape_once(host)
    port = {"device": "renamed0", "port": 1}
    for way in ("transmit", "receive"):
        assert scrape.value(f"rdma_port_{way}_packets_total", **port) == PACKETS[way]
        if kind in ("hns", "rxe", "cxgb4"):
            assert not scrape.has(f"rdma_port_{way}_bytes_total", **port)
        else:
            assert scrape.value(f"rdma_port_{way}_bytes_total", **port) == BYTES[way]
    assert scrape.value("rdma_port_up", **port) == 1
    assert not scrape.has("hca_exporter_read_errors_total")
    assert {sample.value for sample in scrape.select("hca_exporter_collector_success")} == {1}


@pytest.mark.parametrize(
    "kind, driver, protocol",
    [
        ("mlx5", "mlx5", "ib"),
        ("mlx5-sf", "mlx5", "roce"),
        ("mlx4", "mlx4", "ib"),
        ("hfi1", "hfi1", "opa"),
        ("qib", "qib", "ib"),
        ("efa", "efa", "efa"),
        ("irdma", "irdma", "roce"),
        ("bnxt_re", "bnxt_re", "roce"),
        ("hns", "hns", "roce"),
        ("cxgb4", "cxgb4", "iwarp"),
        ("rxe", "rxe", "roce"),
        ("unknown", "acme_core", "ib"),
    ],
)
def test_the_driver_and_protocol_are_known(host, scrape_once, kind, driver, protocol):
    add(host, kind)
    scrape = scrape_once(host)
    assert scrape.has("rdma_device_info", device="renamed0", driver=driver)
    assert scrape.has("rdma_port_info", device="renamed0", port=1, protocol=protocol)


def test_the_driver_link_may_dangle_and_the_name_counts_only_without_one(host, scrape_once):
    host.add("mlx5", "hfi1_7")
    host.delete("bus/pci/drivers/mlx5_core")
    host.add("hfi1", "hfi1_0").delete("device")
    scrape = scrape_once(host)
    assert scrape.has("rdma_device_info", device="hfi1_7", driver="mlx5")
    assert scrape.has("rdma_device_info", device="hfi1_0", driver="hfi1")
    assert set(scrape.by("device", "rdma_port_receive_bytes_total").values()) == {BYTES["receive"]}


def test_identity_and_state(host, scrape_once):
    host.add("mlx5")
    scrape = scrape_once(host)
    assert scrape.has(
        "rdma_device_info",
        pci_address="0000:10:00.0",
        numa_node=0,
        firmware_version="20.31.1014",
        board_id="MT_0000000223",
        hca_type="MT4123",
        node_guid="0c42:a103:0000:0000",
        sys_image_guid="0c42:a103:0000:0000",
    )
    assert scrape.has(
        "rdma_port_info", link_layer="InfiniBand", netdev="ibs0p1", port_guid="0c42:a103:0000:0001"
    )
    expected = {"state": 4, "physical_state": 5, "width_lanes": 4, "lid": 0x11, "sm_lid": 1}
    assert {name: scrape.value(f"rdma_port_{name}") for name in expected} == expected
    assert scrape.value("rdma_port_rate_bytes_per_second") == 200e9 / 8


def test_functions_name_their_pci_device(host, scrape_once):
    physical = host.add("mlx5-roce")
    host.add("mlx5-vf", "vf", parent=physical)
    host.add("mlx5-sf", "sf", parent=physical)
    scrape = scrape_once(host)
    address = physical.bus_address
    assert scrape.has(
        "rdma_device_info", device="vf", pci_address="0000:10:01.0", parent_pci_address=address
    )
    assert scrape.has("rdma_device_info", device="sf", pci_address=address)


def test_on_ethernet_the_netdevs_speed_wins_and_there_are_no_lids(host, scrape_once):
    host.set(f"class/net/{host.add('irdma').port().netdev}/speed", 25000)
    host.add("mlx5-bond")
    scrape = scrape_once(host)
    rates = scrape.by("device", "rdma_port_rate_bytes_per_second")
    assert rates == {"irdma0": 25e9 / 8, "mlx5_bond_0": 400e9 / 8}
    assert not scrape.has("rdma_port_lid")


@pytest.mark.parametrize("link, state, has_rate", [("init", 2, True), ("down", 1, False)])
def test_rate_and_width_show_only_while_the_link_is_up(host, start_exporter, link, state, has_rate):
    port = host.add("mlx5").port()
    exporter = start_exporter(host)
    assert exporter.scrape().value("rdma_port_up") == 1
    port.set_link(link)
    port.adapter.set("ports/1/lid", "0x2a")
    scrape = exporter.scrape()
    assert (scrape.value("rdma_port_up"), scrape.value("rdma_port_state")) == (0, state)
    assert scrape.has("rdma_port_rate_bytes_per_second") == has_rate
    assert scrape.has("rdma_port_width_lanes") == has_rate
    assert scrape.value("rdma_port_lid") == 42


@pytest.mark.parametrize("short_by", [1, 0])
def test_standard_counters_are_flagged_at_their_ceiling(host, scrape_once, short_by):
    adapter = host.add("mlx5")
    for file, _, ceiling in STANDARD:
        adapter.set(f"ports/1/counters/{file}", ceiling - short_by)
    scrape = scrape_once(host)
    for _, name, ceiling in STANDARD:
        assert scrape.value(f"rdma_port_{name}_total") == ceiling - short_by
    flagged = scrape.by("counter", "rdma_port_counters_saturated")
    assert flagged == ({} if short_by else {name: 1 for _, name, _ in STANDARD})


def test_each_standard_file_feeds_its_own_name(host, scrape_once):
    adapter = host.add("mlx5")
    files = {file: name for file, name, _ in STANDARD} | {
        f"{cast}_{short}_packets": f"{cast}_{way}_packets"
        for cast in ("unicast", "multicast")
        for short, way in (("rcv", "receive"), ("xmit", "transmit"))
    }
    for value, file in enumerate(files):
        adapter.set(f"ports/1/counters/{file}", value)
    scrape = scrape_once(host)
    assert [scrape.value(f"rdma_port_{name}_total") for name in files.values()] == [*range(17)]


def test_32_bit_traffic_saturates_unless_counters_ext_is_there(host, scrape_once):
    host.add("mlx4-ext", "wide", ports=1)
    host.add("mlx4-ext", "narrow", ports=1).delete("ports/1/counters_ext")
    scrape = scrape_once(host)
    sent = scrape.by("device", "rdma_port_transmit_bytes_total")
    assert sent == {"wide": BYTES["transmit"], "narrow": 4 * (2**32 - 1)}
    flagged = scrape.by("device", "rdma_port_counters_saturated", counter="transmit_bytes")
    assert flagged == {"narrow": 1}


@pytest.mark.parametrize("kind", sorted(set(MODELS) - {"hfi1"}))
def test_every_hardware_counter_is_exported_but_lifespan(host, scrape_once, kind):
    add(host, kind)
    samples = scrape_once(host).select(device="renamed0")
    model = MODELS[kind]
    assert sum("_port_hw_" in s.name for s in samples) == len(model.port_hw) * model.ports
    assert sum("_device_hw_" in s.name for s in samples) == len(model.device_hw)


@pytest.mark.parametrize(
    "kind, file, name, labels, kind_of_metric",
    [
        ("bnxt_re", "active_qps", "active_qps", {}, "gauge"),
        ("bnxt_re", "watermark_mrs", "watermark_mrs", {}, "gauge"),
        ("bnxt_re", "max_retry_exceeded", "max_retry_exceeded_total", {}, "counter"),
        ("mana", "current_rate", "current_rate", {}, "gauge"),
        ("irdma", "Nak Sequence Error Implied", "nak_sequence_error_implied_total", {}, "counter"),
        ("irdma", "ip4InOctets", "ip4_in_octets_total", {}, "counter"),
        ("hfi1", "TxUnVLErr,32", "tx_un_vl_err_total", {}, "counter"),
        ("hfi1", "TxWaitVL3", "tx_wait_vl_total", {"vl": 3}, "counter"),
        ("hfi1", "RcvHdrOvr2", "rcv_hdr_ovr_total", {"context": 2}, "counter"),
        ("unknown", "widgetsSent", "widgets_sent_total", {}, "counter"),
        ("unknown", "active_widgets", "active_widgets", {}, "gauge"),
    ],
)
def test_a_drivers_own_names(host, scrape_once, kind, file, name, labels, kind_of_metric):
    add(host, kind).set(f"ports/1/hw_counters/{file}", 77)
    sample = scrape_once(host).one(f"rdma_port_hw_{name}", **labels)
    assert (sample.value, sample.type) == (77, kind_of_metric)


def test_a_device_counter_feeds_a_port_only_if_there_is_one_port(host, scrape_once):
    host.add("cxgb4", "one")
    host.add("cxgb4", "two", ports=2)
    assert list(scrape_once(host).by("device", "rdma_port_transmit_packets_total")) == ["one"]


def test_switchdev_ports_of_unknown_role_are_unmarked_and_count_once(host, scrape_once):
    host.add("mlx5-switchdev")
    scrape = scrape_once(host)
    assert scrape.by("port", "rdma_port_receive_bytes_total") == {"1": BYTES["receive"]}
    assert not scrape.has("rdma_port_representor")
    assert [info.labels.get("netdev", "") for info in scrape.select("rdma_port_info")] == [""] * 3


@pytest.mark.parametrize("uplink", [1, 2, 3])
def test_a_switchdev_uplink_is_known_by_its_interface(host, scrape_once, uplink):
    switch = host.add("mlx5-switchdev", "switch")
    host.add("mlx5-roce", "dual", ports=2)
    interfaces = [port.netdev for port in switch.ports]
    interfaces.insert(uplink - 1, interfaces.pop())
    # In place of netlink, which only a live kernel answers.
    for port, interface in zip(switch.ports, interfaces):
        port.directory.set("gid_attrs/ndevs/0", interface)
    host.refresh()
    scrape = scrape_once(host)
    marked = {
        (one.labels["device"], one.labels["port"]) for one in scrape.select("rdma_port_representor")
    }
    assert marked == {("switch", str(port)) for port in (1, 2, 3) if port != uplink}
    traffic = scrape.by("port", "rdma_port_receive_bytes_total", device="switch")
    assert traffic == {str(uplink): BYTES["receive"]}


def test_an_unreadable_role_moves_no_traffic_to_a_representor(fuse_host, start_exporter):
    switch = fuse_host.add("mlx5-switchdev")
    for port in switch.ports:
        port.directory.set("gid_attrs/ndevs/0", port.netdev)
    exporter = start_exporter(fuse_host)
    with fuse_host.fail("*/phys_port_name", errno.EIO):
        exporter.scrape()
    with fuse_host.fail(f"*/{switch.port(3).netdev}/phys_port_name", errno.EIO) as uplink:
        traffic = exporter.scrape().by("port", "rdma_port_receive_bytes_total")
    assert uplink.hits and traffic == {"3": BYTES["receive"]}


def test_irdma_adds_both_address_families(host, scrape_once):
    host.add("irdma").set("ports/1/hw_counters/ip6InOctets", 5)
    assert scrape_once(host).value("rdma_port_receive_bytes_total") == BYTES["receive"] + 5


def test_hfi1s_constant_zeros_are_left_out(host, scrape_once):
    host.add("hfi1")
    scrape = scrape_once(host)
    made_up = "symbol_errors vl15_dropped transmit_wait_ticks unicast_receive_packets"
    for name in [*made_up.split(), "unicast_transmit_packets"]:
        assert not scrape.has(f"rdma_port_{name}_total")
    assert scrape.value("rdma_port_link_downed_total") == 0
    assert not [name for name in scrape.names if name.startswith("rdma_device_hw_driver_")]


def test_hfi1s_link_counters_are_left_out_while_the_link_is_not_up(host, start_exporter):
    adapter = host.add("hfi1")
    adapter.set("hw_counters/DcTotCrc", 9)
    exporter = start_exporter(host, "--collector.hfi1_counters.min-interval=0s")
    assert exporter.scrape().value("rdma_device_hw_dc_tot_crc_total") == 9
    adapter.port().set_link("down")
    adapter.set("hw_counters/DcTotCrc", 0)
    scrape = exporter.scrape()
    assert not scrape.has("rdma_device_hw_dc_tot_crc_total")
    assert scrape.has("rdma_device_hw_dc_xmit_flits_total")


@pytest.mark.parametrize("kind, name", [("hns", "rx_err_pkt"), ("mlx4", "rq_num_oos")])
def test_a_fall_to_zero_needs_a_second_read(fuse_host, start_exporter, kind, name):
    path = fuse_host.add(kind, ports=1).path(f"ports/1/hw_counters/{name}")
    fuse_host.script(path, [50, 0, 51])
    exporter = start_exporter(fuse_host)

    def seen():
        return [
            s.value
            for _ in range(3)
            for s in exporter.scrape().select(f"rdma_port_hw_{name}_total")
        ]

    values = seen()
    assert 0 not in values and values[-1] == 51
    fuse_host.set(path, 0)
    assert seen()[-1] == 0


def test_ionics_unreadable_entries_are_left_out(host, scrape_once):
    host.add("ionic").set("ports/1/hw_counters/tx_rdma_retx_pkts", 2**64 - 1)
    assert not scrape_once(host).has("rdma_port_hw_tx_rdma_retx_pkts_total")


def test_the_traffic_source_never_changes(fuse_host, start_exporter):
    adapter = fuse_host.add("bnxt_re")
    for name in ("rcv_data", "xmit_data", "rcv_packets", "xmit_packets"):
        adapter.set(f"ports/1/counters/port_{name}", 10)
    exporter = start_exporter(fuse_host)
    assert exporter.scrape().value("rdma_port_receive_bytes_total") == 40
    fuse_host.fail(adapter.path("ports/1/counters"), errno.EINVAL)
    assert not exporter.scrape().has("rdma_port_receive_bytes_total")
