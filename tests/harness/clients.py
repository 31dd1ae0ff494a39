"""Clients that misbehave, for a daemon that the test has started on loopback."""

import contextlib
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from harness.tools import PATIENCE_SECONDS

_PAUSE_SECONDS = 0.5
# Longer than the daemon waits for a client that does not read.
_DEAF_SECONDS = 8


@dataclass
class Listener:
    """Each method is one visit. It returns the status that it got, or None for no answer."""

    port: int
    request: bytes  # a good request, up to but without its empty line
    tls: ssl.SSLContext | None = None
    leaving: threading.Event = field(default_factory=threading.Event)

    def idle(self) -> int | None:
        with self.connect() as link:
            return self._status(link)

    def trickle_headers(self) -> int | None:
        return self._trickle(self.request + b"X-Slow: ")

    def trickle_body(self) -> int | None:
        return self._trickle(self.request + b"Content-Length: 60000\r\n\r\n")

    def half_close(self) -> int | None:
        with self._open() as link:
            link.sendall(self.request[:10])
            link.shutdown(socket.SHUT_WR)
            return self._status(link)

    def never_read(self) -> None:
        with self._open() as link:
            link.sendall(self.request + b"\r\n")
            self.leaving.wait(_DEAF_SECONDS)

    def hang_up(self) -> None:
        with self._open() as link:
            link.sendall(self.request + b"\r\n")

    def huge_header(self) -> int | None:
        return self._send(self.request + b"X-Large: " + b"x" * 100_000 + b"\r\n\r\n")

    def huge_body(self) -> int | None:
        return self._send(self.request + b"Content-Length: 1000000000\r\n\r\n" + b"x" * 100_000)

    def garbage(self) -> int | None:
        """Neither HTTP nor a handshake."""
        with self.connect() as link:
            link.sendall(bytes(range(256)))
            return self._status(link)

    def half_a_handshake(self) -> int | None:
        with self.connect() as link:
            link.sendall(b"\x16\x03\x01\x02\x00\x01")
            return self._status(link)

    def distrust(self) -> None:
        """Breaks the handshake off on seeing the certificate."""
        trusting_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with self.connect() as link:
            trusting_nobody.wrap_socket(link, server_hostname="127.0.0.1").close()

    def authorize(self, credentials: str) -> int | None:
        first_line = self.request.partition(b"\r\n")[0]
        return self._send(first_line + f"\r\nAuthorization: {credentials}\r\n\r\n".encode())

    def connect(self) -> socket.socket:
        link = socket.socket()
        # With these the kernel buffers tens of kilobytes of a reply, not megabytes.
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        link.settimeout(PATIENCE_SECONDS)
        link.connect(("127.0.0.1", self.port))
        return link

    def _open(self) -> socket.socket:
        link = self.connect()
        return self.tls.wrap_socket(link, server_hostname="127.0.0.1") if self.tls else link

    def _send(self, request: bytes) -> int | None:
        with self._open() as link:
            with contextlib.suppress(OSError):  # The refusal may come before the end.
                link.sendall(request)
            return self._status(link)

    def _trickle(self, start: bytes) -> int | None:
        with self._open() as link:
            link.sendall(start)
            return self._status(link, meanwhile=b"x")

    def _status(self, link: socket.socket, meanwhile: bytes = b"") -> int | None:
        link.settimeout(_PAUSE_SECONDS)
        while not self.leaving.is_set():
            try:
                start = link.recv(12)
            except TimeoutError:
                if meanwhile:
                    link.sendall(meanwhile)
            else:
                return int(start[9:]) if start.startswith(b"HTTP/") else None
        return None


Visit = Callable[[Listener], int | None]


@contextlib.contextmanager
def crowd(
    listener: Listener, kinds: Sequence[Visit], size: int
) -> Iterator[dict[Visit, Counter[int | None]]]:
    """`size` clients, of each kind in turn, which come back whenever they are sent away.
    Gives the answers that each kind has had so far."""
    answers: dict[Visit, Counter[int | None]] = {kind: Counter() for kind in kinds}

    def keep_visiting(kind: Visit) -> None:
        while not listener.leaving.is_set():
            try:
                status = kind(listener)
            except OSError:
                status = None
            if not listener.leaving.is_set():
                answers[kind][status] += 1
            listener.leaving.wait(_PAUSE_SECONDS)

    listener.leaving.clear()
    with ThreadPoolExecutor(size) as pool:
        clients = [pool.submit(keep_visiting, kinds[n % len(kinds)]) for n in range(size)]
        try:
            yield answers
        finally:
            listener.leaving.set()
    for client in clients:
        client.result()
