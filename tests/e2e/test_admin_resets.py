"""Resets through files, and baselines."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import wait_until
from harness.admin import ok, refusal
from simulator.debugfs import Hfi1Debug, HnsDebug, Mlx4Diag, Mlx5Debug, forbid, lock_down

COMMANDS = ("ACCESS_REG", "CREATE_QP", "DESTROY_QP", "2RST_QP", "QUERY_VPORT_COUNTER", "NOP")
STAMP = "hca_exporter_reset_timestamp_seconds"
SENT = "rdma_port_transmit_bytes_total"
SYMBOLS = "rdma_port_symbol_errors_total"


def mlx5(host, layout="6.12"):
    debug = Mlx5Debug(host.add("mlx5"), layout, COMMANDS)
    debug.commands["CREATE_QP"].run(640, 1000)
    debug.commands["CREATE_QP"].failed = 3
    return debug


def written(host):
    return [one.path for one in host.opens() if one.flags & os.O_ACCMODE]


def test_each_device_lists_its_targets(fuse_host, start_admin):
    mlx5(fuse_host)
    Mlx4Diag(fuse_host.add("mlx4-diag"))
    for kind in ("mlx5-roce", "mlx4", "hfi1"):
        fuse_host.add(kind, kind)
    admin = start_admin(fuse_host)
    ports = ["port_errors", "port_wait", "port_all"]
    offered = {name: row["targets"] for name, row in admin.devices("/admin/reset").items()}
    assert offered == {
        "mlx5_0": ["mlx5_commands", *ports, "baseline"],
        "mlx4_0": ["mlx4_diag", *ports, "baseline"],
        "mlx4": [*ports, "baseline"],
        "mlx5-roce": ["baseline"],
        "hfi1": ["baseline"],
    }
    for device, targets in offered.items():
        for target in {"mlx5_commands", "mlx4_diag", *ports} - set(targets):
            assert f"{target} needs" in refusal(admin.reset(device, target), 422)
    assert "mlx4_diag" in refusal(admin.reset("mlx5_0", "everything"), 400)
    assert "target" in refusal(admin.request("POST", "/admin/reset", {"device": "mlx5_0"}), 400)
    for target in ("mlx5_commands", "baseline"):
        assert "'port'" in refusal(admin.reset("mlx5_0", target, port=1), 400)
    refusal(admin.reset("mlx5_9", "mlx5_commands"), 404)
    assert not written(fuse_host)


@pytest.mark.parametrize(
    "layout, file", [("6.12", "reset"), ("6.1", "average"), ("2015", "average")]
)
def test_one_mlx5_command_then_all(fuse_host, start_admin, layout, file):
    debug, neighbour = mlx5(fuse_host, layout), mlx5(fuse_host, layout)
    admin = start_admin(fuse_host, "--scrape.min-interval=1h")
    count = {"command": "CREATE_QP", "device": "mlx5_0"}
    assert admin.exporter.scrape().value("rdma_mlx5_commands_total", **count) == 640

    listed = ok(admin.reset("mlx5_0", "mlx5_commands", command="CREATE_QP", dry_run=True))
    assert not written(fuse_host) and not admin.exporter.scrape().has(STAMP)
    reply = ok(admin.reset("mlx5_0", "mlx5_commands", command="CREATE_QP"))
    assert written(fuse_host) == [debug.path(f"commands/CREATE_QP/{file}")]
    assert [step["to"] for step in listed["writes"]] == [
        f"{fuse_host.sysfs}/{written(fuse_host)[0]}"
    ]
    failures = {"CREATE_QP/failed": 3} if file == "reset" else {}
    assert reply["before"] == {"CREATE_QP/n": 640, **failures}
    assert reply["cleared"] and reply["after"] == dict.fromkeys(reply["before"], 0)
    scrape = admin.exporter.scrape()
    assert scrape.value("rdma_mlx5_commands_total", **count) == 0
    assert scrape.one(STAMP).labels == {"device": "mlx5_0", "target": "mlx5_commands"}

    assert debug.commands["ACCESS_REG"].completed()
    assert ok(admin.reset("mlx5_0", "mlx5_commands"))["cleared"]
    assert not any(command.completed() for command in debug.commands.values())
    assert neighbour.commands["CREATE_QP"].completed() == 640


def test_command_names_are_looked_up(fuse_host, start_admin):
    mlx5(fuse_host)
    admin = start_admin(fuse_host)
    for name in ("NO_SUCH", "slots_inuse", "../cmd", "CREATE_QP/", ".", ""):
        refusal(admin.reset("mlx5_0", "mlx5_commands", command=name), 404)
    assert not written(fuse_host)


def test_a_kernel_that_refuses(fuse_host, start_admin):
    debug = mlx5(fuse_host)
    admin = start_admin(fuse_host)
    with fuse_host.fail(debug.path("commands/NOP"), errno.EIO, on="write"):
        assert "4 earlier writes took effect" in refusal(
            admin.reset("mlx5_0", "mlx5_commands"), 502
        )
    for code, fix in [(errno.EROFS, "sandbox"), (errno.EACCES, "CAP_DAC_OVERRIDE")]:
        with fuse_host.fail("*/reset", code, on="open"):
            assert fix in refusal(admin.reset("mlx5_0", "mlx5_commands"), 502)
    with lock_down(fuse_host):
        for dry_run in (True, False):
            reply = admin.reset("mlx5_0", "mlx5_commands", dry_run=dry_run)
            assert "lockdown" in refusal(reply, 502)
    forbid(fuse_host)
    assert "not permitted" in refusal(admin.reset("mlx5_0", "mlx5_commands"), 422)


@pytest.mark.parametrize("old", [False, True])
def test_mlx4_diag_and_a_reset_that_is_ignored(fuse_host, start_admin, old):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"), old)
    diag.set("rq_num_oos", 2**32 - 5)
    admin = start_admin(fuse_host)
    assert admin.exporter.scrape().value("rdma_device_hw_rq_num_oos_total") == 2**32 - 5

    diag.resets.ignored = True
    reply = ok(admin.reset("mlx4_0", "mlx4_diag"))
    assert (reply["cleared"], reply["ignored"]) == (False, ["rq_num_oos", "sq_num_wrfe"])
    assert "ignored" in reply["warning"] and admin.audit(1, result="ignored")
    assert not admin.exporter.scrape().has(STAMP)

    diag.resets.ignored = False
    reply = ok(admin.reset("mlx4_0", "mlx4_diag"))
    assert (reply["before"]["rq_num_oos"], reply["cleared"]) == (2**32 - 5, True)
    assert reply["after"] == dict.fromkeys(diag.counters, 0)
    assert admin.exporter.scrape().value("rdma_device_hw_rq_num_oos_total") == 0
    assert set(written(fuse_host)) == {diag.path("clear_diag")}
    assert not fuse_host.reads("*/clear_diag")


def test_a_reset_leaves_the_source_of_traffic_as_it_was(fuse_host, start_admin):
    adapter = mlx5(fuse_host).adapter
    adapter.set("ports/1/counters/port_xmit_data", 10)
    adapter.set("ports/1/hw_counters/tx_bytes", 10**12)  # a rival, as bnxt_re has
    admin = start_admin(fuse_host)
    assert admin.exporter.scrape().value(SENT) == 40
    with fuse_host.fail(adapter.path("ports/1/counters"), errno.EINVAL):
        ok(admin.reset("mlx5_0", "mlx5_commands"))
        assert not admin.exporter.scrape().has(SENT)
    wait_until(lambda: admin.exporter.scrape().has(SENT))
    assert admin.exporter.scrape().value(SENT) == 40


@pytest.mark.parametrize(
    "kind, target, lookup, on",
    [
        ("mlx4-ext", "mlx4_diag", "ports/*/counters_ext", "list"),
        ("mlx5-switchdev", "mlx5_commands", "ports/3/gid_attrs/ndevs/0", "read"),
    ],
)
def test_a_reset_chooses_no_file_anew(fuse_host, start_admin, kind, target, lookup, on):
    adapter = fuse_host.add(kind)
    if kind == "mlx4-ext":
        Mlx4Diag(adapter)
    else:  # with a known uplink
        Mlx5Debug(adapter)
        adapter.set(lookup, adapter.port(3).netdev)
    admin = start_admin(fuse_host)
    before = admin.exporter.scrape().by("port", SENT)
    with fuse_host.fail(adapter.path(lookup), errno.EIO, on):
        ok(admin.reset(adapter.name, target))
        assert before and admin.exporter.scrape().by("port", SENT) == before


def test_a_reset_ends_the_back_off_from_counters(fuse_host, start_admin):
    adapter = Mlx4Diag(fuse_host.add("mlx4-diag")).adapter
    admin = start_admin(fuse_host, "--collector.mlx4_diag.min-interval=0s")
    with fuse_host.fail(adapter.path("*counters/*"), errno.EIO):
        for _ in range(8):
            admin.exporter.scrape()
    ok(admin.reset("mlx4_0", "mlx4_diag"))
    scrape = admin.exporter.scrape()
    assert scrape.has(SENT) and scrape.value("rdma_device_hw_sq_num_wrfe_total") == 0


def test_a_refused_reset_lets_no_made_up_zero_through(fuse_host, start_admin):
    adapter = Mlx4Diag(fuse_host.add("mlx4-diag", ports=1)).adapter
    admin = start_admin(fuse_host)
    assert admin.exporter.scrape().value(SENT) > 0
    with fuse_host.fail(adapter.path("diag_counters/clear_diag"), errno.EIO, on="write"):
        refusal(admin.reset("mlx4_0", "mlx4_diag"), 502)
    adapter.set("ports/1/counters/port_xmit_data", 0)
    assert not admin.exporter.scrape().has(SENT)


def test_a_stuck_reset_holds_up_only_its_device(fault, fuse_host, start_admin):
    Mlx4Diag(fuse_host.add("mlx4-diag"))
    admin = start_admin(fuse_host)
    with ThreadPoolExecutor(1) as pool, fuse_host.hang("*/clear_diag", on="write") as stuck:
        pool.submit(admin.reset, "mlx4_0", "mlx4_diag")
        assert stuck.reached.wait(60)
        refusal(admin.reset("mlx4_0", "mlx4_diag"), 409)
        ok(admin.arm())
        assert admin.exporter.stop() == 0 and not fault["enable"]


def test_a_baseline_changes_only_that_devices_counters_and_only_on_request(fuse_host, start_admin):
    adapter, other = Hfi1Debug(fuse_host.add("hfi1")).adapter, fuse_host.add("mlx5")
    admin = start_admin(fuse_host)
    admin.exporter.scrape()
    fuse_host.advance(5)
    ok(admin.reset("hfi1_0", "baseline", dry_run=True))
    assert not admin.exporter.scrape("since=baseline").has(SENT)

    start = adapter.port().transmitted()
    reply = ok(admin.reset("hfi1_0", "baseline"))
    assert reply["before"][f'{SENT}{{device="hfi1_0",port="1"}}'] == start
    assert set(reply["after"].values()) == {0}
    since = admin.exporter.scrape("since=baseline")
    counters = [one for one in since.select(device="hfi1_0") if one.type == "counter"]
    assert len(counters) > 100 and {one.value for one in counters} == {0}
    assert since.value("rdma_port_up", device="hfi1_0") == 1

    fuse_host.advance(2)
    adapter.rename("opap59s0")
    totals = {one.name: one.port().transmitted() for one in (adapter, other)}
    assert admin.exporter.scrape().by("device", SENT) == totals
    grown = {"opap59s0": totals["opap59s0"] - start}
    assert admin.exporter.scrape("since=baseline").by("device", SENT) == grown
    assert admin.exporter.get("/metrics?since=boot").status == 400
    assert not written(fuse_host)


def test_a_counter_seen_below_its_baseline_loses_it(host, start_admin):
    adapter = host.add("mlx5")
    adapter.set("ports/1/counters/symbol_error", 50)
    adapter.set("ports/1/counters/port_rcv_errors", 7)
    admin = start_admin(host)
    ok(admin.reset("mlx5_0", "baseline"))
    adapter.set("ports/1/counters/symbol_error", 2)
    admin.exporter.scrape()
    adapter.set("ports/1/counters/symbol_error", 60)
    since = admin.exporter.scrape("since=baseline")
    assert not since.has(SYMBOLS) and since.value("rdma_port_receive_errors_total") == 0


def test_what_could_not_be_read_for_the_baseline_is_left_out(fuse_host, start_admin):
    debug = Hfi1Debug(fuse_host.add("hfi1"))
    fuse_host.advance(5)
    admin = start_admin(fuse_host, "--collector.hfi1_counters.min-interval=0s")
    debug.adapter.port().set_link("down")
    with fuse_host.fail("*/link_downed", errno.EIO), fuse_host.fail("*/opcode_stats", errno.EIO):
        ok(admin.reset("hfi1_0", "baseline"))
    debug.adapter.port().set_link("active")
    missed = [
        "rdma_port_link_downed_total",
        "rdma_device_hw_dc_tot_crc_total",
        "rdma_hfi1_opcode_packets_total",
    ]
    wait_until(lambda: admin.exporter.scrape().has(missed[2], direction="receive"))
    assert admin.exporter.scrape().names >= set(missed)
    since = admin.exporter.scrape("since=baseline")
    assert since.has(SENT) and not since.has(missed[2], direction="receive")
    assert not since.names & {*missed[:2], "rdma_hfi1_driver_kern_intr_total"}
    assert not since.has("hca_exporter_read_errors_total")


def test_a_counter_that_the_driver_lists_once_it_counts_starts_from_zero(fuse_host, start_admin):
    debug = mlx5(fuse_host)
    admin = start_admin(fuse_host)
    ok(admin.reset("mlx5_0", "baseline"))
    debug.commands["NOP"].run(3, 1000)
    ok(admin.reset("mlx5_0", "mlx5_commands", command="2RST_QP"))  # which also looks for new ones
    since = admin.exporter.scrape("since=baseline")
    assert since.value("rdma_mlx5_commands_total", command="NOP") == 3


@pytest.mark.parametrize(
    "kind, debug", [("hns", HnsDebug), ("hfi1", Hfi1Debug), ("mlx5", Mlx5Debug)]
)
def test_a_debug_directory_with_no_rdma_device_takes_a_baseline(host, start_admin, kind, debug):
    adapter = host.add(kind)
    name = os.path.basename(debug(adapter).path())
    host.delete(f"class/infiniband/{adapter.name}")
    admin = start_admin(host)
    assert admin.exporter.scrape().has(device=name)
    assert "baseline" in admin.devices("/admin/reset")[name]["targets"]
    ok(admin.reset(name, "baseline"))


def test_what_a_reset_has_cleared_counts_from_that_reset(fuse_host, start_admin):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"))
    diag.set("rq_num_oos", 5)
    admin = start_admin(fuse_host, "--collector.mlx4_diag.min-interval=0s")
    ok(admin.reset("mlx4_0", "baseline"))
    ok(admin.reset("mlx4_0", "mlx4_diag"))
    diag.set("rq_num_oos", 8)
    assert admin.exporter.scrape("since=baseline").value("rdma_device_hw_rq_num_oos_total") == 8


def test_a_baseline_covers_counters_that_have_only_just_appeared(host, start_admin):
    adapter = host.add("mlx5")
    debug = Mlx5Debug(adapter, commands=["CREATE_QP", "NOP"])
    admin = start_admin(host)
    for _ in range(2):
        admin.exporter.scrape()
    host.set(debug.path("commands/NOP/n"), 3)
    adapter.set("ports/1/hw_counters/novelty", 5)
    ok(admin.reset("mlx5_0", "baseline"))
    since = admin.exporter.scrape("since=baseline")
    assert since.value("rdma_mlx5_commands_total", command="NOP") == 0
    assert since.value("rdma_port_hw_novelty_total") == 0


def test_no_baseline_is_taken_of_a_device_that_hangs(fuse_host, start_admin):
    fuse_host.add("mlx5")
    admin = start_admin(fuse_host, "--scrape.timeout=500ms")
    with fuse_host.hang("*/counters/*"):
        assert "did not answer" in refusal(admin.reset("mlx5_0", "baseline"), 502)


def test_a_baseline_lets_no_made_up_zero_through(host, start_admin):
    adapter = host.add("hns")
    adapter.set("ports/1/hw_counters/rx_err_pkt", 50)
    admin = start_admin(host, "--collector.counters.min-interval=1h")
    assert admin.exporter.scrape().value("rdma_port_hw_rx_err_pkt_total") == 50
    adapter.set("ports/1/hw_counters/rx_err_pkt", 0)
    ok(admin.reset("hns_0", "baseline"))
    assert not admin.exporter.scrape().has("rdma_port_hw_rx_err_pkt_total")
