"""hfi1's collectors, against the driver's own code. The values are those of modules/hfi1."""

from collections import Counter

import pytest

from kernel.daemon import MAY_READ_DEBUGFS, admin_exporter, exporter
from kernel.standins import Hfi1, loaded, quiet_log
from simulator import names
from simulator.debugfs import Hfi1Debug, Hfi1Fault

EVERYTHING = "--collector.hfi1_qps --collector.hfi1_sdma --collector.hfi1_counters.min-interval=0s"
CRC = "rdma_device_hw_dc_tot_crc_total"


def test_the_chips_counters_are_its_registers(guest, hfi1):
    with exporter(guest, EVERYTHING, MAY_READ_DEBUGFS) as daemon:
        scrape = daemon.scrape()
    assert all(sample.value for sample in scrape.select("hca_exporter_collector_success"))
    assert not scrape.has("hca_exporter_read_errors_total")
    chip = [sample for sample in scrape.select(device="hfi1_0") if "_hw_" in sample.name]
    assert Counter(sample.name.split("_")[1] for sample in chip) == {"device": 460, "port": 230}

    # Each register holds its own offset.
    assert scrape.value("rdma_device_hw_rcv_overflow_total", device="hfi1_0") == 0x1000450
    assert scrape.value("rdma_device_hw_dc_xmit_flits_total", device="hfi1_0") == 0x600190
    assert scrape.value("rdma_port_hw_rx_words_total", device="hfi1_0") == 0x1000508
    assert scrape.value("rdma_port_hw_tx_wait_total", device="hfi1_0") == 0x1800410
    assert scrape.by("vl", "rdma_port_hw_tx_wait_vl_total", device="hfi1_0") == {
        str(vl): 0x18004A8 + 8 * i for i, vl in enumerate([*range(8), 15])
    }
    assert scrape.by("device", CRC) == {"hfi1_0": 8051, "hfi1_1": 8051}
    assert scrape.value("rdma_hfi1_driver_kern_intr_total") == 2000
    assert scrape.value("rdma_hfi1_driver_hw_errs_total") == 104
    assert scrape.value("rdma_hfi1_driver_ctxts_open") == 106


def test_every_opcode_and_context_is_counted(guest, hfi1):
    for opcode in range(256):
        hfi1.receive(opcode, opcode + 1, context=opcode % 9)
    hfi1.transmit(0x0A, 7)
    with exporter(guest, wrapper=MAY_READ_DEBUGFS) as daemon:
        scrape = daemon.scrape()
    packets, sizes = "rdma_hfi1_opcode_packets_total", "rdma_hfi1_opcode_bytes_total"
    received = {f"0x{opcode:02x}": opcode + 1 for opcode in range(256)}
    assert scrape.by("opcode", packets, direction="receive") == received
    assert scrape.value(sizes, direction="receive", name="RC_SEND_ONLY") == 500
    assert scrape.by("name", sizes, direction="transmit") == {"RC_RDMA_WRITE_ONLY": 7 * 108}
    assert scrape.by("context", "rdma_hfi1_context_packets_total") == {
        str(context): sum(range(context + 1, 257, 9)) for context in range(9)
    }


def test_queue_pairs_engines_and_cables(guest, hfi1):
    with exporter(guest, EVERYTHING, MAY_READ_DEBUGFS) as daemon:
        scrape = daemon.scrape()
    for offset, transport in enumerate(["RC", "UC", "UD"]):
        for state, in_error in (("RTS", False), ("ERR", True)):
            group = [i for i in range(offset, 30, 3) if (i % 10 == 0) == in_error]
            busy = sum(i % 2 for i in group)
            labels = {"device": "hfi1_0", "transport": transport, "state": state}
            assert scrape.value("rdma_hfi1_qps", **labels) == len(group)
            assert scrape.value("rdma_hfi1_qps_busy", **labels) == busy
            assert scrape.value("rdma_hfi1_send_queue_used_entries", **labels) == 3 * busy
            assert scrape.value("rdma_hfi1_send_queue_entries", **labels) == 17 * len(group)

    def engines(name):
        return scrape.by("engine", f"rdma_hfi1_sdma_{name}", device="hfi1_0")

    assert engines("queue_depth") == {str(i): 10 * i for i in range(16)}
    assert engines("queue_full_total") == {str(i): i << 28 for i in range(16)}
    states = [s.labels["state"] for s in scrape.select("rdma_hfi1_sdma_engine_info")]
    assert len(set(states)) == 11 and states.count("s99_Running") == 2 * 6

    cable = {"part_number": "EX-QSFP-0001", "serial_number": "SN00000000000064"}
    assert scrape.has("rdma_hfi1_cable_info", device="hfi1_0", vendor="Example Cables", **cable)
    assert scrape.has("rdma_hfi1_cable_info", device="hfi1_1", **cable)


def test_no_sweep_is_made_while_the_link_changes(guest, hfi1):
    def swept(link):
        hfi1.set_link(link)
        return daemon.scrape().has("rdma_device_hw_rcv_overflow_total", device="hfi1_0")

    with exporter(guest, EVERYTHING, MAY_READ_DEBUGFS) as daemon:
        links = ["training", "up", "going_offline", "offline"]
        assert [swept(link) for link in links] == [False, True, False, True]
    assert not guest.kernel_log()
    hfi1.set_link("training")
    guest.run(f"cat {hfi1.debug_path('counters')} >/dev/null")
    assert guest.kernel_log(), "the driver no longer complains of such a sweep"


def test_the_leak_of_a_long_list_of_qps_is_held_back(guest):
    def objects():
        """In the cache that the leaked iterators come from."""
        guest.write("/sys/kernel/slab/kmalloc-64/shrink", 1)
        return int(guest.read("/sys/kernel/slab/kmalloc-64/objects").split()[0])

    def leaked_by_ten_scrapes(flags):
        with exporter(guest, f"--collector.hfi1_qps --device.include=hfi1_0 {flags}", "") as daemon:
            daemon.scrape()
            before = objects()
            for _ in range(10):
                scrape = daemon.scrape("collect[]=hfi1_qps")
                assert sum(sample.value for sample in scrape.select("rdma_hfi1_qps")) == 3000
            return 64 * (objects() - before)

    with loaded(guest, "hfi1", "qps=3000"), quiet_log(guest):
        text = len(guest.read(Hfi1(guest).debug_path("qp_stats")))
        unlimited = leaked_by_ten_scrapes("--collector.hfi1_qps.max-leak=0")
        print(f"{text} bytes of text leak {unlimited / 10} bytes")
        assert unlimited / 10 == pytest.approx(64 * text / 4000, rel=0.2)
        assert leaked_by_ten_scrapes("") < unlimited / 5


def test_a_directory_with_no_rdma_device_is_exported_and_takes_a_baseline(guest):
    with loaded(guest, "hfi1", "rdma_device=N"), quiet_log(guest), admin_exporter(guest) as daemon:
        listed = daemon.admin("GET", "reset")["devices"]
        assert {"device": "hfi1_1", "targets": ["baseline"]} in listed
        daemon.admin("POST", "reset", device="hfi1_1", target="baseline")
        assert daemon.scrape("since=baseline").by("device", CRC) == {"hfi1_1": 0}


def test_a_directory_stays_with_its_adapter_through_a_rename_and_a_rebind(guest, hfi1):
    def packets():
        return daemon.scrape().by("device", "rdma_hfi1_opcode_packets_total")

    hfi1.receive(4, 10)
    Hfi1(guest, 1).receive(4, 20)
    with exporter(guest, wrapper=MAY_READ_DEBUGFS) as daemon:
        guest.run("rdma dev set hfi1_0 name opap59s0")
        assert packets() == {"opap59s0": 10, "hfi1_1": 20}
        hfi1.rebind()
        hfi1.receive(4, 3)
        assert packets() == {"hfi1_0": 3, "hfi1_1": 20}


def test_a_baseline_gives_the_packets_since(guest, hfi1):
    hfi1.receive(0x04, 10)
    with admin_exporter(guest) as daemon:
        daemon.admin("POST", "reset", device="hfi1_0", target="baseline")
        hfi1.receive(0x04, 3)
        hfi1.receive(0x0A, 2)
        since = daemon.scrape("since=baseline")
    assert since.by("opcode", "rdma_hfi1_opcode_packets_total") == {"0x04": 3, "0x0a": 2}
    assert since.value(CRC, device="hfi1_0") == 0


def test_the_simulators_names_and_files_are_the_drivers(guest, hfi1, host):
    for path, simulated in {
        "counter_names": names.HFI1_DEVICE,
        "portcounter_names": names.HFI1_PORT,
        "../driver_stats_names": names.HFI1_DRIVER,
    }.items():
        assert set(simulated) <= set(guest.read(hfi1.debug_path(path)).splitlines())

    debug = Hfi1Debug(host.add("hfi1"))
    folders = {"": debug.directory, "fault/": Hfi1Fault(debug).directory}
    modes = {
        f"{folder}{name} {node.mode:o}"
        for folder, directory in folders.items()
        for name, node in directory.children.items()
        if name != "fault"
    }
    real = guest.run(f"find {hfi1.debug_path('')} -type f -printf '%P %m\\n'")
    assert modes == set(real.splitlines())
