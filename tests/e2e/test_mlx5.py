"""mlx5's debugfs directory. Expected values follow from the driver's formats and units."""

import errno

import pytest

from simulator.debugfs import Mlx5Debug

COMMANDS = "rdma_mlx5_commands_total"
FAILURES = "rdma_mlx5_command_failures_total"
AVERAGE = "rdma_mlx5_command_average_seconds"
ERRORS = "hca_exporter_read_errors_total"
OBJECTS = "--collector.mlx5_objects"


def add_mlx5(host, kind="mlx5", layout="6.12"):
    return Mlx5Debug(host.add(kind), layout, commands=["CREATE_QP", "2RST_QP", "NOP", "MAD_IFC"])


def object_files(accesses):
    return [access.path for access in accesses if "Qs/0x" in access.path or "QPs/0x" in access.path]


@pytest.mark.parametrize("layout", ["6.12", "6.1", "2015"])
def test_only_commands_that_have_run_are_shown(fuse_host, scrape_once, layout):
    debug = add_mlx5(fuse_host, layout=layout)
    debug.commands["CREATE_QP"].run(2**60, 310_000)
    scrape = scrape_once(fuse_host)
    assert scrape.by("command", COMMANDS, device="mlx5_0") == {"CREATE_QP": 2**60, "2RST_QP": 12}
    assert scrape.value(AVERAGE, command="CREATE_QP") == 0.00031
    assert scrape.has(FAILURES) == (layout != "2015")
    assert not any(sample.value for sample in scrape.select(ERRORS))


def test_a_command_that_only_timed_out_has_failures_and_no_mean(fuse_host, scrape_once):
    add_mlx5(fuse_host).commands["NOP"].failed = 2
    scrape = scrape_once(fuse_host)
    assert scrape.value(COMMANDS, command="NOP") == 0
    assert scrape.value(FAILURES, command="NOP") == 2
    assert not scrape.has(AVERAGE, command="NOP")


def test_later_scrapes_make_one_read_of_three_files_for_each_command_in_use(
    fuse_host, start_exporter
):
    debug = add_mlx5(fuse_host)
    exporter = start_exporter(fuse_host)
    exporter.scrape()
    debug.commands["CREATE_QP"].run(700, 1000)
    debug.commands["2RST_QP"].run(0, 0)
    fuse_host.forget()
    assert exporter.scrape().by("command", COMMANDS) == {"CREATE_QP": 700, "2RST_QP": 0}
    read = [access.path.partition("commands/")[2] for access in fuse_host.reads("*/commands/*")]
    assert sorted(read) == [
        *("2RST_QP/failed", "2RST_QP/n"),
        *("CREATE_QP/average", "CREATE_QP/failed", "CREATE_QP/n"),
        "slots_inuse",
    ]
    assert not fuse_host.listings(debug.path("commands"))


def test_a_refusing_file_costs_its_series_is_backed_off_from_and_returns(fuse_host, start_exporter):
    debug = add_mlx5(fuse_host)
    exporter = start_exporter(fuse_host)
    with fuse_host.fail(debug.path("commands/CREATE_QP/n"), errno.EIO) as refusal:
        for _ in range(20):
            assert exporter.scrape().by("command", COMMANDS) == {"2RST_QP": 12}
    assert refusal.hits <= 5
    assert any(exporter.scrape().has(COMMANDS, command="CREATE_QP") for _ in range(16))


def test_one_forbidden_file_hides_no_other_command(fuse_host, scrape_once):
    fuse_host.fail(add_mlx5(fuse_host).path("commands/2RST_QP/n"), errno.EACCES, "open")
    assert scrape_once(fuse_host).by("command", COMMANDS).keys() == {"CREATE_QP"}


def test_resources(host, scrape_once):
    debug = add_mlx5(host)
    host.set(debug.path("pages/fw_pages_give_dropped"), 7)
    host.set(debug.path("delay_drop/num_timeout_events"), -2)
    scrape = scrape_once(host)
    assert scrape.by("type", "rdma_mlx5_objects") == {"qp": 3, "cq": 2, "eq": 1}
    assert scrape.value("rdma_mlx5_firmware_pages") == 52000
    assert scrape.value("rdma_mlx5_firmware_function_pages", function="vf") == 4000
    assert scrape.value("rdma_mlx5_firmware_page_failures_total", operation="give") == 7
    assert scrape.by("order", "rdma_mlx5_mr_cache_idle_keys") == {"2": 200, "3": 300}
    assert scrape.by("order", "rdma_mlx5_mr_cache_keys") == {"2": 220, "3": 320}
    assert scrape.by("order", "rdma_mlx5_mr_cache_misses_total") == {"2": 2, "3": 3}
    assert scrape.value("rdma_mlx5_delay_drop_timeouts_total") == 2**32 - 2
    assert scrape.value("rdma_mlx5_delay_drop_timeout_seconds") == 0.1
    assert scrape.value("rdma_mlx5_bond_active") == 0
    assert not scrape.has("rdma_mlx5_bond_info")


def test_the_vendor_drivers_mr_cache_is_in_sysfs(host, scrape_once):
    debug = add_mlx5(host)
    host.delete(debug.path("mr_cache"))
    debug.adapter.set("mr_cache/4/miss", 9)
    assert scrape_once(host).by("order", "rdma_mlx5_mr_cache_misses_total") == {"4": 9}


def test_the_mr_cache_in_sysfs_needs_no_debugfs(host, scrape_once):
    host.add("mlx5").set("mr_cache/4/miss", 9)
    scrape = scrape_once(host)
    assert scrape.by("order", "rdma_mlx5_mr_cache_misses_total") == {"4": 9}
    assert scrape.has("hca_exporter_collector_unavailable", collector="mlx5_resources")


def test_each_member_of_a_bond_is_exported_once(host, scrape_once):
    bond = add_mlx5(host, "mlx5-bond").adapter
    scrape = scrape_once(host)
    assert scrape.by("device", "rdma_mlx5_bond_members") == {bond.name: 2, bond.bond_member.name: 2}
    assert scrape.has("rdma_mlx5_bond_info", type="roce", port_selection="queue_affinity")


def test_10000_qps_cost_one_listing_and_no_firmware_command(fuse_host, start_exporter):
    debug = add_mlx5(fuse_host)
    exporter = start_exporter(fuse_host)
    exporter.scrape()

    def cost_of_a_scrape(qps):
        fuse_host.forget()
        assert exporter.scrape().value("rdma_mlx5_objects", type="qp") == qps
        assert fuse_host.firmware_commands("kernel/debug") == 0
        return sorted((access.kind, access.path) for access in fuse_host.accesses("kernel/debug"))

    few = cost_of_a_scrape(3)
    for number in range(0x1000, 0x1000 + 9997):
        debug.add_object("QPs", number)
    assert cost_of_a_scrape(10_000) == few
    assert len(fuse_host.listings(debug.path("QPs"))) == 1
    assert not object_files(fuse_host.accesses())


def test_objects_are_described_with_one_read_of_each_file(fuse_host, scrape_once):
    add_mlx5(fuse_host).add_object("QPs", 0x1A3, transport="C", num_send="0x0", remote_qpn="0x88")
    scrape = scrape_once(fuse_host, OBJECTS)
    assert scrape.one("rdma_mlx5_qp_info", qpn="0x1a3").labels == {
        "device": "mlx5_0",
        "qpn": "0x1a3",
        "state": "RTS",
        "transport": "UC",
        "pid": "4711",
        "remote_qpn": "0x88",
    }

    def figures(**number):
        return {s.name.removeprefix("rdma_mlx5_"): s.value for s in scrape.select(**number)}

    assert figures(qpn="0x1a3") == {
        "qp_info": 1,
        "qp_mtu_bytes": 4096,
        "qp_send_queue_entries": 0,
        "qp_receive_queue_entries": 512,
        "qp_receive_entry_bytes": 16,
        "qp_page_size_bytes": 4096,
    }
    assert figures(cqn="0x401") == {"cq_info": 1, "cq_entries": 1024, "cq_log_page_size": 0}
    assert figures(eqn="0x7") == {
        "eq_info": 1,
        "eq_entries": 4096,
        "eq_interrupt_vector": 3,
        "eq_page_size_bytes": 4096,
    }
    read = object_files(fuse_host.reads())
    assert len(read) == len(set(read)) == 4 * 9 + 2 * 3 + 3
    assert fuse_host.firmware_commands("kernel/debug") == len(read)


def test_objects_past_the_limit_are_counted_and_not_opened(fuse_host, scrape_once):
    add_mlx5(fuse_host).add_object("QPs", 0x100)
    scrape = scrape_once(fuse_host, OBJECTS, "--collector.mlx5_objects.max-objects=3")
    assert scrape.by("qpn", "rdma_mlx5_qp_info").keys() == {"0x1", "0x88", "0x89"}
    assert scrape.by("type", "rdma_mlx5_objects_omitted") == {"qp": 1, "cq": 2, "eq": 1}
    assert len(object_files(fuse_host.opens())) == 3 * 9


def test_a_failed_query_and_stack_bytes_are_unknown(host, scrape_once):
    debug = add_mlx5(host)
    for kind, number in (("QPs", 0x1), ("EQs", 0x7)):
        for name in debug.directory.directory(f"{kind}/{number:#x}").children:
            host.set(debug.path(f"{kind}/{number:#x}/{name}"), "0x0")
    host.set(debug.path("QPs/0x88/transport"), b'Invalid transport\0\x88\xff"\n\x01')
    scrape = scrape_once(host, OBJECTS)
    assert [sample.name for sample in scrape.select(qpn="0x1")] == ["rdma_mlx5_qp_info"]
    assert [sample.name for sample in scrape.select(eqn="0x7")] == ["rdma_mlx5_eq_info"]
    assert scrape.has("rdma_mlx5_qp_info", qpn="0x1", state="unknown", pid="", remote_qpn="")
    assert scrape.has("rdma_mlx5_qp_info", qpn="0x88", state="RTS", transport="unknown")
    assert scrape.value("hca_exporter_collector_success", collector="mlx5_objects") == 0
    assert scrape.value(ERRORS, collector="mlx5_objects", reason="io") == 2


def test_dead_firmware_gets_three_queries_and_is_then_asked_less_often(fuse_host, start_exporter):
    def success():
        return exporter.scrape().value("hca_exporter_collector_success", collector="mlx5_objects")

    debug = add_mlx5(fuse_host)
    debug.firmware_fails = True
    exporter = start_exporter(fuse_host, OBJECTS, "--collector.mlx5_objects.min-interval=0s")
    assert [success() for _ in range(7)] == [0] * 7
    assert len(object_files(fuse_host.reads())) == 3 * 3  # at reads 1, 2 and 4
    debug.firmware_fails = False
    assert success() == 1


def test_objects_that_vanish_during_the_walk_are_normal(fuse_host, scrape_once):
    debug = add_mlx5(fuse_host)
    doomed = debug.path("QPs/0x88")
    fuse_host.hook(debug.path("QPs/0x1/state"), "read", lambda *_: fuse_host.delete(doomed))
    fuse_host.fail(debug.path("QPs/0x89/mtu"), errno.EIO)
    scrape = scrape_once(fuse_host, OBJECTS)
    assert {sample.labels.get("qpn") for sample in scrape.samples} == {None, "0x1"}
    assert scrape.value("hca_exporter_collector_success", collector="mlx5_objects") == 1
    assert not any(sample.value for sample in scrape.select(ERRORS))
