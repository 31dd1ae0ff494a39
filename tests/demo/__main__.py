"""Serves a simulated host. Other arguments go to hca-exporter: see build/hca-exporter --help."""

import argparse
import contextlib
import itertools
import json
import os
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from demo import alerting
from demo.incidents import INCIDENTS
from demo.past import add_past
from demo.rack import Rack
from demo.scene import Scene
from harness import Prometheus, free_port
from harness.exporter import BINARY
from simulator import PlainHost, firmware

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# The exporter's settings that the demo has to know or has its own default for.
_SHARED = {
    "web.listen-address": "127.0.0.1:9791",
    "web.telemetry-path": "/metrics",
    "admin.listen-address": "127.0.0.1:9792",
    "admin.allow": "fault,reset",
    "log.level": "warn",
    "history.interval": "1s",
}
_FAULT = {
    "device": "hfi1_0",
    "opcodes": ["RC_RDMA_WRITE_ONLY"],
    "probability": 1,
    "duration": "30s",
}


def _parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser("scripts/run", description=__doc__, allow_abbrev=False)
    parser.add_argument("--demo", action="store_true", help="even if this host has adapters")
    parser.add_argument("--rack", action="store_true", help="many hosts, with staged faults")
    parser.add_argument(
        "--incident", action="append", choices=INCIDENTS, help="stage this; may be repeated"
    )
    parser.add_argument(
        "--prometheus",
        action="store_true",
        help="show the alerts in a local Prometheus; stages every incident unless some are named",
    )
    for name, default in _SHARED.items():
        parser.add_argument(f"--{name}", dest=name, default=default, help=argparse.SUPPRESS)
    options, passed_on = parser.parse_known_args()
    if options.rack and (options.incident or options.prometheus):
        parser.error("--rack stages its own faults, and has no Prometheus")
    return options, passed_on


def _say(text: str) -> None:
    print(text, flush=True)


def _local(address: str) -> str:
    return f"127.0.0.1{address}" if address.startswith(":") else address


@contextlib.contextmanager
def _exporter(arguments: list[str], preload: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Yields once it has said that it is ready, as it would to systemd, or has ended."""
    name = f"hca-exporter-demo-{secrets.token_hex(8)}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifications:
        notifications.bind(f"\0{name}")
        notifications.settimeout(0.1)
        environment = {**os.environ, **preload, "NOTIFY_SOCKET": f"@{name}"}
        with subprocess.Popen([str(BINARY), *arguments], env=environment) as process:
            try:
                while process.poll() is None:
                    with contextlib.suppress(TimeoutError):
                        if b"READY=1" in notifications.recv(4096):
                            break
                yield process
            finally:
                process.terminate()
                process.wait()


def _write_command(directory: Path, options: dict[str, str], preload: dict[str, str]) -> Path:
    """A script that runs hca-exporter on the simulated host."""
    paths = {name: options[f"path.{name}"] for name in ("sysfs", "procfs", "state")}
    settings = directory / "settings.yml"
    phy = {"enabled": bool(preload)}
    settings.write_text(json.dumps({"path": paths, "collector": {"phy": phy}}, indent=2) + "\n")
    variables = [f"{name}={value}" for name, value in preload.items()]
    words = ["env", f"HCA_SETTINGS={settings}", *variables, str(BINARY)]
    command = directory / "hca-exporter"
    command.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    command.chmod(0o700)
    return command


def _introduce(options: dict[str, str], token: Path, command: Path) -> None:
    web, admin = (_local(options[f"{which}.listen-address"]) for which in ("web", "admin"))
    _say(
        f"""
Serving a simulated host. Every value is synthetic. Ctrl-C stops it.
  Status   http://{web}/
  Metrics  http://{web}{options["web.telemetry-path"]}

In another terminal, ask whether it is fit for a job. Then try events, show mlx5_0, top or doctor:
  {shlex.quote(str(command))} check

To drop 1% of hfi1_0's RDMA writes for 30 s, and see them in rdma_hfi1_faults_injected_total:
  curl -sS -H "Authorization: Bearer $(cat {token})" \\
    -d '{json.dumps(_FAULT)}' \\
    http://{admin}/admin/fault
"""
    )


def _play(
    scene: Scene,
    incidents: list[str],
    exporter: subprocess.Popen[bytes],
    prometheus: Prometheus | None,
) -> int:
    """Takes a step every second for as long as the exporter runs, and returns its exit status."""
    steps = []
    for name in dict.fromkeys(incidents):
        _say(f"Staging: {INCIDENTS[name].story}")
        steps.append(INCIDENTS[name].play(scene))
    announced: set[str] = set()
    for second in itertools.count():
        scene.renew_uptime()
        scene.vary_traffic(second)
        for step in steps:
            next(step, None)
        if prometheus:
            for alert in sorted(alerting.firing(prometheus) - announced):
                _say(f"Firing: {alert}")
                announced.add(alert)
        with contextlib.suppress(subprocess.TimeoutExpired):
            exporter.wait(1)
            break
    return exporter.returncode


def _run_rack(
    directory: Path, address: str, passed_on: list[str], running: contextlib.ExitStack
) -> int:
    port = int(address.rpartition(":")[2]) or free_port()
    rack = Rack(directory, port, lambda flags: _exporter([*flags, *passed_on], {}), running)
    if rack.daemons[-1].returncode is None:
        rack.stage_faults()
        _say(rack.introduction())
    return rack.daemons[-1].wait()


def _run(options: argparse.Namespace, passed_on: list[str], running: contextlib.ExitStack) -> int:
    directory = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="hca-demo-")))
    if options.rack:
        return _run_rack(directory, vars(options)["web.listen-address"], passed_on, running)
    scene = Scene(running.enter_context(PlainHost(directory / "sys")))
    scene.host.start_traffic()
    token = directory / "token"
    token.touch(0o600)
    token.write_text(secrets.token_hex(16))
    settings = {name: vars(options)[name] for name in _SHARED}
    for name, value in settings.items():
        # The links that the demo prints, and its Prometheus, have to know the port.
        if name.endswith("listen-address") and value.endswith(":0"):
            settings[name] = f"{value[:-1]}{free_port()}"
    paths = {"path.sysfs": "sys", "path.state": "state", "admin.token-file": token.name}
    paths["path.procfs"] = scene.procfs.name
    settings |= {name: str(directory / file) for name, file in paths.items()}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    # The simulated firmware is reached through a small library, which needs a C compiler.
    preload = firmware.preload(scene.host, directory) if shutil.which("cc") else {}
    flags += ["--collector.phy", "--collector.phy.min-interval=2s"] if preload else []
    exporter = running.enter_context(_exporter([*flags, *passed_on], preload))
    if exporter.returncode is not None:
        return exporter.returncode
    # With other flags, the history may be off or the page out of reach.
    with contextlib.suppress(OSError, AssertionError):
        status_url = f"http://{_local(settings['web.listen-address'])}/"
        add_past(directory / "state", status_url, exporter.pid)
    _introduce(settings, token, _write_command(directory, settings, preload))
    if not preload:
        _say("There is no C compiler to build the simulated firmware, so no optic can be seen.")
    if not options.prometheus:
        return _play(scene, options.incident or [], exporter, None)
    target, path = _local(settings["web.listen-address"]), settings["web.telemetry-path"]
    prometheus = running.enter_context(alerting.start_prometheus(directory / "tsdb", target, path))
    _say(f"Alerts, which here wait 2 s and not minutes: {prometheus.url}/api/v1/alerts")
    _say(f"What to do about each: {prometheus.url}/user/alerts.html")
    alerting.wait_until_host_is_known(prometheus)
    return _play(scene, options.incident or list(INCIDENTS), exporter, prometheus)


def _stop(*_: object) -> None:
    # A second Ctrl-C must not cut the cleaning short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def main() -> int:
    options, passed_on = _parse_arguments()
    for number in _STOP_SIGNALS:
        signal.signal(number, _stop)
    with contextlib.ExitStack() as running:
        status = _run(options, passed_on, running)
    return status


if __name__ == "__main__":
    sys.exit(main())
