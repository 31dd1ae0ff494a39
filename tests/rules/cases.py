"""Runs promtool's test cases against the shipped rules."""

import re
from pathlib import Path

import yaml

from harness import require_tool, run
from rules.shipped import RULES

GROUPS = [group["name"] for group in yaml.safe_load(RULES.read_text())["groups"]]


def promtool(*arguments: str | Path) -> None:
    result = run(require_tool("promtool"), *arguments, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


def assert_cases_pass(cases: str, folder: Path) -> None:
    """Prometheus runs groups in no fixed order, so each gets to run before and after each other."""
    # Kept as text, since PyYAML would take the values 0x20 for a number.
    cases = re.sub(r"\Arule_files:.*", "", cases)
    for name, order in {"forwards": GROUPS, "backwards": GROUPS[::-1]}.items():
        file = folder / f"{name}.yml"
        setting = {"rule_files": [str(RULES)], "group_eval_order": order}
        file.write_text(yaml.safe_dump(setting) + cases)
        promtool("test", "rules", file)
