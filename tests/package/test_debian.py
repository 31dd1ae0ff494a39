"""The Debian package, unpacked into a temporary root. tests/kernel installs it for real."""

import ssl

import pytest

from harness import PROJECT, Scrape, fetch, free_port, require_tool, run
from harness.server import Server
from package.building import assert_holds_the_projects_files, package_under_test

SHARE = "usr/share/hca-exporter"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return package_under_test(tmp_path_factory.mktemp("a package"), "deb")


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
    assert dashboards == {path.name for path in PROJECT.glob("dashboards/rdma-*.json")}
    assert (root / "usr/share/doc/hca-exporter/alerts.md").exists()
    result = run(require_tool("promtool"), "check", "rules", *root.glob(f"{SHARE}/*/*.rules.yml"))
    assert result.returncode == 0 and "hca-exporter.rules.yml" in result.stdout, result.stderr


def test_it_holds_every_page_example_and_drop_in(root):
    assert_holds_the_projects_files(root / "usr")


def test_an_unattended_upgrade_keeps_settings_that_were_a_conffile(package, tmp_path):
    """0.1.0 shipped the file as a conffile."""
    settings, root = "etc/hca-exporter/hca-exporter.yml", tmp_path / "root"
    old = {
        "DEBIAN/control": "Package: hca-exporter\nVersion: 0.1.0\nArchitecture: all\n",
        "DEBIAN/conffiles": f"/{settings}\n",
        settings: "# as shipped\n",
    }
    for name, text in old.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_text(text)
    run("dpkg-deb", "--build", "old", cwd=tmp_path, check=True)

    def dpkg(*arguments):
        flags = [f"--root={root}", "--log=/dev/null", "--force-depends,not-root,script-chrootless"]
        result = run("dpkg", *flags, *arguments, input="")
        assert result.returncode == 0, result.stdout + result.stderr

    (root / "var/lib/dpkg/updates").mkdir(parents=True)
    dpkg("--install", tmp_path / "old.deb")
    (root / settings).write_text("log: {level: warn}\n")
    dpkg("--install", package)
    assert (root / settings).read_text() == "log: {level: warn}\n"

    dpkg("--purge", "hca-exporter")
    assert not (root / "etc/hca-exporter").exists()
    dpkg("--install", package)
    run(
        root / "usr/bin/hca-exporter",
        "check-config",
        f"--config.file={root / settings}",
        check=True,
    )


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


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--from"], "usage:"),
        (["--form", "build"], "usage:"),
        (["--format", "zip"], "deb, rpm or tar"),
        (["--from", "nowhere"], "holds no hca-exporter"),
    ],
)
def test_the_script_names_a_mistake(tmp_path, arguments, cause):
    result = run(PROJECT / "scripts/package", *arguments, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr
