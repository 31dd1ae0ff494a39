"""The packages under test, and programs of other Debian releases to try them with."""

import os
import re
from pathlib import Path

from harness import PROJECT, require_tool, run
from harness.exporter import BINARY

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hca-exporter"


def build_package(directory: Path, *flags: str) -> Path:
    """Packages the build under test, without compiling it again."""
    require_tool("rpmbuild" if "rpm" in flags else "dh")
    script = PROJECT / "scripts/package"
    result = run(script, "--from", BINARY.parent, "--output", directory, *flags, timeout=300)
    assert result.returncode == 0, result.stderr
    return Path(result.stdout.strip())


def package_under_test(directory: Path, kind: str) -> Path:
    """The amd64 one in the folder that HCA_DIST names, or else one of the build under test."""
    if dist := os.environ.get("HCA_DIST"):
        (package,) = Path(dist).glob({"deb": "*_amd64.deb", "rpm": "*.x86_64.rpm"}[kind])
        return package
    return build_package(directory, "--format", kind)


def assert_holds_the_projects_files(prefix: Path) -> None:
    """Every file is there, the scripts are executable, and the manual's links lead somewhere."""
    for folder, pattern, destination in [
        ("docs", "**/*", "doc/hca-exporter"),
        ("config", "**/*", "hca-exporter"),
        ("systemd", "*.conf", "hca-exporter"),
        ("dashboards", "rdma-*.json", "hca-exporter/dashboards"),
    ]:
        for source in filter(Path.is_file, (PROJECT / folder).glob(pattern)):
            name = source.relative_to(PROJECT / folder)
            installed = prefix / "share" / destination / name
            assert installed.stat().st_mode & 0o100 == source.stat().st_mode & 0o100, name
    assert (prefix / "share/doc/hca-exporter/CHANGELOG.md").exists()
    assert list(prefix.glob("share/man/man1/hca-exporter.1*"))
    assert (prefix / "share/bash-completion/completions/hca-exporter").exists()
    for page in prefix.glob("share/doc/hca-exporter/**/*.md"):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def fetch_debian(release: str, architecture: str, *packages: str) -> Path:
    """The folder in which those packages are unpacked."""
    folder = CACHE / f"{packages[0]}-{release}-{architecture}"
    script = PROJECT / "scripts/fetch-debian"
    result = run(script, release, architecture, folder, *packages, timeout=600)
    assert result.returncode == 0, result.stderr
    return folder
