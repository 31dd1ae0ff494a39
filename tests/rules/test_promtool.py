"""The rule cases pass, and every alert has its cases, a severity and a runbook entry."""

import re
from pathlib import Path

import pytest
import yaml

from harness import PROJECT
from rules import runbook
from rules.cases import assert_cases_pass, promtool
from rules.shipped import CONFIG, RULES, rules_in

CASE_FILES = sorted(Path(__file__).parent.glob("*.test.yml"))
ALERTS = [rule for rule in rules_in(RULES) if "alert" in rule]
RUNBOOK = (PROJECT / "docs/alerts.md").read_text()


@pytest.mark.parametrize("cases", CASE_FILES, ids=lambda path: path.name)
def test_cases_pass(cases, tmp_path):
    assert_cases_pass(cases.read_text(), tmp_path)


def test_the_example_and_every_rule_file_load():
    promtool("check", "config", CONFIG / "prometheus.yml")
    promtool("check", "rules", "--lint-fatal", *CONFIG.glob("*.rules.yml"))


def test_the_sharding_and_remote_write_examples_load(tmp_path):
    examples = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/fleets.md").read_text(), re.DOTALL)
    assert len(examples) == 2
    (tmp_path / "prometheus.yml").write_text("".join(examples))
    promtool("check", "config", "--syntax-only", tmp_path / "prometheus.yml")


def test_the_examples_of_retiring_load_once_uncommented(tmp_path):
    uncommented = tmp_path / "retired.rules.yml"
    uncommented.write_text((CONFIG / uncommented.name).read_text().replace("# - {", "- {"))
    assert len(rules_in(uncommented)) == 3
    promtool("check", "rules", uncommented)


def test_every_alert_has_a_case_that_fires_and_one_that_must_not():
    tested = {
        (check["alertname"], bool(check["exp_alerts"]))
        for path in CASE_FILES
        for case in yaml.safe_load(path.read_text())["tests"]
        for check in case.get("alert_rule_test", [])
    }
    assert tested == {(rule["alert"], fires) for rule in ALERTS for fires in (True, False)}


def test_the_runbook_has_every_alert_with_its_severity():
    entries = dict(re.findall(r"^### (\w+)\n\n(\w+)\.", RUNBOOK, re.MULTILINE))
    assert entries == {rule["alert"]: rule["labels"]["severity"].title() for rule in ALERTS}
    for rule in ALERTS:
        assert rule["annotations"]["runbook"] == f"docs/alerts.md#{rule['alert'].lower()}"


def test_the_runbook_page_is_made_from_the_manual():
    assert runbook.PAGE.read_text() == runbook.render(), "run scripts/generate"


def test_every_threshold_is_used_and_documented():
    rules = rules_in(RULES)
    defined = {rule["labels"]["name"] for rule in rules if rule.get("record") == "rdma:threshold"}
    assert defined == set(re.findall(r'rdma:threshold\{name="(\w+)"\}', RULES.read_text()))
    assert [name for name in defined if f"`{name}`" not in RUNBOOK] == []
