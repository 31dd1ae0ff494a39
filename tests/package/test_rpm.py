"""The RPM, installed in a scratch root."""

import pytest

from harness import PROJECT, require_tool, run
from package.building import assert_holds_the_projects_files, build_package, package_under_test

SETTINGS = "etc/hca-exporter/hca-exporter.yml"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return package_under_test(tmp_path_factory.mktemp("a package"), "rpm")


def test_rpmlint_objects_to_nothing_that_the_project_can_mend(package):
    filters = ["--config", PROJECT / "packaging/rpmlint.toml"]
    result = run(require_tool("rpmlint"), "--strict", *filters, package, timeout=300)
    assert result.returncode == 0, result.stdout


def test_it_installs_upgrades_keeping_the_settings_and_goes(package, tmp_path):
    root = tmp_path / "root"

    def rpm(*arguments):
        # The root has no shell or libraries. tests/release runs the scriptlets under systemd.
        command = ["unshare", "--map-root-user", "rpm", "--root", root, "--dbpath", "/database"]
        result = run(*command, "--nodeps", "--noscripts", *arguments)
        assert result.returncode == 0, result.stdout + result.stderr

    rpm("--install", package)
    rpm("--verify", "hca-exporter")
    assert (root / "usr/lib/systemd/system/hca-exporter.service").exists()
    assert_holds_the_projects_files(root / "usr")
    run(
        root / "usr/bin/hca-exporter",
        "check-config",
        f"--config.file={root / SETTINGS}",
        check=True,
    )

    (root / SETTINGS).write_text("log: {level: warn}\n")
    rpm("--upgrade", build_package(tmp_path, "--format", "rpm", "--version", "999"))
    assert (root / SETTINGS).read_text() == "log: {level: warn}\n"
    rpm("--erase", "hca-exporter")
    assert not list((root / "usr").rglob("hca-exporter*"))
