"""Runs in the guest, and answers the host's requests: a line of JSON in, a line of JSON out."""

import json
import subprocess
import sys
import urllib.request
from collections.abc import Callable

children: dict[int, subprocess.Popen[bytes]] = {}


def run(command: str) -> tuple[int, str, str]:
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command], stdin=subprocess.DEVNULL, capture_output=True
    )
    return (
        done.returncode,
        done.stdout.decode(errors="replace"),
        done.stderr.decode(errors="replace"),
    )


def start(command: str, log: str) -> int:
    with open(log, "wb") as output:
        child = subprocess.Popen(
            ["bash", "-ec", command], stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    children[child.pid] = child
    return child.pid


def status(pid: int) -> int | None:
    return children[pid].poll()


def stop(pid: int) -> int:
    children[pid].terminate()
    return children[pid].wait()


def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def get(url: str) -> str | None:
    try:
        with urllib.request.urlopen(url) as reply:
            return str(reply.read().decode())
    except OSError:
        return None


ACTIONS: dict[str, Callable[..., object]] = {
    "run": run,
    "start": start,
    "status": status,
    "stop": stop,
    "read": read,
    "get": get,
}

if __name__ == "__main__":
    print(json.dumps("ready"), flush=True)
    for line in sys.stdin:
        action, *arguments = json.loads(line)
        print(json.dumps(ACTIONS[action](*arguments)), flush=True)
