"""Prints how many samples Prometheus reads to evaluate a rule file once, for docs/fleets.md.

Run it as: PYTHONPATH=tests python3 tests/bench/rule_cost.py [RULE_FILE]
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from harness import Exporter, Prometheus, Sample, require_tool, run
from rules.shipped import RULES, rules_in
from simulator import PlainHost
from simulator.debugfs import Mlx5Debug

HOSTS = 2000
PORTS = 8
TARGET = {"job": "hca-exporter", "instance": "node1"}
SCRAPE_SECONDS, MINUTE, HOUR = 30, 60, 3600
SAVED_SECONDS = 30 * MINUTE
HISTORY_SECONDS = 25 * HOUR

# Each series with its value, and the seconds between its samples.
History = Mapping[str, tuple[float, int]]


def series_of(name: str, labels: Mapping[str, str]) -> str:
    pairs = (f"{label}={json.dumps(value)}" for label, value in sorted(labels.items()))
    return f"{name}{{{','.join(pairs)}}}"


def scraped_history(folder: Path, rule_text: str) -> History:
    """What the rules name of one scrape of a healthy host."""
    with PlainHost(folder / "sys") as host:
        for _ in range(PORTS):
            Mlx5Debug(host.add("mlx5"))
        with Exporter(
            [f"--path.sysfs={host.sysfs}", f"--path.state={folder}/state"], folder / "log"
        ) as exporter:
            scrape = exporter.scrape()
    samples = [*scrape.samples, Sample("up", {}, 1, "")]
    return {
        series_of(each.name, {**each.labels, **TARGET}): (each.value, SCRAPE_SECONDS)
        for each in samples
        if re.search(rf"\b{each.name}\b", rule_text)
    }


def store(history: History, end: int, folder: Path) -> None:
    """Fills the storage of the Prometheus that will run in `folder`."""
    folder.mkdir()
    with (folder / "history").open("w") as text:
        for series, (value, step) in history.items():
            moments = range(end - HISTORY_SECONDS, end + 1, step)
            text.writelines(f"{series} {value} {moment}\n" for moment in moments)
        text.write("# EOF\n")
    command = ["tsdb", "create-blocks-from", "--max-block-duration=54h", "openmetrics"]
    result = run(require_tool("promtool"), *command, text.name, folder / "data", timeout=600)
    assert result.returncode == 0, result.stderr


def recorded_history(scraped: History, rule_text: str, folder: Path) -> History:
    """Runs the rules to see what they record. The "saved" series are written seldom."""
    store(scraped, int(time.time()), folder)
    rules = folder / "rules.yml"
    rules.write_text(re.sub(r"interval: \w+", "interval: 1s", rule_text))
    with Prometheus(folder, [], [rules]) as prometheus:
        prometheus.wait_for("count_over_time(link:rdma_best:remembered[1m]) > 5")
        recorded = prometheus.query('{__name__=~".+:.+"}')
    return {
        series_of(each.name, each.labels): (
            each.value,
            SAVED_SECONDS if each.name.endswith(":saved") else MINUTE,
        )
        for each in recorded
    }


def samples_read(prometheus: Prometheus, expression: str, moment: int) -> int:
    reply = prometheus.api("query", query=expression, time=moment, stats="all")
    return int(reply["stats"]["samples"]["totalQueryableSamples"])


def main() -> None:
    rule_file = Path(sys.argv[1]) if sys.argv[1:] else RULES
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scraped = scraped_history(folder, rule_file.read_text())
        recorded = recorded_history(scraped, rule_file.read_text(), folder / "first")
        end = int(time.time())
        store({**scraped, **recorded}, end, folder / "second")
        with Prometheus(folder / "second", []) as prometheus:
            costs = [
                (samples_read(prometheus, rule["expr"], end), rule.get("record") or rule["alert"])
                for rule in rules_in(rule_file)
            ]
    for cost, rule in sorted(costs, reverse=True)[:10]:
        print(f"{cost:9,} {rule}")
    total = sum(cost for cost, _ in costs)
    print(f"A host of {PORTS} ports: {len(recorded)} recorded series, {total:,} samples a round")
    print(f"{HOSTS:,} hosts: {total * HOSTS / 1e6:.0f} million samples a round")


if __name__ == "__main__":
    main()
