"""The Debian package, unpacked into a temporary root. tests/kernel installs it for real."""

import os
import re
import ssl

import pytest

from harness import PROJECT, Scrape, fetch, free_port, require_tool, run, run_exporter
from harness.server import Server
from package.building import build_package

UNIT = "lib/systemd/system/hca-exporter.service"
SHARE = "usr/share/hca-exporter"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return build_package(tmp_path_factory.mktemp("a package"))


@pytest.fixture(scope="module")
def root(package, tmp_path_factory):
    directory = tmp_path_factory.mktemp("root")
    run("dpkg", "--extract", package, directory, check=True)
    return directory


def test_lintian_reports_no_error_or_warning(package):
    result = run(require_tool("lintian"), "--fail-on", "error,warning", package, timeout=300)
    assert result.returncode == 0, result.stdout


def test_it_holds_the_dashboards_the_rules_and_their_runbook(root):
    dashboards = {path.name for path in (root / SHARE / "dashboards").iterdir()}
    assert dashboards == {f"rdma-{name}.json" for name in ("fleet", "host", "drivers", "faults")}
    assert (root / "usr/share/doc/hca-exporter/alerts.md").exists()
    result = run(require_tool("promtool"), "check", "rules", *root.glob(f"{SHARE}/*/*.rules.yml"))
    assert result.returncode == 0 and "hca-exporter.rules.yml" in result.stdout, result.stderr


def test_the_settings_file_is_valid_and_a_conffile(package, root):
    settings = "/etc/hca-exporter/hca-exporter.yml"
    assert run("dpkg", "--info", package, "conffiles").stdout.split() == [settings]
    result = run(root / "usr/bin/hca-exporter", "check-config", f"--config.file={root}{settings}")
    assert result.returncode == 0, result.stderr


def test_away_from_the_build_it_serves_https(root, host, tmp_path):
    host.add("mlx5")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run(require_tool("openssl"), *request.split(), *names.split(), cwd=tmp_path, check=True)
    (tmp_path / "web.yml").write_text("tls_server_config: {cert_file: cert, key_file: key}\n")
    port = free_port()
    command = [
        root / "usr/bin/hca-exporter",
        f"--web.listen-address=127.0.0.1:{port}",
        f"--web.config.file={tmp_path}/web.yml",
        f"--path.sysfs={host.sysfs}",
        f"--path.state={tmp_path}/state",
    ]
    with Server(command, port, tmp_path / "log") as server:
        trust = ssl.create_default_context(cafile=tmp_path / "cert")
        reply = fetch(f"https://{server.address}/metrics", tls=trust)
        assert Scrape(reply.text).value("rdma_devices") == 1
        with open(f"/proc/{server.process.pid}/maps") as maps:
            assert str(PROJECT) not in maps.read()


def test_the_manual_page_has_every_command_and_flag(root):
    page = root / "usr/share/man/man1/hca-exporter.1.gz"
    result = run(
        require_tool("man"), "--warnings", "-l", page, env=os.environ | {"MANWIDTH": "400"}
    )
    assert not result.stderr
    flags = re.findall(r"--[a-z][\w.-]+\w", run_exporter("--help").stdout)
    assert "--web.listen-address" in flags
    for word in [*flags, "scrape", "check-config", "doctor", "disarm", "EXIT STATUS"]:
        assert word in result.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("d", {"doctor", "disarm"}),
        ("scrape --web.l", {"--web.listen-address"}),
        ("--no-collector.mlx5_c", {"--no-collector.mlx5_commands"}),
        ("--collector.pcie d", {"doctor", "disarm"}),
        ("--log.format ", {"logfmt", "json"}),
        ("--log.level=w", {"warn"}),
        ("--admin.allow=", {"reset", "fault"}),
        ("--config.file=et", {"etc"}),
        ("--scrape.timeout ", set()),
    ],
)
def test_bash_completes(root, typed, offered):
    line = f"hca-exporter {typed}"
    script = """
        source /usr/share/bash-completion/bash_completion
        source usr/share/bash-completion/completions/hca-exporter
        COMP_LINE=$0 COMP_POINT=${#0} COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _hca_exporter hca-exporter
        echo "${COMPREPLY[@]}"
    """
    # As bash splits them: `=` is a word of its own.
    words = re.findall(r"=|[^= ]+", line) + [""] * line.endswith(" ")
    path = f"{root}/usr/bin:{os.environ['PATH']}"
    result = run("bash", "-c", script, line, *words, cwd=root, env={"PATH": path})
    assert set(result.stdout.split()) == offered, result.stderr


@pytest.mark.parametrize("admin", [False, True])
def test_systemd_rates_the_unit_two_or_better(root, tmp_path, admin):
    drop_in = (root / SHARE / "admin.conf").read_text() if admin else ""
    unit = tmp_path / "hca-exporter.service"
    unit.write_text((root / UNIT).read_text() + drop_in)
    result = run(require_tool("systemd-analyze"), "security", "--offline=true", unit)
    assert str(unit) not in result.stderr
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", result.stdout)[1]) <= 2.0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--from"], "usage:"),
        (["--form", "build"], "usage:"),
        (["--from", "nowhere"], "holds no hca-exporter"),
    ],
)
def test_the_script_names_a_mistake(tmp_path, arguments, cause):
    result = run(PROJECT / "scripts/package", *arguments, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr
