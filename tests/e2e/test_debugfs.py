"""What holds for every driver's debug files: doing no harm, mapping, and obstacles."""

import errno
import re

import pytest

from harness import doctor, run, run_exporter, wait_until
from simulator.debugfs import (
    Hfi1Debug,
    Hfi1Fault,
    HnsDebug,
    Mlx5Debug,
    add_legacy_fault,
    forbid,
    lock_down,
)

OPT_IN = ("--collector.hfi1_qps", "--collector.hfi1_sdma", "--collector.mlx5_objects")
UNAVAILABLE = "hca_exporter_collector_unavailable"
SUCCESS = "hca_exporter_collector_success"
OPCODES = "rdma_hfi1_opcode_packets_total"

# Written out here, so that the exporter cannot start to open another file unnoticed.
SAFE_FILES = r"""
    hfi1/driver_stats(_names)?
  | hfi1/hfi1_\d/((tx_)?opcode_stats|ctx_stats|(port)?counter_names|(port1)?counters|qsfp_dump1)
  | hfi1/hfi1_\d/fault(_opcode)?/(enable|fault_by_opcode|probability|times|suppress_err|fault_stats)
  | hfi1/hfi1_\d/fault_suppress_err
  | mlx5/[^/]+/commands/(slots_inuse|\w+/(n|failed|average))
  | mlx5/[^/]+/(pages|delay_drop|mr_cache/\d+)/\w+
  | mlx5/[^/]+/lag/(state|members|type|port_sel_mode)
  | hns_roce/[^/]+/sw_stat/sw_stat
"""
OPT_IN_FILES = r"| hfi1/hfi1_\d/(qp_stats|sdes) | mlx5/[^/]+/(QP|CQ|EQ)s/0x\w+/\w+"


def add_mlx5(adapter, layout="6.12"):
    Mlx5Debug(adapter, layout, commands=["CREATE_QP", "NOP"])
    return adapter


def add_every_driver(host, old=False):
    hfi1 = Hfi1Debug(host.add("hfi1"), old)
    (add_legacy_fault if old else Hfi1Fault)(hfi1)
    add_mlx5(host.add("mlx5"), "2015" if old else "6.12")
    HnsDebug(host.add("hns"), old)


def add_renamed_hfi1(host, name, packets):
    adapter = host.add("hfi1")
    host.set(Hfi1Debug(adapter).path("opcode_stats"), f"04 {packets}/64")
    adapter.rename(name)


def received(scrape):
    return scrape.by("device", OPCODES, direction="receive", opcode="0x04")


@pytest.mark.parametrize("flags", [(), OPT_IN], ids=["default", "opt-in"])
def test_only_known_files_are_opened_and_none_stays_open(fuse_host, start_exporter, flags):
    allowed = SAFE_FILES + (OPT_IN_FILES if flags else "")
    add_every_driver(fuse_host)
    add_every_driver(fuse_host, old=True)
    exporter = start_exporter(fuse_host, *flags)
    for _ in range(2):
        scrape = exporter.scrape()
    assert all(sample.value == 1 for sample in scrape.select(SUCCESS))
    opened = {
        access.path.removeprefix("kernel/debug/") for access in fuse_host.opens("kernel/debug")
    }
    assert "hfi1/hfi1_0/fault/enable" in opened
    assert [path for path in opened if not re.fullmatch(allowed, path, re.VERBOSE)] == []
    assert fuse_host.kernel_log == []
    assert not fuse_host.writes()
    wait_until(lambda: not fuse_host.open_files("kernel/debug"))


def test_promtool_accepts_every_drivers_metrics(host, scrape_once):
    add_every_driver(host)
    add_mlx5(host.add("mlx5-bond"))
    # promtool takes the endings of hfi1's RxCtxEgrS and RxTidFL*Ms for units of time.
    scrape = scrape_once(host, *OPT_IN, "--metric.exclude=rx_ctx_egr_s|rx_tid_fl._ms")
    result = run("promtool", "check", "metrics", input=scrape.text)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_rename_moves_the_series_at_the_next_scrape(host, start_exporter):
    hfi1, mlx5 = Hfi1Debug(host.add("hfi1")).adapter, add_mlx5(host.add("mlx5"))
    exporter = start_exporter(host)
    assert received(exporter.scrape()).keys() == {"hfi1_0"}
    hfi1.rename("opap59s0")
    mlx5.rename("ibp59s0")
    scrape = exporter.scrape()
    assert received(scrape).keys() == {"opap59s0"}
    assert scrape.by("device", "rdma_mlx5_commands_total").keys() == {"ibp59s0"}


def test_functions_and_sub_functions_each_have_their_own_directory(host, scrape_once):
    parent = add_mlx5(host.add("mlx5"))
    children = [add_mlx5(host.add(kind, parent=parent)) for kind in ("mlx5-vf", "mlx5-sf")]
    devices = scrape_once(host).by("device", "rdma_mlx5_commands_total")
    assert devices.keys() == {adapter.name for adapter in (parent, *children)}


def test_the_device_map_settles_two_renamed_adapters(host, scrape_once):
    add_renamed_hfi1(host, "opap59s0", 10)
    add_renamed_hfi1(host, "opap175s0", 11)
    assert received(scrape_once(host)) == {"hfi1_0": 10, "hfi1_1": 11}
    assert "hfi1.device-map" in doctor(host)
    scrape = scrape_once(host, "--hfi1.device-map=hfi1_0=opap59s0")
    assert received(scrape) == {"opap59s0": 10, "opap175s0": 11}


def test_a_device_map_written_backwards_is_refused():
    result = run_exporter("check-config", "--hfi1.device-map=opap59s0=hfi1_0")
    assert result.returncode == 2
    assert "hfi1_0=opap59s0" in result.stderr


def test_an_excluded_adapter_does_not_come_back_under_its_directorys_name(fuse_host, scrape_once):
    add_renamed_hfi1(fuse_host, "hidden_opa", 10)
    add_renamed_hfi1(fuse_host, "opap175s0", 11)
    add_mlx5(fuse_host.add("mlx5-bond")).rename("hidden_bond")
    HnsDebug(fuse_host.add("hns"), old=True).adapter.rename("hidden_roce")
    scrape = scrape_once(fuse_host, "--device.exclude=^hidden", *OPT_IN)
    assert {sample.labels.get("device") for sample in scrape.samples} <= {None, "", "opap175s0"}
    opened = {access.path for access in fuse_host.opens("kernel/debug")}
    assert opened == {"kernel/debug/hfi1/driver_stats", "kernel/debug/hfi1/driver_stats_names"}


@pytest.mark.parametrize(
    "obstruct, reason, fix",
    [
        (lambda host: host.delete("kernel/debug"), "not_mounted", "mount -t debugfs"),
        (forbid, "not_permitted", "CAP_DAC_READ_SEARCH"),
        (lambda host: host.fail("kernel/debug", errno.EACCES, "open"), "not_permitted", "sudo"),
    ],
)
def test_an_obstacle_is_named_and_sysfs_goes_on(fuse_host, scrape_once, obstruct, reason, fix):
    add_every_driver(fuse_host)
    obstruct(fuse_host)
    scrape = scrape_once(fuse_host, *OPT_IN)
    assert scrape.by("collector", UNAVAILABLE, reason=reason).keys() - {"hfi1_driver"} == {
        *(f"hfi1_{x}" for x in ("opcodes", "contexts", "cable", "fault", "qps", "sdma")),
        *(f"mlx5_{x}" for x in ("commands", "resources", "objects")),
        "hns_stats",
    }
    assert all(sample.value == 1 for sample in scrape.select(SUCCESS))
    assert len(scrape.select("rdma_port_receive_packets_total")) == 3
    assert scrape.has("rdma_port_hw_tx_wait_total", device="hfi1_0")
    assert fix in doctor(fuse_host)


def test_lockdown_costs_only_the_writable_files_and_is_not_tried_again(fuse_host, start_exporter):
    add_every_driver(fuse_host)
    lock_down(fuse_host)
    exporter = start_exporter(fuse_host)
    for _ in range(3):
        scrape = exporter.scrape()
    assert scrape.by("collector", UNAVAILABLE, reason="locked_down") == {"hfi1_fault": 1}
    assert all(sample.value == 1 for sample in scrape.select(SUCCESS))
    assert scrape.has(OPCODES) and scrape.has("rdma_mlx5_mr_cache_idle_keys")
    assert not scrape.has("rdma_mlx5_mr_cache_misses_total")
    opened = [fuse_host.root.file(access.path) for access in fuse_host.opens("kernel/debug")]
    assert len([file for file in opened if file.mode & 0o200]) == 2
    assert "locked down" in doctor(fuse_host)
