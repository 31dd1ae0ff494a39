"""The simulated debug files keep the kernel's rules for reading and writing."""

import errno
import os

import pytest

from simulator.debugfs import Hfi1Debug, Hfi1Fault, HnsDebug, Mlx4Diag, Mlx5Debug, forbid, lock_down


def pread(host, path, offset=0):
    with open(host.sysfs / path, "rb") as file:
        return os.pread(file.fileno(), 65536, offset)


def write(host, path, text):
    with open(host.sysfs / path, "wb", buffering=0) as file:
        file.write(text.encode())


def number(host, path):
    return int((host.sysfs / path).read_text())


@pytest.fixture
def hfi1(fuse_host):
    return Hfi1Debug(fuse_host.add("hfi1"))


def test_context_0_shows_only_from_offset_11(fuse_host, hfi1):
    assert pread(fuse_host, hfi1.path("ctx_stats"), 11).startswith(b" 0:12500000\n  1:")
    assert not fuse_host.kernel_log
    assert pread(fuse_host, hfi1.path("ctx_stats")).startswith(b"Ctx:npkts\n  1:")
    assert "buggy .next" in fuse_host.kernel_log[0]


def test_every_read_of_counters_sweeps(fuse_host, hfi1):
    names = pread(fuse_host, hfi1.path("counter_names"))
    assert len(names) > 4096
    assert len((fuse_host.sysfs / hfi1.path("counters")).read_bytes()) == 8 * names.count(b"\n")
    assert fuse_host.firmware_commands() == 2 * 24


def test_a_seq_file_comes_a_page_at_a_time(fuse_host, hfi1):
    hfi1.qps = [(n, "RC", 3, False) for n in range(100)]
    first = pread(fuse_host, hfi1.path("qp_stats"))
    assert len(first) < 4096 and first.endswith(b"\n")
    assert (fuse_host.sysfs / hfi1.path("qp_stats")).read_text().count("\n") == 100


def test_number_files_cannot_seek(fuse_host):
    mlx5 = Mlx5Debug(fuse_host.add("mlx5"))
    assert len(mlx5.commands) == 190
    with pytest.raises(OSError, match=os.strerror(errno.ESPIPE)):
        pread(fuse_host, mlx5.path("commands/CREATE_QP/n"))


@pytest.mark.parametrize(
    "text, result",
    [
        ("-1", {0, 2}),
        ("-0-255", set()),
        ("0xffffffffffffffff,4", set()),
        ("010\n", {0, 1, 2, 8}),
        ("0a", {0, 1, 2}),
        ("4, 5", {0, 1, 2, 4}),
        ("4,256,5", {0, 1, 2, 4}),
        ("9-5,7", {0, 1, 2, 7}),
        ("4,-0-3,-5-255", {4}),
    ],
)
def test_opcode_writes_accumulate(fuse_host, hfi1, text, result):
    fault = Hfi1Fault(hfi1)
    write(fuse_host, fault.path("opcodes"), "0-2")
    write(fuse_host, fault.path("opcodes"), text)
    assert fault.opcodes == result


def test_scalar_writes_are_truncated_or_ignored(fuse_host, hfi1):
    fault = Hfi1Fault(hfi1)
    for name, text in {"enable": "junk", "direction": "256", "times": "4294967295"}.items():
        write(fuse_host, fault.path(name), text)
    assert (fault["enable"], fault["direction"], fault["times"]) == (0, 0, -1)
    with pytest.raises(OSError, match=os.strerror(errno.EINVAL)):
        write(fuse_host, fault.path("probability"), "-1")


@pytest.mark.parametrize("front", ["host", "fuse_host"])
def test_times_counts_down_as_traffic_flows(request, front):
    host = request.getfixturevalue(front)
    fault = Hfi1Fault(Hfi1Debug(host.add("hfi1")))
    write(host, fault.path("opcodes"), "0x0a")
    write(host, fault.path("opcodes"), "-0-9,-11-255")
    settings = {"opcode_mode": "Y", "direction": 2, "times": 10000, "probability": 10, "enable": 1}
    for name, value in settings.items():
        write(host, fault.path(name), f"{value}\n")
    host.advance(1)  # Half of 125,000 packets have that opcode.
    assert number(host, fault.path("times")) == 10000 - 6250
    host.advance(1)
    assert b"(faults rx:10000 faults: tx:0)" in pread(host, fault.path("fault_stats"))
    assert not fault.armed


@pytest.mark.parametrize("layout, file, failures", [("6.12", "reset", 0), ("6.1", "average", 3)])
def test_mlx5_resets(fuse_host, layout, file, failures):
    mlx5 = Mlx5Debug(fuse_host.add("mlx5"), layout)
    mlx5.commands["CREATE_QP"].failed = 3
    for mlx5.resets.ignored, count in ((True, 640), (False, 0)):
        write(fuse_host, mlx5.path(f"commands/CREATE_QP/{file}"), "0")
        assert number(fuse_host, mlx5.path("commands/CREATE_QP/n")) == count
    assert number(fuse_host, mlx5.path("commands/CREATE_QP/failed")) == failures


def test_mlx4_prints_signed_and_a_chosen_write_can_fail(fuse_host):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"))
    diag.set("rq_num_oos", 2**32 - 1)

    def refuse(_):
        raise OSError(errno.EIO, "")

    fuse_host.at_write(1, refuse)
    with pytest.raises(OSError):
        write(fuse_host, diag.path("clear_diag"), "1")
    assert number(fuse_host, diag.path("rq_num_oos")) == -1
    write(fuse_host, diag.path("clear_diag"), "1")
    assert number(fuse_host, diag.path("rq_num_oos")) == 0


def test_debugfs_can_be_locked_down_or_forbidden(fuse_host, hfi1):
    fault, hns = Hfi1Fault(hfi1), HnsDebug(fuse_host.add("hns"))
    lock_down(fuse_host)
    assert pread(fuse_host, hns.path("sw_stat/sw_stat")).count(b" --- ") == 19
    with pytest.raises(OSError, match=os.strerror(errno.EPERM)):
        pread(fuse_host, fault.path("enable"))
    forbid(fuse_host)
    with pytest.raises(OSError, match=os.strerror(errno.EACCES)):
        os.listdir(fuse_host.debugfs)
