"""Trees recorded by others, and Debian's node_exporter as a second opinion."""

import shutil
import tarfile

import pytest

from harness import Scrape, fetch, free_port, require_tool, run
from harness.server import Server

# node_exporter's names, without `node_infiniband_`, and ours, without `rdma_port_`.
SAME_MEANING = {
    "port_data_received_bytes_total": "receive_bytes_total",
    "port_data_transmitted_bytes_total": "transmit_bytes_total",
    "port_packets_received_total": "receive_packets_total",
    "port_packets_transmitted_total": "transmit_packets_total",
    "unicast_packets_received_total": "unicast_receive_packets_total",
    "unicast_packets_transmitted_total": "unicast_transmit_packets_total",
    "multicast_packets_received_total": "multicast_receive_packets_total",
    "multicast_packets_transmitted_total": "multicast_transmit_packets_total",
    "link_downed_total": "link_downed_total",
    "link_error_recovery_total": "link_error_recoveries_total",
    "symbol_error_total": "symbol_errors_total",
    "vl15_dropped_total": "vl15_dropped_total",
    "port_errors_received_total": "receive_errors_total",
    "port_receive_remote_physical_errors_total": "receive_remote_physical_errors_total",
    "port_receive_switch_relay_errors_total": "receive_switch_relay_errors_total",
    "port_constraint_errors_received_total": "receive_constraint_errors_total",
    "port_constraint_errors_transmitted_total": "transmit_constraint_errors_total",
    "port_discards_received_total": "receive_discards_total",
    "port_discards_transmitted_total": "transmit_discards_total",
    "local_link_integrity_errors_total": "local_link_integrity_errors_total",
    "excessive_buffer_overrun_errors_total": "excessive_buffer_overrun_errors_total",
    "port_transmit_wait_total": "transmit_wait_ticks_total",
    "state_id": "state",
    "physical_state_id": "physical_state",
    "rate_bytes_per_second": "rate_bytes_per_second",
}


@pytest.fixture
def recorded(captures, tmp_path):
    """Gives a capture's sysfs, unpacking it if need be."""

    def sysfs(name):
        archive = captures / name / "sys.tar.gz"
        if not archive.exists():
            return captures / name / "sys"
        with tarfile.open(archive) as packed:
            packed.extractall(tmp_path / name)
        return tmp_path / name / "sys"

    return sysfs


@pytest.fixture
def node_exporter(tmp_path):
    def scrape(sysfs):
        port = free_port()
        command = [
            require_tool("prometheus-node-exporter"),
            "--collector.disable-defaults",
            "--collector.infiniband",
            "--web.disable-exporter-metrics",
            f"--path.sysfs={sysfs}",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        with Server(command, port, tmp_path / "node_exporter.log") as server:
            return Scrape(fetch(f"{server.url}/metrics").text)

    return scrape


def compare(ours, theirs):
    """Returns how many values both export, and those that differ. Theirs are doubles."""
    compared, differing = 0, {}
    for their_name, our_name in SAME_MEANING.items():
        for their in theirs.select(f"node_infiniband_{their_name}"):
            for our in ours.select(f"rdma_port_{our_name}", **their.labels):
                compared += 1
                if float(our.value) != their.value:
                    key = (their.labels["device"], int(their.labels["port"]), our_name)
                    differing[key] = (our.value, their.value)
    return compared, differing


def test_every_capture_scrapes_cleanly(captures, recorded, scrape_once):
    names = sorted(path.name for path in captures.iterdir())
    assert names
    for name in names:
        sysfs = recorded(name)
        scrape = scrape_once(sysfs)
        ports = {(p.parents[1].name, p.name) for p in sysfs.glob("class/infiniband/*/ports/*")}
        found = {(s.labels["device"], s.labels["port"]) for s in scrape.select("rdma_port_up")}
        assert found == ports and ports, name
        assert scrape.select("hca_exporter_read_errors_total") == [], name
        assert {s.value for s in scrape.select("hca_exporter_collector_success")} == {1}, name
        verdict = run(require_tool("promtool"), "check", "metrics", input=scrape.text)
        assert verdict.returncode == 0, verdict.stderr


@pytest.mark.parametrize("name, at_least", [("gpud-h100-mlx5", 150), ("hwloc-mlx4", 15)])
def test_our_values_equal_node_exporters(recorded, scrape_once, node_exporter, name, at_least):
    sysfs = recorded(name)
    dangling = sysfs / "class/infiniband/scif0"
    ours = scrape_once(sysfs)
    if dangling.is_symlink():
        dangling.unlink()  # node_exporter gives up on the whole tree at it. This is our own copy.
    compared, differing = compare(ours, node_exporter(sysfs))
    assert compared >= at_least and differing == {}


def test_our_values_equal_node_exporters_on_the_simulated_host(host, scrape_once, node_exporter):
    for kind in ("mlx5", "mlx4", "qib"):
        adapter = host.add(kind)
        for value, name in enumerate(adapter.model.counters, 1):
            adapter.set(f"ports/1/counters/{name}", value % 15)
    compared, differing = compare(scrape_once(host), node_exporter(host.sysfs))
    assert compared >= 80 and differing == {}


def test_hfi1_bytes_are_twice_node_exporters(recorded, scrape_once, node_exporter, tmp_path):
    """hfi1 puts 8-byte flits in the files that node_exporter takes for 4-byte words."""
    sysfs = shutil.copytree(recorded("procfs-hfi1-mlx4-mlx5"), tmp_path / "copy")
    hfi1 = sysfs / "class/infiniband/hfi1_0"
    hfi1.chmod(0o755)
    (hfi1 / "hca_type").write_text("\n")  # node_exporter demands it, and hfi1 has none.
    compared, differing = compare(scrape_once(sysfs), node_exporter(sysfs))
    assert compared >= 60
    assert set(differing) == {
        ("hfi1_0", 1, f"{way}_bytes_total") for way in ("receive", "transmit")
    }
    assert all(ours == 2 * theirs for ours, theirs in differing.values())


def test_counters_ext_wins_where_node_exporter_shows_both(recorded, scrape_once, node_exporter):
    """It has separate `legacy` names for counters_ext/. We have one name, fed by the wider file."""
    sysfs = recorded("node-exporter-mlx4-i40iw")
    ours, theirs = scrape_once(sysfs), node_exporter(sysfs)
    compared, differing = compare(ours, theirs)
    assert compared >= 25
    for (device, port, name), (value, _) in differing.items():
        their_name = next(key for key, same in SAME_MEANING.items() if same == name)
        legacy = f"node_infiniband_legacy_{their_name.removeprefix('port_')}"
        assert value == theirs.value(legacy, device=device, port=port)
    assert not ours.has("rdma_port_receive_bytes_total", device="i40iw0")


@pytest.mark.parametrize("name", ["rxe-6.1", "rxe-6.12"])
def test_soft_roce_shows_where_node_exporter_has_nothing(
    recorded, scrape_once, node_exporter, name
):
    sysfs = recorded(name)
    sent = int((sysfs / "class/infiniband/rxe0/ports/1/hw_counters/sent_pkts").read_text())
    assert scrape_once(sysfs).value("rdma_port_transmit_packets_total") == sent > 0
    assert not node_exporter(sysfs).has(device="rxe0")
