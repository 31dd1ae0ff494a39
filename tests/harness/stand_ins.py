"""One loopback server that stands in for many daemons, and tells them apart by the Host header."""

import contextlib
import json
import selectors
import socket
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

# JSON, the bytes of a whole response, or None for a host that never answers. A function gives one
# of those for each request.
Answer = dict[str, Any] | bytes | None | Callable[[], Any]


def response(body: bytes, status: str = "200 OK", *headers: str) -> bytes:
    head = [f"HTTP/1.1 {status}", f"Content-Length: {len(body)}", "Connection: close", *headers]
    return "\r\n".join([*head, "", ""]).encode() + body


class StandIns:
    def __init__(self, folder: Path) -> None:
        self.answers: dict[str, Answer] = {}
        self.requests: list[str] = []
        self._names = folder / "stand-in-hosts"
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self.port = self._listener.getsockname()[1]
        self._held: list[socket.socket] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        for connection in (self._listener, *self._held):
            connection.close()

    def flag(self) -> str:
        """Maps the name of each answer to this server, so that none is looked up."""
        self._names.write_text("".join(f"127.0.0.1 {name}\n" for name in self.answers))
        return f"--remote.hosts-file={self._names}"

    def operand(self, names: Iterable[str] | None = None) -> str:
        return f"{','.join(names or self.answers)}:{self.port}"

    def _serve(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            while not self._stopping.is_set():
                for key, _ in selector.select(0.05):
                    if key.data is None:
                        connection = self._listener.accept()[0]
                        selector.register(connection, selectors.EVENT_READ, connection)
                    else:
                        selector.unregister(key.data)
                        self._answer(key.data)

    def _answer(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError):
            request = connection.recv(65536).decode()
            self.requests.append(request)
            answer = self.answers.get(request.partition("Host: ")[2].partition(":")[0], b"")
            answer = answer() if callable(answer) else answer
            if answer is None:
                self._held.append(connection)
                return
            if isinstance(answer, dict):
                answer = response(json.dumps(answer).encode())
            connection.sendall(answer)
        connection.close()
