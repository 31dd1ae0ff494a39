"""`--metric.profile=minimal` is small, and has all that the alerts and the fleet dashboard need."""

import json
import re

import pytest

from harness import PROJECT
from rules.shipped import DASHBOARDS, RULES, rules_in
from simulator.debugfs import Hfi1Debug, Mlx4Diag, Mlx5Debug

MINIMAL = "--metric.profile=minimal"
COMMANDS = ("rdma_mlx5_commands_total", "rdma_mlx5_command_failures_total")


@pytest.fixture(scope="module")
def needed():
    """The exporter's names in those files."""
    text = json.dumps([rules_in(RULES), DASHBOARDS["rdma-fleet"]]).replace("\\n", " ")
    return set(re.findall(r"(?<![:\w])(?:rdma|hca_exporter|process)_\w+(?![:\w])", text))


def test_it_lists_every_common_name_that_is_needed(needed):
    section = (PROJECT / "docs/metrics.md").read_text().partition("## The minimal profile")[2]
    assert len(needed) > 40
    assert not [name for name in needed if "_hw_" not in name and f"`{name}`" not in section]


def test_it_has_the_drivers_own_counters_that_are_needed(host, scrape_once, needed):
    host.add("mlx5"), host.add("mlx5-switchdev")
    Mlx4Diag(host.add("mlx4-diag", ports=2))
    host.add("efa").set("ports/1/hw_counters/unresponsive_remote_events", 0)
    missing = needed - {*scrape_once(host, MINIMAL).names}
    assert [name for name in missing if "_hw_" in name] == []


def test_needed_series_and_findings_are_those_of_the_default_profile(host, scrape_once, needed):
    adapters = [
        host.add(kind) for kind in ("mlx5",) * 4 + ("mlx5-roce", "mlx4-diag", "efa", "ionic")
    ]
    Hfi1Debug(host.add("hfi1"))
    adapters[0].set("ports/1/rate", "50 Gb/sec (1X HDR)")
    adapters[1].set("ports/1/counters/symbol_error", 65535)
    adapters[2].set("device/current_link_width", 4)
    adapters[3].port().set_link("init")
    host.advance(1)

    def series(*flags):
        samples = scrape_once(host, *flags).samples
        kept = [s for s in samples if s.name in needed and s.name.startswith("rdma_")]
        return {(s.name, tuple(s.labels.items())): s.value for s in kept}

    minimal = series(MINIMAL)
    assert minimal == series()
    assert len([name for name, _ in minimal if name == "rdma_finding"]) >= 4


def test_findings_that_need_the_uptime_are_made(host, scrape_once, tmp_path):
    host.add("mlx5").set("ports/1/counters/link_downed", 200)
    (tmp_path / "uptime").write_text("86400.00 1.00\n")
    scrape = scrape_once(host, MINIMAL, f"--path.procfs={tmp_path}")
    assert scrape.has("rdma_finding", check="link_losses")


def test_a_firmware_command_appears_once_it_has_failed(host, scrape_once):
    debug = Mlx5Debug(host.add("mlx5"))
    host.set(debug.path("commands/CREATE_QP/failed"), 3)
    minimal, default = scrape_once(host, MINIMAL), scrape_once(host)
    failed = {name for name, count in default.by("command", COMMANDS[1]).items() if count > 0}
    assert "CREATE_QP" in failed
    for family in COMMANDS:
        everything = default.by("command", family)
        assert minimal.by("command", family) == {name: everything[name] for name in failed}


def test_eight_adapters_have_at_most_400_series(host, start_exporter):
    for _ in range(8):
        Mlx5Debug(host.add("mlx5"))
    assert 8 * 30 < len(start_exporter(host, MINIMAL).scrape().samples) <= 400


def test_the_rest_is_not_read(fuse_host, start_exporter):
    Mlx5Debug(fuse_host.add("mlx5"))
    assert start_exporter(fuse_host, MINIMAL).scrape().has("rdma_port_ack_timeouts_total")
    for unwanted in (
        "unicast_rcv_packets",
        "rx_read_requests",
        "average",
        "sm_lid",
    ):
        assert not fuse_host.opens(f"*/{unwanted}")
