"""The core collectors, and hfi1's module-wide file, against real drivers."""

import struct

from harness import require_tool, wait_until
from kernel.daemon import MAY_READ_DEBUGFS, exporter

COUNTERS = "/sys/class/infiniband/rxe0/ports/1/hw_counters"


def test_soft_roce_is_reported_and_nothing_fails(guest):
    with exporter(guest) as daemon:
        scrape = daemon.scrape()
    assert scrape.value("rdma_devices") == 1
    guid = guest.run("cat /sys/class/infiniband/rxe0/node_guid").strip()
    assert scrape.has("rdma_device_info", device="rxe0", driver="rxe", node_guid=guid)
    assert scrape.has("rdma_device_role", device="rxe0", role="software")
    assert scrape.has("rdma_port_info", port=1, link_layer="Ethernet", netdev="dummy0")
    assert scrape.value("rdma_port_up", device="rxe0", port=1) == 1
    assert scrape.by("collector", "hca_exporter_collector_success", device="rxe0") == dict.fromkeys(
        ["device", "ports", "counters", "resources", "ethernet", "addresses"], 1
    )
    assert not any(sample.value for sample in scrape.select("hca_exporter_read_errors_total"))


def test_node_exporter_shows_nothing_for_the_same_device(guest):
    command = (
        f"exec {require_tool('prometheus-node-exporter')} --web.listen-address=127.0.0.1:9100"
        " --collector.disable-defaults --collector.infiniband"
    )
    with guest.running(command, until="Listening on"):
        page = guest.ask("get", "http://127.0.0.1:9100/metrics")
    assert 'node_scrape_collector_success{collector="infiniband"}' in page
    assert "node_infiniband_" not in page


def test_packet_counters_follow_verbs_traffic(guest):
    pingpong = "ibv_rc_pingpong -d rxe0 -g 1 -n 100"
    with exporter(guest) as daemon:
        before = daemon.scrape()
        with guest.running(f"exec {pingpong}") as server:
            server.wait_for(lambda: ":18515" in guest.run("ss -ltn"))
            guest.run(f"{pingpong} 127.0.0.1")
            wait_until(lambda: server.status() is not None)
        # The kernel may serve these counters from a cache for 10 ms.
        sent, received = guest.run(f"sleep 0.1; cat {COUNTERS}/{{sent,rcvd}}_pkts").split()
        after = daemon.scrape()

    def growth(name):
        return after.value(name, device="rxe0") - before.value(name, device="rxe0")

    assert after.value("rdma_port_transmit_packets_total", device="rxe0") == int(sent)
    assert after.value("rdma_port_receive_packets_total", device="rxe0") == int(received)
    # Each side sends 100 messages of four packets, and each is acknowledged. A slow guest resends.
    assert growth("rdma_port_transmit_packets_total") >= 1000
    assert growth("rdma_port_hw_rdma_sends_total") == 200


def test_a_port_follows_its_link(guest, spare):
    with exporter(guest) as daemon:
        wait_until(lambda: daemon.scrape().value("rdma_port_up", device="rxe1") == 1)
        losses = daemon.scrape().value("rdma_port_link_downed_total", device="rxe1")
        guest.run("ip link set veth0 down; sleep 0.1")  # the kernel caches counters for 10 ms
        scrape = daemon.scrape()
    assert scrape.value("rdma_port_link_downed_total", device="rxe1") == losses + 1
    assert scrape.by("device", "rdma_port_up") == {"rxe0": 1, "rxe1": 0}
    assert not scrape.has("rdma_port_rate_bytes_per_second", device="rxe1")


def test_rename_removal_and_return_are_seen_at_the_next_scrape(guest, spare):
    def devices():
        scrape = daemon.scrape()
        assert all(sample.value for sample in scrape.select("hca_exporter_collector_success"))
        named = {s.labels.get("device") for s in scrape.samples if s.name.startswith("rdma_")}
        for name in ("rdma_port_transmit_packets_total", "rdma_device_resource_limit"):
            assert {sample.labels["device"] for sample in scrape.select(name)} == named - {None}
        return named - {None}

    with exporter(guest, "--collector.workloads") as daemon:
        assert devices() == {"rxe0", "rxe1"}
        guest.run("rdma dev set rxe1 name rocep59s0")
        assert devices() == {"rxe0", "rocep59s0"}
        # Any open verbs context would block this for as long as the exporter runs.
        guest.run("timeout -s KILL 60 rdma link delete rocep59s0")
        assert devices() == {"rxe0"}
        guest.run("rdma link add rocep59s0 type rxe netdev veth0")
        assert devices() == {"rxe0", "rocep59s0"}
        guest.run("rdma link delete rocep59s0; rdma link add rocep59s0 type rxe netdev veth0")
        assert devices() == {"rxe0", "rocep59s0"}


def test_hfi1_driver_statistics_are_read_and_the_module_can_be_unloaded(guest):
    def statistics():
        samples = daemon.scrape().samples
        return [sample for sample in samples if sample.name.startswith("rdma_hfi1_driver_")]

    with exporter(guest, wrapper=MAY_READ_DEBUGFS) as daemon:
        guest.run("modprobe hfi1")
        raw = bytes.fromhex(guest.run("od -An -v -tx1 /sys/kernel/debug/hfi1/driver_stats"))
        samples = statistics()
        guest.run("rmmod hfi1")
        assert not statistics()
    assert sorted(sample.value for sample in samples) == sorted(struct.unpack("<10Q", raw))
    assert all(not sample.labels for sample in samples)
    types = {sample.name: sample.type for sample in samples}
    assert types["rdma_hfi1_driver_kern_intr_total"] == "counter"
    assert types["rdma_hfi1_driver_hw_errs_total"] == "counter"
    assert types["rdma_hfi1_driver_ctxts_open"] == "gauge"
