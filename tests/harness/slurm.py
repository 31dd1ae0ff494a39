"""A real Slurm cluster of one node, with a network of its own that has only loopback."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.tools import require_tool, run, unavailable, wait_until

NODE = "gpu001"

_SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation={folder}/controller
SlurmdSpoolDir={folder}/node
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/linear
MpiDefault=none
MailProg=/bin/true
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmdParameters=config_overrides
Prolog={script}
HealthCheckProgram={script}
HealthCheckInterval=1
SchedulerParameters=nohold_on_prolog_fail
RebootProgram=/bin/true
NodeName={node} NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes={node} Default=YES
"""

# The namespaces end with their first process, and with them everything that Slurm has started.
_START = """
ip link set lo up && ip address add 127.0.0.2/8 dev lo || exit
"$1" -D & "$2" -D -N "$3" & touch "$4"; wait
"""


class Slurm:
    """Installed under a prefix of its own, as it is at many sites."""

    def __init__(self, folder: Path, script: Path) -> None:
        if os.geteuid() != 0:
            unavailable("slurmd needs root")
        self.folder = folder
        for place, name in (("sbin", "slurmd"), ("sbin", "slurmctld"), ("bin", "scontrol")):
            (folder / place).mkdir(parents=True, exist_ok=True)
            shutil.copy(require_tool(name), folder / place)
        self.settings = folder / "slurm.conf"
        host = socket.gethostname().partition(".")[0]
        self.settings.write_text(
            _SETTINGS.format(host=host, folder=folder, script=script, node=NODE)
        )
        self._environment = os.environ | {"SLURM_CONF": str(self.settings)}

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        ready = self.folder / "ready"
        daemons = [self.folder / "sbin" / name for name in ("slurmctld", "slurmd")]
        apart = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [*apart, "sh", "-c", _START, "sh", *daemons, NODE, ready],
                env=self._environment,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(ready.exists, "Slurm's network")
            wait_until(lambda: "IDLE" in self.node()[0], "slurmd")
            yield
        finally:
            self._process.kill()
            self._process.wait()

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        inside = ["nsenter", f"--net=/proc/{self._process.pid}/ns/net"]
        return run(*inside, *command, env=self._environment, cwd=self.folder)

    def update(self, *changes: str) -> None:
        result = self.run("scontrol", "update", f"NodeName={NODE}", *changes)
        assert result.returncode == 0, result.stderr

    def node(self) -> tuple[str, str]:
        """Its state and its reason."""
        shown = self.run("scontrol", "show", "node", NODE).stdout
        state = re.search(r" State=(\S+)", shown)
        reason = re.search(r" Reason=(.*) \[root@", shown)
        return state[1] if state else "", reason[1] if reason else ""
