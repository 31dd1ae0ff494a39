"""Packages the build under test, without compiling it again."""

from pathlib import Path

from harness import PROJECT, require_tool, run
from harness.exporter import BINARY


def build_package(directory: Path, *flags: str) -> Path:
    for tool in ("dh", "help2man"):
        require_tool(tool)
    script = PROJECT / "scripts/package"
    result = run(script, "--from", BINARY.parent, "--output", directory, *flags, timeout=300)
    assert result.returncode == 0, result.stderr
    return Path(result.stdout.strip())
