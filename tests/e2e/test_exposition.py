"""The whole page, before independent judges: promtool, the OpenMetrics parser and Prometheus."""

import os
from pathlib import Path

import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from harness import require_tool, run
from simulator import MODELS
from simulator.debugfs import Hfi1Debug, Hfi1Fault, HnsDebug, Mlx4Diag, Mlx5Debug

GOLDEN = Path(__file__).with_name("golden_scrape.prom")
OPT_IN = ["--collector.hfi1_qps", "--collector.hfi1_sdma", "--collector.mlx5_objects"]
OPENMETRICS = {"Accept": "application/openmetrics-text; version=1.0.0"}


@pytest.fixture
def debugged_host(host):
    """One adapter of each driver that has debug files, and a full counter."""
    Mlx5Debug(host.add("mlx5")).adapter.set("ports/1/counters/symbol_error", 65535)
    Mlx4Diag(host.add("mlx4-diag", ports=1))
    HnsDebug(host.add("hns"))
    fault = Hfi1Fault(Hfi1Debug(host.add("hfi1")))
    fault.opcodes.add(0x0A)
    for name, value in {"opcode_mode": 1, "times": 1000, "probability": 1, "enable": 1}.items():
        fault[name] = value
    host.advance(1)
    return host


@pytest.fixture
def crowded_exporter(debugged_host, start_exporter):
    parent = debugged_host.add("mlx5-roce")
    for kind in MODELS:
        debugged_host.add(kind, parent=parent)
    odd = debugged_host.add("unknown", 'odd "name", \\ and all')
    odd.set("board_id", b'"\\\n\xff')
    for name in ('say "why"\\', "x_total", "active_x", "x_count", "9lives"):
        odd.set(f"hw_counters/{name}", 1)
    return start_exporter(debugged_host, *OPT_IN)


def test_promtool_accepts_the_classic_format(crowded_exporter):
    text = crowded_exporter.scrape().text
    result = run(require_tool("promtool"), "check", "metrics", input=text)
    # Its only remarks are on style: it takes the ends of three hfi1 names for units of time.
    assert result.stderr.strip().splitlines() == [
        f"rdma_device_hw_{name}_total metric names should not contain abbreviated units"
        for name in ("rx_ctx_egr_s", "rx_tid_flg_ms", "rx_tid_fls_ms")
    ]


def test_the_strict_parser_accepts_openmetrics_with_the_same_samples(crowded_exporter):
    classic = crowded_exporter.scrape()
    families = text_string_to_metric_families(crowded_exporter.scrape(headers=OPENMETRICS).text)
    parsed = [(s.name, s.labels, s.value) for family in families for s in family.samples]
    expected = [(s.name, s.labels, s.value) for s in classic.samples if s.name.startswith("rdma_")]
    assert len(expected) > 2000
    assert [sample for sample in parsed if sample[0].startswith("rdma_")] == expected


def test_every_family_has_help(crowded_exporter):
    scrape = crowded_exporter.scrape()
    assert [family for family in scrape.types if not scrape.help.get(family)] == []


def test_the_scrape_matches_the_golden_file(debugged_host, scrape_once):
    """After a change that you meant, run this with UPDATE_GOLDEN=1 and review the difference."""
    varying = ("process_", "hca_exporter_build_info", "hca_exporter_collector_duration_seconds")
    lines = [
        line
        for line in scrape_once(debugged_host, *OPT_IN).text.splitlines()
        # Of the families that vary from run to run, the TYPE line stays.
        if not line.startswith(("# HELP", *varying))
    ]
    lines.sort(key=lambda line: line.removeprefix("# TYPE "))
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text("\n".join(lines) + "\n")
    assert lines == GOLDEN.read_text().splitlines(), "if that was meant, set UPDATE_GOLDEN=1"


def test_prometheus_finds_the_true_byte_rate(fuse_host, start_exporter, start_prometheus):
    rates = {"mlx5": 3e9, "hfi1": 2e9, "efa": 1e9, "irdma": 5e8}
    for kind, rate in rates.items():
        fuse_host.add(kind, kind).port().set_traffic(rate, 0)
    fuse_host.start_traffic()
    exporter = start_exporter(fuse_host, "--no-collector.hfi1_counters")
    prometheus = start_prometheus([exporter.address], interval="1s")
    # A sample is read a little after its timestamp. Over a longer span that matters less, so wait
    # for the slope to settle; a wrong unit would be off by a factor of 2 or more for good.
    for device, rate in rates.items():
        series = f'rdma_port_transmit_bytes_total{{device="{device}"}}'
        prometheus.wait_for(f"abs(rate({series}[5s]) / {rate} - 1) < 0.02")
    assert {s.value for s in prometheus.query("rate(rdma_port_receive_bytes_total[1m])")} == {0}
    assert len(prometheus.wait_for("rdma_device_info")) == len(rates)
