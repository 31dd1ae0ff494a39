"""A misspelt metric is no error to Prometheus: the alert would just never fire."""

import re

import pytest

from harness import PROJECT
from rules.shipped import CONFIG, DASHBOARDS, RULES, metric_table, rules_in, targets
from simulator.debugfs import Hfi1Debug, HnsDebug

# Every word of a query that is not a metric: these, and functions, which a "(" follows.
KEYWORDS = {"and", "or", "unless", "offset", "group_left", "sum", "count", "max", "group"}
KEYWORDS |= {"min", "quantile", "topk", "bottomk"}
STRINGS = r'"(?:[^"\\]|\\.)*"'
NOT_NAMES = r"#.*|\{[^}]*\}|\[[^]]*\]|\$\w+|\b(?:by|without|on|ignoring|group_left)\s*\([^)]*\)"


def metrics_in(expression):
    bare = re.sub(NOT_NAMES, " ; ", re.sub(STRINGS, "", expression))
    return set(re.findall(r"\b[A-Za-z_][\w:]*+(?!\s*\()", bare)) - KEYWORDS


@pytest.fixture
def known(host, scrape_once):
    Hfi1Debug(host.add("hfi1"))
    HnsDebug(host.add("hns"))
    for kind in ("mlx5", "mlx4", "bnxt_re"):
        host.add(kind)
    host.add("mlx5-switchdev")
    # Kernels after 6.12 have this counter.
    host.add("efa").set("ports/1/hw_counters/unresponsive_remote_events", 0)
    named_by_drivers = scrape_once(host).names
    recorded = {rule["record"] for rule in rules_in(RULES) if "record" in rule}
    return {*metric_table(), *named_by_drivers, *recorded, "up", "ALERTS"}


def test_metrics_are_told_from_the_rest_of_a_query():
    query = 'sum by (a) (rate(x:y{b="}c"}[5m])) * on (d) group_left (e) z offset 5m > 1e9 or typo'
    assert metrics_in(query) == {"x:y", "z", "typo"}


def test_rules_name_only_what_exists(known):
    rules = [rule for path in CONFIG.glob("*.rules.yml") for rule in rules_in(path)]
    assert set().union(*(metrics_in(rule["expr"]) for rule in rules)) - known == set()


def test_annotations_look_up_only_what_exists(known):
    texts = [text for rule in rules_in(RULES) for text in rule.get("annotations", {}).values()]
    names = set(re.findall(r"\brdma[_:]\w+", " ".join(texts)))
    assert "rdma_port_peer_info" in names and names - known == set()


def test_dashboards_name_only_what_exists(known):
    queries = []
    for dashboard in DASHBOARDS.values():
        queries += [target["expr"] for _, target in targets(dashboard)]
        queries += [annotation["expr"] for annotation in dashboard["annotations"]["list"]]
    assert len(queries) > 50
    assert set().union(*map(metrics_in, queries)) - known == set()


def test_the_remote_write_example_keeps_what_the_fleet_dashboard_reads():
    kept = re.search(r'regex: "(.*ALERTS.*)"', (PROJECT / "docs/fleets.md").read_text())[1]
    read = set().union(*(metrics_in(each["expr"]) for _, each in targets(DASHBOARDS["rdma-fleet"])))
    assert "port:rdma_health:remembered" in read
    assert [name for name in read if not re.fullmatch(kept, name)] == []


def test_rules_and_dashboards_name_only_checks_that_exist():
    known = re.findall(r"^\| `(\w+)` \|", (PROJECT / "docs/checks.md").read_text(), re.MULTILINE)
    queries = [rule["expr"] for rule in rules_in(RULES)]
    queries += [target["expr"] for each in DASHBOARDS.values() for _, target in targets(each)]
    lists = re.findall(r'check[=!]~?"([^"]+)"', " ".join(queries))
    # Each alternative, with a group such as link_(a|b) spelt out.
    names = {
        start + end
        for text in lists
        for start, ends in re.findall(r"([\w.*]+)(?:\(([\w|]+)\))?", text)
        for end in ends.split("|")
    }
    assert len(names) > 30
    assert [name for name in names if not any(re.fullmatch(name, each) for each in known)] == []
