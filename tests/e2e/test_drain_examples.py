"""The Slurm and node-problem-detector scripts, with the real program and stand-ins for Slurm's."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness import PROJECT, run
from harness.exporter import BINARY

SLURM = PROJECT / "config/slurm/hca-check"
DETECTOR = PROJECT / "config/node-problem-detector"
VERDICT = "CRITICAL: mlx5_0/1 is in INIT: no subnet manager has activated it"


class Node:
    def __init__(self, host, folder):
        self.port = host.add("mlx5").port()
        self.state_file = host.sysfs / self.port.adapter.path("ports/1/state")
        self.settings = folder / "settings.yml"
        self.settings.write_text(f"path: {{sysfs: {host.sysfs}}}\nscrape: {{timeout: 30s}}\n")
        self.programs, self.calls = folder / "bin", folder / "calls"
        self.programs.mkdir()
        self.calls.touch()
        (self.programs / "hca-exporter").symlink_to(BINARY)
        for name in ("sleep", "logger"):
            self.stand_in(name)
        self.is_in("IDLE")

    def is_in(self, state, reason=None):
        shown = f"   State={state} ThreadsPerCore=1\n"
        shown += f"   Reason={reason} [root@2026-01-01T00:00:00]\n" if reason else ""
        self.stand_in("scontrol", f"[ $1 != show ] || echo '{shown}'")

    def updates(self):
        return [call[2:] for call in self.called("scontrol") if call[0] == "update"]

    def stand_in(self, name, body=""):
        note = f"(IFS='|'; echo \"{name}|$*\") >>{self.calls}"
        (self.programs / name).write_text(f"#!/bin/sh\n{note}\n{body}\n")
        (self.programs / name).chmod(0o755)

    def called(self, name):
        calls = [line.split("|") for line in self.calls.read_text().splitlines()]
        return [arguments for program, *arguments in calls if program == name]

    def environment(self, **variables):
        sanitizers = {name: value for name, value in os.environ.items() if "SAN_" in name}
        return sanitizers | {"STATE_DIRECTORY": os.environ["STATE_DIRECTORY"]} | variables

    def run_for_slurm(self, **others):
        path = f"{self.programs}:/usr/bin:/bin"
        variables = {"HCA_PATH": path, "HCA_SETTINGS": self.settings, "SLURMD_NODENAME": "gpu001"}
        variables |= {"HCA_BOOT_SECONDS": "0", "HCA_STATE": self.programs.with_name("notes")}
        return run(SLURM, env=self.environment(**variables | others))

    def run_for_detector(self, **others):
        environment = self.environment(PATH=f"{self.programs}:/usr/bin:/bin", **others)
        return run(DETECTOR / "hca-check", f"--config.file={self.settings}", env=environment)


@pytest.fixture
def node(host, tmp_path):
    return Node(host, tmp_path)


def test_slurm_drains_after_three_tries_with_the_verdict_as_the_reason(node):
    assert node.run_for_slurm().returncode == 0 and not node.called("sleep")
    node.port.set_link("init")
    assert node.run_for_slurm().returncode == 1
    assert len(node.called("sleep")) == 2
    assert node.updates() == [["State=DRAIN", f"Reason={VERDICT} [hca-check]"]]


@pytest.mark.parametrize("script", [Node.run_for_slurm, Node.run_for_detector])
def test_a_link_that_comes_back_drains_nothing(node, script):
    node.port.set_link("init")
    node.stand_in("sleep", f"echo '4: ACTIVE' >{node.state_file}")
    assert script(node).returncode == 0
    assert len(node.called("sleep")) == 1 and not node.updates()


@pytest.mark.parametrize("script", [Node.run_for_slurm, Node.run_for_detector])
def test_a_librarys_warning_does_not_hide_the_verdict(node, script):
    (node.programs / "hca-exporter").unlink()
    node.stand_in("hca-exporter", f'echo "libibverbs: Warning: no driver" >&2; exec {BINARY} "$@"')
    node.port.set_link("init")
    assert script(node).returncode == 1


@pytest.mark.parametrize("script", [Node.run_for_slurm, Node.run_for_detector])
def test_the_daemons_log_level_does_not_hide_the_verdict(node, script):
    node.settings.write_text(node.settings.read_text() + "log: {level: info}\n")
    node.port.set_link("init")
    node.port.adapter.set("ports/1/counters/symbol_error", "junk")
    result = script(node)
    assert result.returncode == 1 and (result.stdout + result.stderr).startswith("CRITICAL: ")


@pytest.mark.parametrize("script", [Node.run_for_slurm, Node.run_for_detector])
def test_a_warning_fails_only_when_asked(node, script):
    node.port.adapter.set("device/current_link_width", 1)
    assert script(node).returncode == 0
    node.settings.write_text(node.settings.read_text() + "check: {fail_on: warning}\n")
    assert script(node).returncode == 1


def test_a_stuck_read_fails_the_host(node, fuse_host):
    fuse_host.add("mlx5")
    node.settings.write_text(f"path: {{sysfs: {fuse_host.sysfs}}}\nscrape: {{timeout: 3s}}\n")
    scripts = (node.run_for_slurm, node.run_for_detector)
    with fuse_host.hang("*/ports/1/state"), ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda script: script(HCA_TRIES="1").returncode, scripts)) == [1, 1]


def test_a_program_that_fails_without_a_verdict_is_no_problem_of_the_node(node):
    (node.programs / "hca-exporter").unlink()
    node.stand_in("hca-exporter", "echo 'hca-exporter: out of memory' >&2; exit 1")
    assert (node.run_for_slurm().returncode, node.run_for_detector().returncode) == (0, 2)


@pytest.mark.parametrize(
    "state", ["MIXED+DRAIN", "DOWN*", "IDLE+FAIL", "IDLE+INVALID_REG", "MIXED+REBOOT_REQUESTED"]
)
def test_slurm_keeps_an_earlier_reason(node, state):
    node.port.set_link("init")
    node.is_in(state, "new memory")
    assert node.run_for_slurm().returncode == 1 and not node.updates()


@pytest.mark.parametrize(
    "state, variables, losses, resumed",
    [
        ("IDLE+DRAIN", {}, 0, True),
        ("IDLE+DRAIN", {}, 200, False),
        ("IDLE+DRAIN", {"HCA_STATE": "/dev/null/notes"}, 0, False),
        ("MIXED+DRAIN", {"SLURM_JOB_ID": "7"}, 0, False),
        ("MIXED+DRAIN+REBOOT_REQUESTED", {}, 0, False),
        ("DOWN+DRAIN", {}, 0, False),
    ],
)
def test_when_slurm_resumes_a_node_that_we_drained(node, state, variables, losses, resumed):
    node.is_in(state, f"{VERDICT} [hca-check]")
    node.port.adapter.set("ports/1/counters/link_downed", losses)
    assert node.run_for_slurm(**variables).returncode == 0
    assert node.updates() == [["State=RESUME"]] * resumed


@pytest.mark.parametrize("doubt", ["boot", "history"])
def test_slurm_resumes_no_node_whose_lost_port_may_only_be_excused(node, host, tmp_path, doubt):
    spare = host.add("mlx5").port()
    spare.set_link("down")
    node.is_in("IDLE+DRAIN", "CRITICAL: mlx5_1/1 is down [hca-check]")
    variables = {"STATE_DIRECTORY": tmp_path}
    if doubt == "boot":
        variables["HCA_BOOT_SECONDS"] = str(2**40)
    else:
        (tmp_path / "history").mkdir()
        (tmp_path / "history/events.log").write_text("hca-exporter history, version 2\n")
    assert node.run_for_slurm(**variables).returncode == 0 and not node.updates()
    spare.set_link("active")
    node.run_for_slurm(**variables)
    assert node.updates() == [["State=RESUME"]]


def test_bad_settings_drain_nothing(node):
    node.settings.write_text("expect: {rate: 400}\n")
    slurm = node.run_for_slurm()
    assert slurm.returncode == 0 and "expect.rate" in slurm.stderr
    assert not node.called("scontrol") and node.called("logger")
    assert node.run_for_detector().returncode == 2


def test_the_detector_gets_one_line_that_fits_its_limit(node):
    healthy = node.run_for_detector()
    assert (healthy.returncode, healthy.stdout) == (0, "OK: 1 port active\n")
    node.port.set_link("init")
    sick = node.run_for_detector()
    assert (sick.returncode, sick.stdout) == (1, VERDICT + "\n")

    monitor = json.loads((DETECTOR / "monitor.json").read_text())
    (rule,), (condition,) = monitor["rules"], monitor["conditions"]
    assert monitor["pluginConfig"]["max_output_length"] >= 80
    assert rule["condition"] == condition["type"] and rule["path"].endswith("/hca-check")
    assert monitor["pluginConfig"]["skip_initial_status"] is True


def test_the_detectors_pod_gets_the_plugin_the_settings_and_the_history():
    pod = yaml.safe_load((DETECTOR / "daemonset.patch.yml").read_text())["spec"]["template"]["spec"]
    (container,), volumes = pod["containers"], {each["name"]: each for each in pod["volumes"]}
    mounts = {each["mountPath"]: volumes[each["name"]] for each in container["volumeMounts"]}
    for folder in ("/etc/hca-exporter", "/var/lib/hca-exporter"):
        assert mounts[folder]["hostPath"]["path"] == folder
    (rule,) = json.loads((DETECTOR / "monitor.json").read_text())["rules"]
    assert mounts[os.path.dirname(rule["path"])]["configMap"]["defaultMode"] == 0o755
