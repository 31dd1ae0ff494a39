"""hfi1's text files in debugfs. Expected values follow from the driver's format strings."""

import errno
import struct

import pytest

from harness.clock import FakeClock
from simulator.debugfs import Hfi1Debug, Hfi1Fault, add_legacy_fault

PACKETS = "rdma_hfi1_opcode_packets_total"
ERRORS = "hca_exporter_read_errors_total"
SUCCESS = "hca_exporter_collector_success"


@pytest.fixture
def debug(host):
    return Hfi1Debug(host.add("hfi1"))


def test_opcodes_are_named_in_both_directions(host, debug, scrape_once):
    host.set(debug.path("opcode_stats"), "0a 1820/7527520\n64 311/90812\nfe 1/64")
    host.set(debug.path("tx_opcode_stats"), f"11 {2**64 - 1}/5")
    scrape = scrape_once(host)
    assert scrape.by("name", PACKETS, device="hfi1_0", direction="receive") == {
        "RC_RDMA_WRITE_ONLY": 1820,
        "UD_SEND_ONLY": 311,
        "UNKNOWN": 1,
    }
    assert scrape.value("rdma_hfi1_opcode_bytes_total", opcode="0x0a") == 7527520
    assert scrape.by("opcode", PACKETS, direction="transmit") == {"0x11": 2**64 - 1}


def test_empty_files_are_valid(host, debug, scrape_once):
    for name in ("opcode_stats", "tx_opcode_stats", "qp_stats", "sdes", "qsfp_dump1"):
        host.set(debug.path(name), b"")
    host.set(debug.path("ctx_stats"), "Ctx:npkts")
    scrape = scrape_once(host, "--collector.hfi1_qps", "--collector.hfi1_sdma")
    for collector in ("opcodes", "contexts", "qps", "sdma", "cable"):
        assert scrape.value(SUCCESS, collector=f"hfi1_{collector}") == 1
    assert {n for n in scrape.names if n.startswith("rdma_hfi1_") and "_driver_" not in n} == set()
    assert not any(sample.value for sample in scrape.select(ERRORS))


def test_a_garbled_or_repeated_line_costs_that_line(host, debug, scrape_once):
    host.set(debug.path("opcode_stats"), b'04 1/2\n05 \xff"/\n06 3/4\n04 9/9\n')
    scrape = scrape_once(host)
    assert scrape.by("opcode", PACKETS, direction="receive") == {"0x04": 1, "0x06": 3}
    assert scrape.value(ERRORS, collector="hfi1_opcodes", reason="parse") == 1
    assert scrape.value(ERRORS, collector="hfi1_opcodes", reason="duplicate") > 0
    assert scrape.value(SUCCESS, collector="hfi1_opcodes") == 1


def test_contexts_are_read_from_past_the_header(fuse_host, scrape_once):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    contexts = scrape_once(fuse_host).by("context", "rdma_hfi1_context_packets_total")
    shares = {"0": 10, "1": 50, "2": 40}
    assert contexts == {ctx: debug.packets("receive", share) for ctx, share in shares.items()}
    assert fuse_host.reads(debug.path("ctx_stats"))[0].offset == 11
    assert fuse_host.kernel_log == []


def test_driver_statistics_come_once_a_host(host, debug, scrape_once):
    Hfi1Debug(host.add("hfi1"))
    host.set("kernel/debug/hfi1/driver_stats", struct.pack("=10Q", *range(100, 110)))
    scrape = scrape_once(host)
    interrupts = scrape.one("rdma_hfi1_driver_kern_intr_total")
    assert (interrupts.labels, interrupts.value) == ({}, 100)
    assert scrape.value("rdma_hfi1_driver_hw_errs_total") == 104
    contexts = scrape.one("rdma_hfi1_driver_ctxts_open")
    assert (contexts.type, contexts.value) == ("gauge", 106)
    assert len([name for name in scrape.names if "_driver_" in name]) == 10


def test_driver_statistics_of_the_wrong_length_are_dropped_whole(host, debug, scrape_once):
    host.set("kernel/debug/hfi1/driver_stats", struct.pack("=9Q", *range(9)))
    scrape = scrape_once(host)
    assert not [name for name in scrape.names if "_driver_" in name]
    assert scrape.value(ERRORS, collector="hfi1_driver", reason="parse") == 1
    assert scrape.value(SUCCESS, collector="hfi1_driver") == 0


def test_a_cables_bytes_reach_labels_only_as_printable_text(host, debug, scrape_once):
    dump = host.get(debug.path("qsfp_dump1")).encode()
    host.set(debug.path("qsfp_dump1"), dump.replace(b"Synthetic Cable", b'A"\\\xff\n\x1b[0m'))
    assert scrape_once(host).one("rdma_hfi1_cable_info").labels == {
        "device": "hfi1_0",
        "port": "1",
        "vendor": 'A"\\???[0m',
        "part_number": "SYN-QSFP-2M",
        "serial_number": "SYN0000042",
    }


def test_the_2015_layout_gives_what_it_has_and_its_cable_stays_unread(fuse_host, scrape_once):
    debug = Hfi1Debug(fuse_host.add("hfi1"), old=True)
    scrape = scrape_once(fuse_host, "--collector.hfi1_qps")
    assert scrape.has(PACKETS, direction="receive")
    assert not scrape.has(PACKETS, direction="transmit")
    assert scrape.value(SUCCESS, collector="hfi1_opcodes") == 1
    assert scrape.by("transport", "rdma_hfi1_qps") == {"SMI": 1, "GSI": 1, "RC": 1}
    assert not scrape.has(collector="hfi1_cable", device="hfi1_0")
    assert not fuse_host.opens(debug.path("qsfp_dump1"))


@pytest.mark.parametrize(
    "enable, percent, times, armed, ratio",
    [
        ("Y", 10, 500, 1, 0.1),
        ("Y", 250, -1, 1, 1),
        ("N", 10, 500, 0, 0.1),
        ("Y", 0, 500, 0, 0),
        ("Y", 10, 0, 0, 0.1),
    ],
)
def test_armed_takes_all_three_settings(
    host, debug, scrape_once, enable, percent, times, armed, ratio
):
    for name, value in {"enable": enable, "probability": percent, "times": times}.items():
        host.set(debug.path(f"fault/{name}"), value)
    scrape = scrape_once(host)
    assert scrape.value("rdma_hfi1_fault_armed") == armed
    assert scrape.value("rdma_hfi1_fault_enabled") == (enable == "Y")
    assert scrape.value("rdma_hfi1_fault_probability_ratio") == ratio
    assert scrape.value("rdma_hfi1_fault_remaining") == times


def test_armed_is_unknown_while_a_setting_cannot_be_read(fuse_host, scrape_once):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    for name, value in {"enable": "Y", "probability": 10, "times": 5}.items():
        fuse_host.set(debug.path(f"fault/{name}"), value)
    fuse_host.fail(debug.path("fault/times"), errno.EIO)
    scrape = scrape_once(fuse_host)
    assert scrape.value("rdma_hfi1_fault_enabled") == 1
    assert not scrape.has("rdma_hfi1_fault_armed")


@pytest.mark.parametrize(
    "add, directory", [(Hfi1Fault, "fault"), (add_legacy_fault, "fault_opcode")]
)
def test_injected_faults_are_counted_by_opcode(fuse_host, scrape_once, add, directory):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    add(debug)
    line = "0a 1820/7527520 (faults rx:3 faults: tx:5)"
    fuse_host.set(debug.path(f"{directory}/fault_stats"), line)
    scrape = scrape_once(fuse_host)
    assert scrape.by(
        "direction", "rdma_hfi1_faults_injected_total", opcode="0x0a", name="RC_RDMA_WRITE_ONLY"
    ) == {"receive": 3, "transmit": 5}
    assert scrape.value("rdma_hfi1_fault_armed") == 0


def test_a_kernel_without_fault_injection_is_no_failure(host, debug, scrape_once):
    scrape = scrape_once(host)
    assert not scrape.has(collector="hfi1_fault", device="hfi1_0")
    assert not scrape.has("rdma_hfi1_fault_armed")


def test_qps_are_summed_across_the_kernels_short_reads(fuse_host, scrape_once):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    debug.qps = [(n, "RC", 3, n % 3 == 0) for n in range(300)] + [(300, "UD", 6, False)]
    scrape = scrape_once(fuse_host, "--collector.hfi1_qps")
    assert scrape.by("state", "rdma_hfi1_qps") == {"RTS": 300, "ERR": 1}
    assert scrape.by("transport", "rdma_hfi1_qps_busy") == {"RC": 100, "UD": 0}
    # Each ring has 129 entries, with `last` at 8 and `head` at 9.
    assert scrape.value("rdma_hfi1_send_queue_used_entries", transport="RC") == 300
    assert scrape.value("rdma_hfi1_send_queue_entries", transport="RC") == 300 * 129


def test_a_long_list_of_qps_is_read_as_seldom_as_its_leak_demands(
    fuse_host, start_exporter, tmp_path
):
    long, short = (Hfi1Debug(fuse_host.add("hfi1")) for _ in range(2))
    long.qps = [(n, "RC", 3, False) for n in range(3000)]
    clock = FakeClock(tmp_path, monotonic=True)
    exporter = start_exporter(fuse_host, "--collector.hfi1_qps", env=clock.env)

    def reads(seconds):
        clock.set(seconds)
        scrape = exporter.scrape()
        assert scrape.value("rdma_hfi1_qps", device="hfi1_0") == 3000
        ages = scrape.by("device", "rdma_hfi1_qps_age_seconds")
        return [len(fuse_host.opens(one.path("qp_stats"))) for one in (long, short)], ages

    # About 12 KB a read, out of this adapter's 400 KB a day, is a read every 43 minutes.
    assert reads(0) == ([1, 1], {})
    assert reads(35 * 60) == ([1, 2], {"hfi1_0": pytest.approx(35 * 60, abs=120)})
    assert reads(50 * 60) == ([2, 3], {})
    clock.set(0)


def test_100000_qps_are_counted_and_a_file_past_64_mib_is_refused(host, debug, scrape_once):
    line = host.get(debug.path("qp_stats")).splitlines()[-1] + "\n"
    path = host.sysfs / debug.path("qp_stats")
    path.write_text(line * 100_000)
    flags = ("--collector.hfi1_qps", "--scrape.timeout=2m")
    assert scrape_once(host, *flags).value("rdma_hfi1_qps") == 100_000
    with path.open("r+b") as file:
        file.truncate(64 * 2**20 + 1)
    scrape = scrape_once(host, *flags)
    path.unlink()
    assert not scrape.has("rdma_hfi1_qps")
    assert scrape.value(ERRORS, collector="hfi1_qps", reason="too_large") == 1
    assert scrape.has(PACKETS)


def test_the_slow_list_of_qps_is_read_after_the_ports_and_counters(fuse_host, scrape_once):
    Hfi1Debug(fuse_host.add("hfi1"))
    scrape_once(fuse_host, "--collector.hfi1_qps")
    names = [read.path.rpartition("/")[2] for read in fuse_host.reads("*")]
    assert {"state", "port_rcv_data"} <= set(names[: names.index("qp_stats")])


def test_sdma_engines(host, debug, scrape_once):
    scrape = scrape_once(host, "--collector.hfi1_sdma")
    assert scrape.by("engine", "rdma_hfi1_sdma_queue_full_total") == {str(n): n for n in range(16)}
    assert scrape.by("engine", "rdma_hfi1_sdma_queue_depth") == {str(n): n % 2 for n in range(16)}
    assert len(scrape.select("rdma_hfi1_sdma_engine_info", state="s99_Running")) == 16
