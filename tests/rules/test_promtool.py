"""The rule files load, and every alert has a case, a severity and a runbook entry."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from harness import PROJECT
from rules import runbook
from rules.cases import promtool
from rules.shipped import CONFIG, DASHBOARDS, RULES, alerts_named_in, rules_in

ALERTS = [rule for rule in rules_in(RULES) if "alert" in rule]
RUNBOOK = (PROJECT / "docs/alerts.md").read_text()


def test_the_example_and_every_rule_file_load():
    promtool("check", "config", CONFIG / "prometheus.yml")
    promtool("check", "rules", "--lint-fatal", *CONFIG.glob("*.rules.yml"))


def test_the_sharding_and_remote_write_examples_load(tmp_path):
    examples = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/fleets.md").read_text(), re.DOTALL)
    assert len(examples) == 2
    (tmp_path / "prometheus.yml").write_text("".join(examples))
    promtool("check", "config", "--syntax-only", tmp_path / "prometheus.yml")


def test_every_alert_has_a_case():
    cases = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert {rule["alert"] for rule in ALERTS} <= alerts_named_in(cases)


def test_nothing_assumes_a_job_name():
    assert not re.search(r"\bjob *[=!]", RULES.read_text() + str(DASHBOARDS))


def test_no_rule_reads_alerts_or_by_any_path_itself():
    reads = {}
    for rule in rules_in(RULES):
        assert "ALERTS" not in rule["expr"]
        if "record" in rule:
            reads.setdefault(rule["record"], set()).update(re.findall(r"\w+:[\w:]+", rule["expr"]))
    TopologicalSorter(reads).prepare()


def test_the_runbook_has_every_alert_with_its_severity():
    entries = dict(re.findall(r"^### (\w+)\n\n(\w+)\.", RUNBOOK, re.MULTILINE))
    assert entries == {rule["alert"]: rule["labels"]["severity"].title() for rule in ALERTS}
    for rule in ALERTS:
        assert rule["annotations"]["runbook_url"].endswith(f"#{rule['alert'].lower()}")


def test_the_runbook_page_is_made_from_the_manual():
    assert runbook.PAGE.read_text() == runbook.render(), "run scripts/generate"


def test_every_threshold_is_used_and_documented():
    rules = rules_in(RULES)
    defined = {rule["labels"]["name"] for rule in rules if rule.get("record") == "rdma:threshold"}
    assert defined == set(re.findall(r'rdma:threshold\{name="(\w+)"\}', RULES.read_text()))
    assert [name for name in defined if f"`{name}`" not in RUNBOOK] == []
