"""The settings file that is read when none is named."""

import pytest

from harness import run, run_exporter
from harness.exporter import BINARY
from harness.recording import Recording


@pytest.fixture
def default(host, tmp_path, monkeypatch):
    host.add("mlx5")
    path = tmp_path / "hca-exporter.yml"
    monkeypatch.setenv("HCA_SETTINGS", str(path))
    return path


def test_it_is_in_etc(default, checker, tmp_path, monkeypatch):
    monkeypatch.delenv("HCA_SETTINGS")
    (tmp_path / "etc/hca-exporter").mkdir(parents=True)
    (tmp_path / "etc/hca-exporter/hca-exporter.yml").write_text("expect: {ports: 2}")
    own_etc = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    own_etc += ['mount --bind "$0" /etc && exec "$@"', tmp_path / "etc"]
    result = run(*own_etc, BINARY, "check", *checker.flags, "--scrape.timeout=30s")
    assert result.returncode == 1 and "expect_ports" in result.stdout


def test_check_and_the_daemon_agree(default, host, checker, start_exporter, settings):
    assert checker.found() == []
    default.write_text("expect: {ports: 2}\nlog: {level: debug}")
    assert checker.found() == ["critical expect_ports"]
    assert start_exporter(host).scrape().has("rdma_finding", check="expect_ports")
    assert checker.found("--config.file=") == checker.found(settings("")) == []


def test_a_flag_adds_a_group(default, checker):
    default.write_text("expect: {ports: 2}")
    assert checker.found("--expect.ports=1") == ["critical expect_ports"]
    both = ["critical expect_ports", "critical expect_rate mlx5_0/1"]
    assert sorted(checker.found("--expect.rate=1600G")) == both


@pytest.mark.parametrize("name", ["device", "ports"])
def test_check_vouches_for_no_host_that_it_may_not_read(default, host, checker, name):
    host.adapters[0].port().set_link("down")
    default.write_text(f"collector:\n  {name}:\n    enabled: false\n")
    refused = checker.run()
    assert (refused.returncode, refused.stdout) == (2, "")
    assert f"--collector.{name}" in refused.stderr
    assert checker.found(f"--collector.{name}") == ["critical no_active_port"]


def test_it_says_nothing_about_a_recording(default, host, checker, tmp_path):
    host.add("mlx5").port().set_link("init")
    replay = Recording.of(host, tmp_path / "host.json").save()
    default.write_text(
        "expect: {ports: 9}\ndevice: {exclude: mlx5_1}\ncheck: {ignore: [link_not_active]}\n"
        "collector: {ports: {enabled: false}}\n"
    )
    assert checker.found(replay) == ["critical link_not_active mlx5_1/1"]


def test_one_that_cannot_be_read_is_named_after_the_verdict(default, checker):
    default.mkdir()
    script = 'exec "$0" check "$@" --scrape.timeout=30s 2>&1'
    result = run("sh", "-c", script, BINARY, *checker.flags)
    lines = result.stdout.splitlines()
    assert result.returncode == 0 and lines[0] == "OK: 1 port active"
    assert str(default) in lines[-1] and "using the default settings" in lines[-1]


@pytest.mark.parametrize("text", ["expect: {rate: 400}", "check: {ignore: [port_dwon]}"])
def test_a_mistake_in_it_is_refused_but_hinders_no_disarm_and_no_job(default, host, checker, text):
    default.write_text(text)
    for refused in (checker.run(), run_exporter("check-config")):
        assert refused.returncode == 2 and f"{default}:1: " in refused.stderr
    disarm = run_exporter("disarm", *checker.flags)
    assert (disarm.returncode, disarm.stderr) == (0, "")
    job = run_exporter("measure", f"--path.sysfs={host.sysfs}", "--", "echo", "ran")
    assert (job.returncode, job.stdout) == (0, "ran\n") and f"{default}:1: " in job.stderr


def test_an_unknown_check_in_a_named_file_or_a_flag_hinders_neither(default, host, checker):
    default.write_text("check: {ignore: [port_dwon]}")
    for flag in (f"--config.file={default}", "--check.ignore=port_dwon"):
        disarm = run_exporter("disarm", *checker.flags, flag)
        assert (disarm.returncode, disarm.stderr) == (0, "")
        job = run_exporter("measure", f"--path.sysfs={host.sysfs}", flag, "--", "echo", "ran")
        assert (job.returncode, job.stdout) == (0, "ran\n")
