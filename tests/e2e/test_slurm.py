"""The srun wrapper, in the environment that Slurm gives to a task."""

import os

import pytest

from harness import PROJECT, run
from harness.exporter import BINARY


@pytest.fixture
def task(host, tmp_path):
    host.add("mlx5")
    usual = {
        "PATH": f"{BINARY.parent}:/usr/bin:/bin",
        "HCA_MEASURE_FLAGS": f"--path.sysfs={host.sysfs} --interval=5s",
        "SLURM_JOB_ID": "4711",
        "SLURM_STEP_ID": "2",
        "SLURM_LOCALID": "0",
        "SLURMD_NODENAME": "gpu07",
        "SLURM_SUBMIT_DIR": str(tmp_path),
    }

    def start(**changes):
        command = ["/bin/sh", "-c", 'echo "$0"; exit 3', "a *"]
        environment = os.environ | usual | changes
        result = run(PROJECT / "config/slurm/measure-step", *command, env=environment)
        assert (result.returncode, result.stdout) == (3, "a *\n")
        return result.stderr

    return start


def test_the_first_task_of_a_node_leaves_a_report(task, tmp_path):
    assert task(SLURM_LOCALID="1") == "" and not list(tmp_path.glob("*.rdma"))
    assert task() == ""
    assert "mlx5_0/1" in (tmp_path / "slurm-4711.2.gpu07.rdma").read_text()


@pytest.mark.parametrize("change", [{"HCA_MEASURE_DIR": "/nonexistent"}, {"PATH": "/nonexistent"}])
def test_the_job_runs_where_there_can_be_no_report(task, change):
    assert "no report" in task(**change)
