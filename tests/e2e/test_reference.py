"""The generated pages and the default settings file say what the code does."""

import re

import pytest

from harness import PROJECT, run, run_exporter
from harness.exporter import BINARY

GENERATED = {
    "metrics": "docs/metrics.md",
    "matrix": "docs/counter-matrix.md",
    "checks": "docs/checks.md",
    "settings": "docs/settings.md",
    "config": "config/hca-exporter.yml",
    "manual": "packaging/hca-exporter.1",
}


@pytest.mark.parametrize("page, path", GENERATED.items())
def test_a_generated_file_is_up_to_date(page, path):
    printed = run(BINARY.parent / "hca-reference", page).stdout
    assert (PROJECT / path).read_text() == printed, "run scripts/generate"


@pytest.mark.parametrize("uncommented", [False, True])
def test_the_default_settings_file_is_valid(uncommented, tmp_path):
    text = (PROJECT / "config/hca-exporter.yml").read_text()
    if uncommented:
        text, count = re.subn(r"(?m)^( +)#(?=\w)", r"\1", text)
        assert count > 40
    (tmp_path / "settings.yml").write_text(text)
    result = run_exporter("check-config", f"--config.file={tmp_path / 'settings.yml'}")
    assert result.returncode == 0, result.stderr
