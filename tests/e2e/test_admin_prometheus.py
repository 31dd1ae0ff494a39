"""What a real Prometheus makes of faults and resets."""

from harness.admin import ok
from simulator.debugfs import Mlx5Debug


def test_a_first_fault_shows_and_a_reset_makes_no_spike(
    fault, fuse_host, start_admin, start_prometheus
):
    debug = Mlx5Debug(fuse_host.add("mlx5"), commands=["CREATE_QP"])
    debug.commands["CREATE_QP"].run(10**9, 1000, per_second=10)
    # A scrape through FUSE must fit in the interval, even on a busy machine.
    only = {"params": {"collect[]": ["mlx5_commands"]}}
    admin = start_admin(fuse_host)
    prometheus = start_prometheus([admin.exporter.address], job=only)
    prometheus.wait_for("hca_exporter_fault_drops_total == 0 and on () rdma_mlx5_commands_total")

    ok(admin.arm(times=25))
    fuse_host.advance(1)
    ok(admin.disarm())
    ok(admin.reset("mlx5_0", "baseline"))
    ok(admin.reset("mlx5_0", "mlx5_commands"))
    fuse_host.advance(3)

    prometheus.wait_for("rdma_mlx5_commands_total == 30")
    (drops,) = prometheus.wait_for("increase(hca_exporter_fault_drops_total[5m]) > 0")
    assert 25 <= drops.value <= 60  # increase() extrapolates by about one interval
    (commands,) = prometheus.query("rate(rdma_mlx5_commands_total[5m]) * 300")
    assert 30 <= commands.value <= 120
