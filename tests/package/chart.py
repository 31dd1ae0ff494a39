"""Helm, and the programs of a Kubernetes control plane."""

import json
from pathlib import Path
from typing import Any

import yaml

from harness import PROJECT, require_tool, run

CHART = PROJECT / "charts/hca-exporter"


def conda_tools(group: str) -> Path:
    require_tool("micromamba")
    result = run(PROJECT / "scripts/conda-tools", group, timeout=900)
    assert result.returncode == 0, result.stderr
    return Path(result.stdout.strip())


def render(chart: Path = CHART, **values: object) -> dict[str, Any]:
    """The chart's objects by `kind/name`."""
    helm = conda_tools("helm") / "helm"
    result = run(helm, "template", chart, "--kube-version=1.34", "-f-", input=json.dumps(values))
    assert result.returncode == 0, result.stderr
    objects = [item for item in yaml.safe_load_all(result.stdout) if item]
    return {f"{item['kind']}/{item['metadata']['name']}": item for item in objects}


def pod_of(objects: dict[str, Any]) -> Any:
    return objects["DaemonSet/hca-exporter"]["spec"]["template"]["spec"]
