"""Every query of every dashboard, against a real Prometheus that scrapes a troubled host."""

import contextlib
import json
import re

import pytest

from harness import fetch, free_port, wait_until
from harness.cable_replies import add_health, add_module, add_peer
from harness.recording import Recording
from harness.replies import Holder, add_statistics, add_verbs
from rules.shipped import DASHBOARDS, hurried_rules, targets
from simulator import modules
from simulator.debugfs import Hfi1Debug, Hfi1Fault, HnsDebug, Mlx5Debug
from simulator.topology import root_port

TOKEN = "a-token-for-the-dashboards"
BUILT_IN = {"__rate_interval": "5s", "__range": "10m"}
STATISTICS = """rx_prio3_pause rx_prio3_pause_duration tx_pause_storm_warning_events rx_discards_phy
    rx_crc_errors_phy rx_corrected_bits_phy rx_pcs_symbol_err_phy outbound_pci_stalled_rd_events"""
LIVE_ONLY = "ethernet|device_resource|device_health|workload|port_fec|port_peer|transceiver"
# The replaying exporter adds only the series that the simulated host cannot give.
KEEP = {
    "source_labels": ["job", "__name__"],
    "regex": f"hca-exporter;.*|replayed;rdma_({LIVE_ONLY}).*",
    "action": "keep",
}


@pytest.fixture
def admin(tmp_path):
    """The flags that turn the admin API on, and a function that posts to it."""
    token = tmp_path / "token"
    token.touch(0o600)
    token.write_text(TOKEN)
    address = f"127.0.0.1:{free_port()}"

    def post(route, **body):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        reply = fetch(f"http://{address}/admin/{route}", "POST", headers, json.dumps(body))
        assert reply.status == 200, reply.text

    flags = [f"--admin.token-file={token}", f"--admin.listen-address={address}"]
    return [*flags, "--admin.allow=reset,fault"], post


def record_live_host(host, adapters, path):
    """The flag that replays the host with what only a running kernel can answer."""
    flags = [f"--collector.{name}" for name in ("workloads", "transceivers", "neighbors")]
    recording = Recording.of(host, path, *flags)
    for adapter in adapters:
        recording.set_file(
            f"{host.sysfs}/class/net/{adapter.port().netdev}/carrier_down_count", "1"
        )
        statistics = dict.fromkeys(STATISTICS.split(), 7)
        add_statistics(recording, adapter.port().netdev, adapter.bus_address, statistics)
        add_module(recording, adapter.port().netdev, modules.qsfp())
        add_peer(recording, adapter.name, b"leaf-7", 7, 12)
    add_health(recording, [(adapters[0].bus_address, "fw", True, 2, 2)])
    job = Holder(300, "/system.slice/slurmstepd.scope/job_42/step_0")
    add_verbs(recording, {adapter.name: [job] for adapter in adapters})
    return recording.save()


def fill_in(query, variables):
    query = query.replace(":1m]", ":1s]")  # The hurried rules record every second.
    return re.sub(r"\$([a-z_]+)", lambda name: variables[name[1]], query)


def choose_variables(prometheus, dashboard):
    """Runs each variable's query, and picks as Grafana does: All, or else the first value."""
    chosen = dict(BUILT_IN)
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            values = prometheus.api(f"label/{label}/values", **{"match[]": fill_in(series, chosen)})
            assert values, f"{dashboard['title']}: no values for {variable['name']}"
            chosen[variable["name"]] = variable.get("allValue", values[0])
    return chosen


def queries(dashboard):
    """Each query's name, text, and the labels that it is shown with."""
    for panel, target in targets(dashboard):
        columns = re.match(r"max by \(([^)]*)\)", target["expr"])
        shown = re.findall(r"\w+", columns[1]) if panel["type"] == "table" else []
        shown += re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))
        yield f"{panel['title']} {target['refId']}", target["expr"], set(shown)
    for note in dashboard["annotations"]["list"]:
        yield note["name"], note["expr"], set(re.findall(r"{{(\w+)}}", note["titleFormat"]))


def without_data(prometheus, waiting):
    """Drops from `waiting` the queries that now return their labels."""
    for name, (query, labels) in list(waiting.items()):
        samples = prometheus.query(query.replace(" or vector(0)", ""))
        if samples and labels <= {label for sample in samples for label in sample.labels}:
            del waiting[name]
    return waiting


def test_every_query_returns_data_with_its_labels(
    host, start_exporter, start_prometheus, admin, tmp_path
):
    switch = root_port(host.root).switch(2)
    switch.slots[1].gpu(tmp_path / "proc")
    ailing = host.add("mlx5", under=switch.slots[0])
    roce, cut = host.add("mlx5-roce"), host.add("mlx5")
    replay = record_live_host(host, [ailing, roce, cut], tmp_path / "host.json")
    commands = Mlx5Debug(ailing, commands=["CREATE_QP"])
    Hfi1Fault(Hfi1Debug(host.add("hfi1")))
    HnsDebug(host.add("hns"))
    host.start_traffic()
    flags, post = admin
    exporter = start_exporter(
        host,
        *flags,
        f"--path.procfs={tmp_path}/proc",
        "--collector.hfi1_qps",
        "--collector.hfi1_sdma",
        "--collector.hfi1_counters.min-interval=0s",
    )
    replayed = start_exporter(host, replay)
    node = {"instance": "node1", "cluster": "east"}
    prometheus = start_prometheus(
        {
            exporter.address: node,
            replayed.address: {**node, "job": "replayed"},
            f"127.0.0.1:{free_port()}": {"instance": "switched-off"},
        },
        rule_files=[hurried_rules(tmp_path)],
        job={"metric_relabel_configs": [KEEP]},
    )

    prometheus.wait_for('link:rdma_best:remembered{device="mlx5_0", measure="width"}')
    prometheus.wait_for('port:rdma_health:remembered{device="mlx5_2"}')
    prometheus.wait_for('rdma_port_symbol_errors_total{device="mlx5_0"}')
    prometheus.wait_for("rdma_hfi1_fault_armed")
    prometheus.wait_for("rdma_workload_resources")
    prometheus.wait_for("instance:rdma_settled:present")
    cut.port().set_link("down")
    ailing.set("ports/1/rate", "100 Gb/sec (2X HDR)")
    ailing.set("ports/1/counters/symbol_error", 65535)
    host.set(commands.path("commands/CREATE_QP/failed"), host.rising(5))
    post("fault", device="hfi1_0", opcodes=["RC_SEND_ONLY"], probability=1, duration="5m")
    post("reset", device="hns_0", target="baseline")

    waiting = {}
    for uid, dashboard in DASHBOARDS.items():
        variables = choose_variables(prometheus, dashboard)
        for name, query, labels in queries(dashboard):
            waiting[f"{uid}: {name}"] = (fill_in(query, variables), labels)
    assert len(waiting) > 50
    with contextlib.suppress(TimeoutError):
        wait_until(lambda: not without_data(prometheus, waiting))
    assert waiting == {}
    rules = [rule for group in prometheus.api("rules")["groups"] for rule in group["rules"]]
    assert [rule for rule in rules if rule.get("lastError")] == []


@pytest.mark.parametrize("uid", DASHBOARDS)
def test_links_lead_to_a_dashboard_and_its_variables(uid):
    links = re.findall(r'"/d/([\w-]+)([^"]*)"', json.dumps(DASHBOARDS[uid]))
    assert {target for target, _ in links} == DASHBOARDS.keys() - {uid}
    for target, parameters in links:
        variables = {variable["name"] for variable in DASHBOARDS[target]["templating"]["list"]}
        assert {"datasource", *re.findall(r"var-(\w+)", parameters)} <= variables
