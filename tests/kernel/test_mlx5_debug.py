"""mlx5's collectors and reset, against the driver's own code. The values are modules/mlx5's."""

import pytest

from kernel.daemon import MAY_READ_DEBUGFS, admin_exporter, exporter
from kernel.standins import load, loaded, quiet_log
from simulator.debugfs.mlx5_commands import COMMANDS

RUN = "/sys/bus/platform/devices/0000:5e:00.0/run"
PARAMETERS = "/sys/module/standin_mlx5/parameters"
OBJECTS = "--collector.mlx5_objects --collector.mlx5_objects.min-interval=0s"
CREATE_QP, ACCESS_REG = 0x500, 0x805


@pytest.fixture(autouse=True)
def mlx5(guest):
    with loaded(guest, "mlx5"), quiet_log(guest):
        yield


def queries(guest):
    return int(guest.read(f"{PARAMETERS}/queries"))


def test_commands_and_resources_cost_no_firmware_command(guest):
    guest.write(RUN, "-1 1 1000 0")
    guest.write(RUN, f"{CREATE_QP} 3 5000 2")
    with exporter(guest, wrapper=MAY_READ_DEBUGFS) as daemon:
        scrape = daemon.scrape()
    assert queries(guest) == 0
    assert not scrape.has("hca_exporter_read_errors_total")
    commands = guest.run("cd /sys/kernel/debug/mlx5/*/commands; ls -d */").replace("/", "").split()
    counts = scrape.by("command", "rdma_mlx5_commands_total", device="mlx5_0")
    assert counts == dict.fromkeys(commands, 1) | {"CREATE_QP": 4}
    if guest.kernel == "6.12":
        assert set(COMMANDS) == set(commands), "the simulator's list differs"
    assert scrape.value("rdma_mlx5_command_failures_total", command="CREATE_QP") == 2
    assert scrape.value("rdma_mlx5_command_average_seconds", command="CREATE_QP") == 4e-6
    assert scrape.value("rdma_mlx5_command_slots_in_use") == 3
    assert scrape.by("type", "rdma_mlx5_objects") == {"qp": 16, "cq": 2, "eq": 2}
    assert scrape.value("rdma_mlx5_firmware_pages") == 5000
    pages = scrape.by("function", "rdma_mlx5_firmware_function_pages")
    assert pages.items() >= {"vf": 11, "sf": 12, "host_pf": 13}.items()
    failures = scrape.by("operation", "rdma_mlx5_firmware_page_failures_total")
    assert failures == {"allocate": 1, "give": 2, "reclaim": 3}


def test_objects_cost_one_command_a_field(guest):
    with exporter(guest, OBJECTS, MAY_READ_DEBUGFS) as daemon:
        before = queries(guest)
        scrape = daemon.scrape()
    assert queries(guest) - before == 16 * 9 + 2 * 3 + 2 * 3
    assert scrape.value("hca_exporter_collector_success", collector="mlx5_objects") == 1
    qps = [scrape.one("rdma_mlx5_qp_info", qpn=hex(0x100 + i)).labels for i in range(16)]
    states = "RST INIT RTR RTS SQER SQD ERR SQ_DRAINING unknown SUSPENDED" + " unknown" * 6
    assert [qp["state"] for qp in qps] == states.split()
    assert [qp["transport"] for qp in qps[:9]] == "RC UC UD XRC MLX unknown unknown QP0 QP1".split()
    assert (qps[0]["pid"], qps[2]["pid"], qps[2]["remote_qpn"]) == ("", "4711", "0x22")
    mtus = scrape.by("qpn", "rdma_mlx5_qp_mtu_bytes")
    assert mtus == {hex(0x100 + i): 128 << i % 7 for i in range(16) if 1 <= i % 7 <= 5}
    sends = scrape.by("qpn", "rdma_mlx5_qp_send_queue_entries")
    assert (sends["0x102"], sends["0x103"]) == (256, 0)
    assert scrape.value("rdma_mlx5_qp_receive_queue_entries", qpn="0x102") == 512
    assert scrape.by("cqn", "rdma_mlx5_cq_entries") == {"0x400": 1024, "0x401": 1024}
    assert scrape.by("cqn", "rdma_mlx5_cq_log_page_size") == {"0x400": 0, "0x401": 1}
    assert scrape.by("eqn", "rdma_mlx5_eq_interrupt_vector") == {"0x4": 0, "0x5": 1}
    assert scrape.value("rdma_mlx5_eq_page_size_bytes", eqn="0x4") == 4096


@pytest.mark.parametrize("parameters", ["", "qps=0"])
def test_failing_firmware_is_a_failure_and_is_left_alone(guest, parameters):
    guest.run("rmmod standin_mlx5")
    load(guest, "mlx5", f"broken=Y {parameters}")
    with exporter(guest, OBJECTS, MAY_READ_DEBUGFS) as daemon:
        scrape = daemon.scrape()
    assert scrape.value("hca_exporter_collector_success", collector="mlx5_objects") == 0
    assert not scrape.names & {"rdma_mlx5_qp_mtu_bytes", "rdma_mlx5_cq_log_page_size"}
    assert queries(guest) == 3
    # The driver logs a failed query of a CQ or an EQ, but not of a QP.
    assert len(guest.kernel_log()) == (3 if parameters else 0)


def test_one_command_is_reset_and_then_all(guest):
    def values(name):
        return daemon.scrape().by("command", f"rdma_mlx5_{name}_total")

    for opcode in (CREATE_QP, ACCESS_REG):
        guest.write(RUN, f"{opcode} 5 1000 2")
    reset = {"device": "mlx5_0", "target": "mlx5_commands"}
    with admin_exporter(guest) as daemon:
        daemon.admin("POST", "reset", **reset, dry_run=True)
        assert values("commands") == {"CREATE_QP": 5, "ACCESS_REG": 5}
        assert daemon.admin("POST", "reset", **reset, command="CREATE_QP")["cleared"]
        assert {name for name, count in values("commands").items() if count} == {"ACCESS_REG"}
        assert daemon.admin("POST", "reset", **reset)["cleared"]
        assert not any(values("commands").values())
        # 6.1 has no `reset` file, and a write to `average` leaves the failures.
        assert sum(values("command_failures").values()) == (4 if guest.kernel == "6.1" else 0)
