"""The prolog and health check, run by a real slurmd."""

import os
import shlex

import pytest

from harness import PROJECT, wait_until
from harness.exporter import BINARY
from harness.slurm import NODE, Slurm

VERDICT = "CRITICAL: mlx5_0/1 is in INIT: no subnet manager has activated it"


class Cluster(Slurm):
    def __init__(self, host, folder):
        self.port = host.add("mlx5").port()
        self.wrapper, self.runs = folder / "hca-check", folder / "runs"
        super().__init__(folder / "opt", self.wrapper)
        (self.folder / "bin/hca-exporter").symlink_to(BINARY)
        settings = folder / "settings.yml"
        settings.write_text(f"path: {{sysfs: {host.sysfs}}}\nscrape: {{timeout: 30s}}\n")
        self.variables = {name: value for name, value in os.environ.items() if "SAN_" in name} | {
            "HCA_SETTINGS": settings,
            "HCA_STATE": folder / "notes",
            "HCA_BOOT_SECONDS": 0,
            "STATE_DIRECTORY": os.environ["STATE_DIRECTORY"],
            "SLURM_CONF": self.settings,
        }
        self.runs.touch()
        self.set()

    def set(self, health_check=True, **variables):
        """Slurm clears the environment, so it is set here. A prolog keeps its real pause."""
        pairs = [f"{name}={value}" for name, value in (self.variables | variables).items()]
        draft = self.wrapper.with_suffix(".next")
        draft.write_text(
            f"#!/bin/bash\nexport {shlex.join(pairs)}\n"
            f'if [ -z "$SLURM_JOB_ID" ]; then\n'
            f"  {'' if health_check else 'exit'}\n"
            f"  export HCA_PAUSE=0; trap 'echo >>{self.runs}' EXIT\n"
            f"fi\nsource {PROJECT}/config/slurm/hca-check\n"
        )
        draft.chmod(0o755)
        draft.rename(self.wrapper)

    def after_a_health_check(self):
        """The first to end may have begun before the last change."""
        before = self.runs.stat().st_size
        wait_until(lambda: self.runs.stat().st_size >= before + 2, "two health checks")
        return self.node()

    def becomes(self, state, reason=""):
        wait_until(lambda: self.node() == (state, reason), f"{state} {reason}")


@pytest.fixture
def cluster(host, tmp_path):
    return Cluster(host, tmp_path)


def test_a_node_boots_is_drained_is_resumed_and_stays_out_once_it_flaps(cluster):
    cluster.port.set_link("init")
    cluster.set(HCA_BOOT_SECONDS=10**9)
    with cluster.running():
        assert cluster.after_a_health_check() == ("IDLE", "")
        cluster.set()
        cluster.becomes("IDLE+DRAIN", f"{VERDICT} [hca-check]")
        cluster.port.set_link("active")
        cluster.becomes("IDLE")
        cluster.port.set_link("init")
        cluster.becomes("IDLE+DRAIN", f"{VERDICT} [hca-check: flapping]")
        cluster.port.set_link("active")
        assert "DRAIN" in cluster.after_a_health_check()[0]


def test_the_reason_and_the_reboot_of_someone_else_stay(cluster):
    with cluster.running():
        cluster.update("State=DRAIN", "Reason=new memory")
        assert cluster.after_a_health_check() == ("IDLE+DRAIN", "new memory")
        cluster.update("State=RESUME")
        assert cluster.run("scontrol", "reboot", "reason=new kernel", NODE).returncode == 0
        cluster.port.set_link("init")
        state, reason = cluster.after_a_health_check()
        assert "REBOOT" in state and reason.startswith("new kernel")


def test_the_prolog_keeps_a_job_off_a_broken_node_and_srun_hears_of_it(cluster):
    cluster.set(health_check=False)
    with cluster.running():
        assert cluster.run("srun", "echo", "ran").stdout == "ran\n"
        cluster.port.set_link("init")
        refused = cluster.run("srun", "echo", "ran")
        assert refused.returncode != 0 and not refused.stdout
        assert "timed out" not in refused.stderr.lower()
        cluster.becomes("IDLE+DRAIN", f"{VERDICT} [hca-check]")
