"""Has promtool run the shipped rules over made-up series."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from harness import require_tool, run
from rules.shipped import RULES

GROUPS = [group["name"] for group in yaml.safe_load(RULES.read_text())["groups"]]
# Each series, with its values in promtool's notation.
Series = dict[str, str]


def promtool(*arguments: str | Path) -> None:
    # Its storage is thrown away, so collecting garbage seldom only saves time.
    result = run(
        require_tool("promtool"), *arguments, timeout=300, env=os.environ | {"GOGC": "800"}
    )
    assert result.returncode == 0, result.stdout + result.stderr


def labels(place: str, **more: str) -> str:
    """The labels of "host", "host/device" or "host/device/port", for a job with any name."""
    pairs = {"job": "fabric", **dict(zip(("instance", "device", "port"), place.split("/"))), **more}
    return "{" + ", ".join(f'{name}="{value}"' for name, value in pairs.items() if value) + "}"


def one(metric: str, place: str, values: str, **more: str) -> Series:
    return {metric + labels(place, **more): values}


def finding(check: str, severity: str, place: str, values: str, **more: str) -> Series:
    return one("rdma_finding", place, values, check=check, severity=severity, **more)


def exporter(host: str, answers: str, up: str = "", **more: str) -> Series:
    """What every scrape has. `answers` is 1 while it answers, and `up` differs if it stops."""
    series = one("up", host, up or answers, **more)
    series |= one("rdma_findings", host, answers, severity="critical", **more)
    series |= one("hca_exporter_build_info", host, answers, version="0.3.0", **more)
    return series | one("rdma_devices", host, answers, **more)


def adapter(place: str, there: str, port_up: str = "", **identity: str) -> Series:
    """An adapter with one port."""
    series = one("rdma_device_info", place, there, **{"board_id": "MT_1", **identity})
    return series | one("rdma_port_up", f"{place}/1", port_up or there)


class Case:
    """Collects what is expected of some series. Times are in minutes."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "case.yml"
        self.series: Series = {}
        self.step_minutes = 1
        self._queries: list[dict[str, Any]] = []
        self._alerts: list[dict[str, Any]] = []

    def gives(self, minute: int, query: str, rows: Mapping[str, float]) -> None:
        samples = [{"labels": key, "value": value} for key, value in rows.items()]
        self._queries.append({"expr": query, "eval_time": f"{minute}m", "exp_samples": samples})

    def fires(self, minute: int, *alerts: str) -> None:
        """Exactly these fire then, once each. An alert is "Name host/device/port", or less."""
        self._count(minute, 'ALERTS{alertstate="firing"}', alerts)

    def has_fired(self, minute: int, *alerts: str) -> None:
        """Exactly these have fired at any time until then."""
        self._count(minute, f'last_over_time(ALERTS{{alertstate="firing"}}[{minute}m])', alerts)

    def says(self, minute: int, name: str, alert: Mapping[str, str], **annotations: str) -> None:
        wanted = [{"exp_labels": {"job": "fabric", **alert}, "exp_annotations": annotations}]
        self._alerts.append({"eval_time": f"{minute}m", "alertname": name, "exp_alerts": wanted})

    def check(self) -> None:
        """Servers run groups in no fixed order, so each gets to run before and after each other."""
        step = f"{self.step_minutes}m"
        inputs = [{"series": name, "values": values} for name, values in self.series.items()]
        test: dict[str, Any] = {"interval": step, "input_series": inputs}
        test |= {"promql_expr_test": self._queries, "alert_rule_test": self._alerts}
        for order in (GROUPS, GROUPS[::-1]):
            setting: dict[str, Any] = {"rule_files": [str(RULES)], "evaluation_interval": step}
            self._file.write_text(
                yaml.safe_dump({**setting, "group_eval_order": order, "tests": [test]})
            )
            promtool("test", "rules", self._file)

    def _count(self, minute: int, selector: str, alerts: Collection[str]) -> None:
        rows = {}
        for alert in alerts:
            name, _, place = alert.partition(" ")
            rows[labels(place, alertname=name, job="")] = 1
        self.gives(minute, f"count by (alertname, instance, device, port) ({selector})", rows)
