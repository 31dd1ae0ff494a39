"""The unit and its drop-ins, before the verifiers of three versions of systemd."""

import re
import shutil

import pytest

from harness import PROJECT, require_tool, run
from harness.exporter import BINARY
from package.systemds import NEWER_THAN_239, analyzer

UNITS = PROJECT / "systemd"
DROP_INS = [None, *sorted(path.name for path in UNITS.glob("*.conf"))]


def write_unit(directory, drop_in):
    text = "".join((UNITS / name).read_text() for name in ("hca-exporter.service", drop_in) if name)
    shutil.copy(UNITS / "hca-exporter-setup.service", directory)
    unit = directory / "hca-exporter.service"
    unit.write_text(text.replace("/usr/bin/hca-exporter", str(BINARY)))
    return unit


@pytest.mark.parametrize("drop_in", DROP_INS)
@pytest.mark.parametrize("version", [247, 257])
def test_old_and_new_verifiers_accept_it(tmp_path, version, drop_in):
    assert run(*analyzer(version), "--version").stdout.startswith(f"systemd {version} ")
    result = run(*analyzer(version), "verify", "--man=no", write_unit(tmp_path, drop_in))
    assert result.returncode == 0, result.stderr
    for line in result.stderr.splitlines():
        if "hca-exporter" in line:
            unknown = re.search(r"Unknown key name '(\w+)'", line)
            assert version == 247 and unknown and unknown[1] in NEWER_THAN_239, line


@pytest.mark.parametrize("drop_in", [None, "admin.conf"])
def test_systemd_rates_it_two_or_better(tmp_path, drop_in):
    unit = write_unit(tmp_path, drop_in)
    result = run(require_tool("systemd-analyze"), "security", "--offline=true", unit)
    assert str(unit) not in result.stderr
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", result.stdout)[1]) <= 2.0
