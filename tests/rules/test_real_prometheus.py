"""What promtool cannot show: the rules on the exporter's own series, and across real restarts."""

from urllib.parse import urlsplit

from harness import Prometheus, fetch, wait_until
from rules import runbook
from rules.shipped import CONFIG, hurried_rules
from simulator.debugfs import Hfi1Debug, Mlx5Debug

PORT = ("RdmaPortDown", "mlx5_0")
CARD = ("RdmaAdapterGone", "mlx5_1")
RETIRE_CARD = '      - {record: "rdma:retired", expr: "1", labels: {instance: a, device: mlx5_1}}\n'


def alerts(prometheus):
    """Those of adapters that this run of Prometheus holds, as opposed to those on disk."""
    found = [alert["labels"] for alert in prometheus.api("alerts")["alerts"]]
    return {(each["alertname"], each["device"]) for each in found if "Rdma" in each["alertname"]}


def test_the_dead_fire_through_restarts_until_they_are_retired(host, start_exporter, tmp_path):
    cut, pulled, uncabled = host.add("mlx5"), host.add("mlx5"), host.add("mlx5")
    uncabled.port().set_link("down")
    Mlx5Debug(cut)
    Hfi1Debug(host.add("hfi1"))
    exporter = start_exporter(host)
    retired = tmp_path / "retired.rules.yml"
    retired.write_text((CONFIG / retired.name).read_text())
    rules = [hurried_rules(tmp_path), retired]
    same_storage = (tmp_path / "prometheus", {exporter.address: {"instance": "a"}}, rules)

    with Prometheus(*same_storage) as prometheus:
        prometheus.wait_for("instance:rdma_settled:present")
        prometheus.wait_for('port:rdma_health:remembered{device="mlx5_0"}')
        prometheus.wait_for('device:rdma_health:remembered{device="mlx5_1"}')
        assert alerts(prometheus) == set()
        cut.port().set_link("down")
        pulled.remove()
        wait_until(lambda: alerts(prometheus) == {PORT, CARD}, "both alerts")
        exporter.stop()
        prometheus.wait_for("max_over_time(up[3s]) == 0")
        assert alerts(prometheus) == {PORT, CARD}

    with Prometheus(*same_storage) as prometheus:
        wait_until(lambda: alerts(prometheus) == {PORT, CARD}, "both alerts, from memory alone")

    retired.write_text(retired.read_text() + RETIRE_CARD)
    with Prometheus(*same_storage) as prometheus:
        prometheus.wait_for('device:rdma_health:remembered{device="mlx5_1"} == 0')
        wait_until(lambda: alerts(prometheus) == {PORT}, "only the port's alert")


def test_each_fault_of_a_host_that_was_never_healthy_raises_one_alert(
    host, start_exporter, start_prometheus, tmp_path
):
    mute, uncounted, narrow, unmanaged, squeezed, *_ = [host.add("mlx5") for _ in range(8)]
    mute.set("ports/1/state", "garbled")
    for file in (host.sysfs / "class/infiniband/mlx5_1/ports/1/counters").iterdir():
        uncounted.set(f"ports/1/counters/{file.name}", "garbled")
    narrow.set("ports/1/rate", "50 Gb/sec (1X HDR)")
    unmanaged.set("ports/1/state", "2: INIT")
    squeezed.set("device/current_link_width", 4)
    targets = [start_exporter(host).address]
    prometheus = start_prometheus(targets, rule_files=[hurried_rules(tmp_path)])
    expected = [
        ("RdmaAdapterUnreadable", "mlx5_0"),
        ("RdmaWarningFinding", "mlx5_1"),
        ("RdmaCriticalFinding", "mlx5_2"),
        ("RdmaPortStuckInInit", "mlx5_3"),
        ("RdmaPcieDowngraded", "mlx5_4"),
    ]

    def firing():
        found = [alert["labels"] for alert in prometheus.api("alerts")["alerts"]]
        return sorted((each["alertname"], each.get("device", "")) for each in found)

    wait_until(lambda: firing() == sorted(expected), str(expected))


def test_an_alert_links_to_its_entry_in_the_runbook_that_prometheus_serves(tmp_path):
    flags = [f"--web.user-assets={runbook.PAGE.parent}"]
    with Prometheus(tmp_path, [], [hurried_rules(tmp_path)], flags=flags) as prometheus:

        def links():
            urls = [
                each["annotations"]["runbook_url"] for each in prometheus.api("alerts")["alerts"]
            ]
            return [urlsplit(url) for url in urls if url.startswith("http")]

        [link] = wait_until(links, "HcaExporterDown")
        page = fetch(prometheus.url + link.path).text
    assert f'<h3 id="{link.fragment}">HcaExporterDown</h3>' in page


def test_node_exporter_names_carry_the_same_values(host, start_exporter, start_prometheus):
    adapter = host.add("mlx5")
    adapter.set("ports/1/counters/port_rcv_data", 25)
    adapter.set("ports/1/counters/symbol_error", 7)
    rules = [CONFIG / "node-infiniband.rules.yml"]
    prometheus = start_prometheus([start_exporter(host).address], rule_files=rules)
    prometheus.wait_for('node_infiniband_port_data_received_bytes_total{port="1"} == 100')
    prometheus.wait_for('node_infiniband_symbol_error_total{device="mlx5_0"} == 7')
    [info] = prometheus.wait_for("node_infiniband_info")
    assert {*info.labels} - {"job", "instance"} == {
        "device",
        "board_id",
        "firmware_version",
        "hca_type",
    }
