"""What `probe` does where it can send nothing, and its Slurm example. tests/kernel has the rest."""

import json

import pytest

from harness import PROJECT, run, run_exporter

LOSSY = "echo 'WARNING: mlx5_0/1 loses 20% of datagrams'; exit 1"


def probe(host, *flags):
    return run_exporter("probe", f"--path.sysfs={host.sysfs}", *flags)


def test_an_adapter_without_a_provider_names_the_package(host):
    host.add("mlx5", "made_up0")
    result = probe(host)
    assert (result.returncode, result.stdout) == (1, "") and "ibverbs-providers" in result.stderr


def test_a_host_without_the_library_can_still_be_checked(host, tmp_path, monkeypatch):
    host.add("mlx5", "made_up0")
    (tmp_path / "libibverbs.so.1").write_text("not a library")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    result = probe(host)
    assert result.returncode == 1 and "libibverbs1" in result.stderr
    assert run_exporter("check", f"--path.sysfs={host.sysfs}").returncode == 0


def test_a_port_that_is_down_is_left_to_check(host):
    host.add("mlx5").port().set_link("down")
    result = probe(host, "--format=json")
    report = json.loads(result.stdout)
    assert (result.returncode, [one["check"] for one in report["findings"]]) == (
        0,
        ["probe_incomplete"],
    )
    assert (report["paths"], report["ports"][0]["reason"]) == ([], "is DOWN")
    assert probe(host, "--check.ignore=probe_incomplete").stdout.startswith("OK:")
    assert probe(host, "--expect.connected").returncode == 1


def test_too_many_ports_are_refused(host):
    for number in range(65):
        host.add("mlx5", f"made_up{number}")
    assert "at most 64" in probe(host).stderr


@pytest.mark.parametrize(
    "flag",
    ["--gid-index=256", "--pkey=0", "--service-level=16", "--traffic-class=-1", "--timeout=0s"],
)
def test_a_flag_out_of_range_is_refused(host, flag):
    result = probe(host, flag)
    assert result.returncode == 2 and flag.partition("=")[0] in result.stderr


@pytest.mark.parametrize(
    "jobs, state, answer, probes, drains",
    [
        ("", "idle", "exit 0", 1, False),
        ("", "completing", LOSSY, 2, True),
        ("", "idle", f"echo 'libibverbs: Warning: no driver' >&2; {LOSSY}", 2, True),
        ("4711", "mixed", LOSSY, 0, False),
        ("", "drained", LOSSY, 0, False),
        ("", "idle", "echo 'hca-exporter: probe needs rdma-core' >&2; exit 1", 1, False),
    ],
)
def test_slurms_example_probes_an_idle_node_once_an_hour(
    tmp_path, jobs, state, answer, probes, drains
):
    calls = tmp_path / "calls"
    bodies = {"squeue": f"echo {jobs}", "sinfo": f"echo {state}", "hca-exporter": answer}
    for name, body in (bodies | {"scontrol": "", "logger": ""}).items():
        (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*" >>{calls}\n{body}\n')
        (tmp_path / name).chmod(0o755)
    variables = {
        "HCA_PATH": f"{tmp_path}:/usr/bin:/bin",
        "HCA_STATE": tmp_path,
        "SLURMD_NODENAME": "gpu1",
    }
    for _ in range(2):
        assert run(PROJECT / "config/slurm/hca-probe", env=variables).returncode == 0
    assert calls.read_text().count("hca-exporter probe --") == probes
    assert (
        calls.read_text().count("NodeName=gpu1 State=DRAIN Reason=WARNING: mlx5_0/1 loses")
        == drains
    )
