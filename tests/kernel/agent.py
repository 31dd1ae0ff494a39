"""Runs in the guest, and answers the host's requests: a line of JSON in, a line of JSON out."""

import http.client
import json
import os
import signal
import subprocess
import sys
import urllib.request
from collections.abc import Callable

children: dict[int, subprocess.Popen[bytes]] = {}
kernel_messages = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)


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


def stop(pid: int, how: int = signal.SIGTERM) -> int:
    children[pid].send_signal(how)
    return children[pid].wait()


def read(path: str) -> str:
    with open(path, errors="replace") as file:
        return file.read()


def write(path: str, text: str) -> str | None:
    """Returns the error, if there is one."""
    try:
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
    except OSError as error:
        return str(error)
    return None


def kernel_log() -> list[str]:
    """The kernel's messages since the last call."""
    lines: list[str] = []
    while True:
        try:
            record = os.read(kernel_messages, 8192).decode(errors="replace")
        except BrokenPipeError:
            record = ";(messages were lost)"
        except BlockingIOError:
            return lines
        lines.append(record.partition(";")[2].partition("\n")[0])


def request(
    port: int, method: str, path: str, body: str | None, headers: dict[str, str]
) -> tuple[int, str]:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, body, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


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
    "write": write,
    "kernel_log": kernel_log,
    "request": request,
    "get": get,
}

if __name__ == "__main__":
    print(json.dumps("ready"), flush=True)
    for line in sys.stdin:
        action, *arguments = json.loads(line)
        print(json.dumps(ACTIONS[action](*arguments)), flush=True)
