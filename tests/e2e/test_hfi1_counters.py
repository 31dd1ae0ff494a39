"""The hfi1 chip's counters, which debugfs and sysfs both offer."""

import errno
import struct
import time

import pytest

from simulator.debugfs import Hfi1Debug, forbid

EVERY_SCRAPE = "--collector.hfi1_counters.min-interval=0s"
CRC = "rdma_device_hw_dc_tot_crc_total"
ERRORS = "hca_exporter_read_errors_total"


def chip_counters(scrape):
    return [
        sample for sample in scrape.samples if "_hw_" in sample.name and "hfi1" not in sample.name
    ]


def test_debugfs_is_preferred_and_sysfs_gives_the_same_series(fuse_host, scrape_once):
    adapter = fuse_host.add("hfi1")
    Hfi1Debug(adapter)
    adapter.set("hw_counters/DcCrcLn2", 9)
    from_debugfs = chip_counters(scrape_once(fuse_host))
    assert not fuse_host.opens("*/hw_counters/*")

    forbid(fuse_host)
    scrape = scrape_once(fuse_host)
    assert sorted(map(repr, chip_counters(scrape))) == sorted(map(repr, from_debugfs))
    assert scrape.value("rdma_device_hw_dc_crc_ln_total", lane=2) == 9
    assert scrape.value("hca_exporter_collector_success", collector="hfi1_counters") == 1
    assert not any(sample.value for sample in scrape.select(ERRORS))
    assert not [name for name in scrape.names if "_hw_driver_" in name]
    assert not fuse_host.opens("*/lifespan")


def test_indexes_become_labels_and_values_keep_all_their_bits(host, scrape_once):
    debug = Hfi1Debug(host.add("hfi1"))
    host.set(debug.path("counter_names"), "SDMAInt12,32\nSeqDrop0\nPio Reserved 31")
    host.set(debug.path("counters"), struct.pack("=3Q", 2**40, 2, 3))
    host.set(debug.path("portcounter_names"), "TxWait\nTxWaitVL15\nRcvHdrOvr42\nRxICrcErr,32")
    host.set(debug.path("port1counters"), struct.pack("=4Q", 2**64 - 1, 5, 6, 7))
    device, port = {"device": "hfi1_0"}, {"device": "hfi1_0", "port": "1"}
    assert {s.name: (s.labels, s.value) for s in chip_counters(scrape_once(host))} == {
        "rdma_device_hw_sdma_int_total": (device | {"engine": "12"}, 2**40),
        "rdma_device_hw_seq_drop0_total": (device, 2),
        "rdma_device_hw_pio_reserved_31_total": (device, 3),
        "rdma_port_hw_tx_wait_total": (port, 2**64 - 1),
        "rdma_port_hw_tx_wait_vl_total": (port | {"vl": "15"}, 5),
        "rdma_port_hw_rcv_hdr_ovr_total": (port | {"context": "42"}, 6),
        "rdma_port_hw_rx_i_crc_err_total": (port, 7),
    }


def test_a_garbled_name_costs_its_value_and_shifts_no_other(host, scrape_once):
    debug = Hfi1Debug(host.add("hfi1"))
    host.set(debug.path("counter_names"), b"First\n\xff\xfe\nThird\n")
    host.set(debug.path("counters"), struct.pack("=3Q", 1, 2, 3))
    scrape = scrape_once(host)
    assert scrape.value("rdma_device_hw_third_total") == 3
    assert scrape.value(ERRORS, collector="hfi1_counters", reason="parse") == 1


@pytest.mark.parametrize("size", [0, 8, 15, 24])
def test_values_that_disagree_with_their_names_are_dropped_whole(host, scrape_once, size):
    debug = Hfi1Debug(host.add("hfi1"))
    host.set(debug.path("counter_names"), "First\nSecond")
    host.set(debug.path("counters"), b"\x01" * size)
    scrape = scrape_once(host)
    assert not [name for name in scrape.names if name.startswith("rdma_device_hw_")]
    assert scrape.has("rdma_port_hw_tx_wait_total")
    assert scrape.value(ERRORS, collector="hfi1_counters", reason="parse") == 1


def test_each_sweep_is_one_read_and_the_names_are_read_once(fuse_host, start_exporter):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    exporter = start_exporter(fuse_host, EVERY_SCRAPE)
    for _ in range(3):
        exporter.scrape()
    for name, count in {"counters": 3, "port1counters": 3, "counter_names": 1}.items():
        assert [read.offset for read in fuse_host.reads(debug.path(name))] == [0] * count


@pytest.mark.parametrize("failing", [False, True])
def test_sweeps_keep_to_their_interval_even_when_they_fail(fuse_host, start_exporter, failing):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    if failing:
        fuse_host.fail(debug.path("counters"), errno.EIO)
    exporter = start_exporter(fuse_host)
    started = time.monotonic()
    assert [exporter.scrape().has(CRC) for _ in range(4)] == [not failing] * 4
    assert len(fuse_host.reads(debug.path("counters"))) <= 1 + (time.monotonic() - started) // 10
    assert not fuse_host.opens("*/hw_counters/*")


@pytest.mark.parametrize("with_debugfs", [True, False])
def test_link_controller_counters_need_a_link(host, scrape_once, with_debugfs):
    adapter = host.add("hfi1")
    if with_debugfs:
        Hfi1Debug(adapter)
    adapter.port().set_link("init")
    assert scrape_once(host).has(CRC)
    adapter.port().set_link("down")
    scrape = scrape_once(host)
    assert not scrape.has(CRC)
    assert not scrape.has("rdma_device_hw_dc_crc_ln_total")
    assert scrape.has("rdma_device_hw_dc_recv_err_total")


@pytest.mark.parametrize("with_debugfs", [True, False])
def test_no_sweep_is_made_while_the_link_changes(fuse_host, start_exporter, with_debugfs):
    adapter = fuse_host.add("hfi1")
    if with_debugfs:
        Hfi1Debug(adapter)
    exporter = start_exporter(fuse_host, EVERY_SCRAPE)

    def sweeps(link):
        def reads():
            paths = ("*/hfi1_0/counters", "*/hfi1_0/hw_counters/*")
            return sum(len(fuse_host.reads(path)) for path in paths)

        adapter.port().set_link(link)
        before, scrape = reads(), exporter.scrape()
        assert scrape.has("rdma_port_hw_tx_wait_total")
        assert scrape.has("rdma_device_hw_dc_recv_err_total") == (reads() > before)
        return reads() > before

    links = ["training", "training", "active", "offline", "offline"]
    assert [sweeps(link) for link in links] == [False, False, True, False, True]
    assert not fuse_host.kernel_log


def test_a_link_that_falls_during_the_sweep_spoils_them_too(fuse_host, scrape_once):
    adapter = fuse_host.add("hfi1")
    debug = Hfi1Debug(adapter)
    fuse_host.hook(debug.path("counters"), "read", lambda *_: adapter.port().set_link("down"))
    assert not scrape_once(fuse_host).has(CRC)


def test_the_zero_of_a_failed_controller_command_is_left_out(fuse_host, start_exporter):
    adapter = fuse_host.add("hfi1")
    Hfi1Debug(adapter)
    fuse_host.script(adapter.path("hw_counters/DcTotCrc"), [40, 0, 41, 0, 0])
    exporter = start_exporter(fuse_host, EVERY_SCRAPE)
    seen = [[sample.value for sample in exporter.scrape().select(CRC)] for _ in range(5)]
    assert seen == [[40], [], [41], [], [0]]


def test_a_stubs_device_counters_stay_unread(fuse_host, scrape_once):
    adapter = fuse_host.add("hfi1")
    adapter.delete("ports/1/counters")
    adapter.delete("ports/1/hw_counters")
    assert scrape_once(fuse_host).has("rdma_port_up", device="hfi1_0")
    assert not fuse_host.opens("*/hw_counters/*")


def test_without_debugfs_the_modules_statistics_come_from_one_adapter(fuse_host, scrape_once):
    hidden, first, _ = (fuse_host.add("hfi1") for _ in range(3))
    Hfi1Debug(first)
    from_debugfs = {name for name in scrape_once(fuse_host).names if "hfi1_driver" in name}
    assert not fuse_host.opens("*/DRIVER_*")

    forbid(fuse_host)
    first.set("hw_counters/DRIVER_HW_Errs", 7)
    scrape = scrape_once(fuse_host, f"--device.exclude={hidden.name}")
    assert {name for name in scrape.names if "hfi1_driver" in name} == from_debugfs
    errors = scrape.one("rdma_hfi1_driver_hw_errs_total")
    assert (errors.labels, errors.value) == ({}, 7)
    assert len(fuse_host.opens("*/DRIVER_*")) == len(from_debugfs) == 10


@pytest.mark.parametrize("interval, sweeps", [("1h", 1), ("0s", 3)])
def test_the_modules_statistics_in_sysfs_keep_to_the_sweeps_interval(
    fuse_host, start_exporter, interval, sweeps
):
    fuse_host.add("hfi1")
    exporter = start_exporter(fuse_host, f"--collector.hfi1_counters.min-interval={interval}")
    assert all(exporter.scrape().has("rdma_hfi1_driver_kern_intr_total") for _ in range(3))
    assert len(fuse_host.reads("*/DRIVER_KernIntr")) == sweeps


def test_adapters_that_cannot_be_matched_are_swept_once_under_their_names(fuse_host, scrape_once):
    for name in ("opap59s0", "opap175s0"):
        adapter = fuse_host.add("hfi1")
        Hfi1Debug(adapter)
        adapter.rename(name)
    assert scrape_once(fuse_host).by("device", CRC).keys() == {"opap59s0", "opap175s0"}
    assert not fuse_host.opens("kernel/debug/*counters")
