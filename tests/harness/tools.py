"""Small helpers for programs, ports, HTTP and waiting."""

import http.client
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar
from urllib.parse import urlsplit

PROJECT = Path(__file__).resolve().parents[2]
# Generous, for sanitizer builds on busy machines. No passing test waits this long.
PATIENCE_SECONDS = 60.0

T = TypeVar("T")


def unavailable(reason: str) -> NoReturn:
    """Skips the test, or fails it in CI, where everything must be installed."""
    import pytest  # The demo uses this module without pytest.

    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_tool(name: str) -> str:
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    return path or unavailable(f"{name} is not installed")


def run(*command: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end and captures its output as text."""
    options = {"timeout": PATIENCE_SECONDS, "errors": "backslashreplace", **options}
    return subprocess.run(command, capture_output=True, text=True, **options)


def wait_until(
    condition: Callable[[], T | None], what: str = "", timeout: float = PATIENCE_SECONDS
) -> T:
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what or condition}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return result


def free_port() -> int:
    """A loopback port below the kernel's ephemeral range, so that no client takes it meanwhile.

    It is left in TIME_WAIT for a minute. That keeps it from every other caller, in any process, but
    not from a server, which binds with SO_REUSEADDR.
    """
    while True:
        port = 10000 + secrets.randbelow(22000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.listen()
            with socket.create_connection(("127.0.0.1", port)):
                probe.accept()[0].close()
        return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.body)


def fetch(
    url: str,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | str | None = None,
    tls: ssl.SSLContext | None = None,
) -> Response:
    """One request, with no proxy, redirect or decompression. Any status is a result."""
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, timeout=PATIENCE_SECONDS, context=tls)
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc, timeout=PATIENCE_SECONDS)
    )
    try:
        connection.request(method, url.partition(parts.netloc)[2], body, headers or {})
        reply = connection.getresponse()
        return Response(reply.status, reply.headers, reply.read())
    finally:
        connection.close()
