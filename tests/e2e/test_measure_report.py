"""What `measure` says of the host beside the counters, and where the report goes."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import run_exporter, wait_until
from harness.exporter import BINARY


@pytest.fixture
def flags(checker):
    (checker.procfs / "sys/kernel").mkdir(parents=True)
    (checker.procfs / "sys/kernel/hostname").write_text("gpu001\n")
    return checker.flags


def test_dead_ports_are_not_called_free_of_errors(host, flags):
    for _ in range(2):
        host.add("mlx5").port().set_link("down")
    result = run_exporter("measure", *flags, "--", "true", env=os.environ | {"SLURM_JOB_ID": "42"})
    assert result.returncode == 0 and "no errors" not in result.stderr
    assert f"Host gpu001, job 42, {time.strftime('%Y-')}" in result.stderr
    assert "CRITICAL: none of the 2 ports is active" in result.stderr
    assert result.stderr.count("state: DOWN") == 2


@pytest.mark.parametrize("variable", ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"])
def test_json_on_standard_output_follows_the_commands_own(host, flags, checker, variable):
    host.add("mlx5")
    host.add("mlx5").port().set_link("down")
    began, job = time.time(), os.environ | {variable: "7"}
    to_stdout = ["--format=json", "--output=-"]
    result = run_exporter("measure", *flags, *to_stdout, "--", "echo", "hi", env=job)
    own, _, text = result.stdout.partition("\n")
    report = json.loads(text)
    assert (own, result.stderr) == ("hi", "") and not Path("-").exists()
    assert (report["host"], report["job"], report["complete"]) == ("gpu001", "7", True)
    assert began - 1 < report["start"] <= report["end"] < time.time() + 1
    assert [port["state"] for port in report["ports"]] == ["ACTIVE", "DOWN"]
    assert (report["status"], report["findings"]) == ("warning", checker.findings())


def family_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(one for child in children for one in family_of(int(child)))]


def test_a_job_that_is_killed_with_all_its_processes_leaves_a_report(host, flags, tmp_path):
    adapter, path = host.add("mlx5"), tmp_path / "report.json"
    options = ["--format=json", f"--output={path}", "--interval=100ms"]
    command = [BINARY, "measure", *flags, *options, "--", "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        adapter.set("ports/1/counters/symbol_error", 3)
        wait_until(lambda: '"symbol_errors": 3' in path.read_text())
        family = family_of(process.pid)
        for how in (signal.SIGSTOP, signal.SIGKILL):
            for pid in reversed(family) if how == signal.SIGKILL else family:
                os.kill(pid, how)
    report = json.loads(path.read_text())
    assert not report["complete"] and report["ports"][0]["events"] == {"symbol_errors": 3}
