"""The front that needs no privilege: the model as ordinary files."""

import contextlib
import os
import shutil
import threading
from pathlib import Path
from typing import Self

from simulator.host import Host
from simulator.tree import Directory, File, Link, Node

_TICK_SECONDS = 0.05
# A moving sysfs value is padded with newlines to this size. Its file then never changes length,
# and one small write replaces it: a reader that holds it open sees no empty or partial value.
_MOVING_SIZE = 32


class PlainHost(Host):
    def __init__(self, sysfs: Path) -> None:
        super().__init__(sysfs)
        self.root.observer = self
        self._lock = threading.RLock()
        # Files that move or take writes, with what we last knew them to hold.
        self._watched: dict[File, bytes] = {}
        self._stopping = threading.Event()
        self._ticker = threading.Thread(target=self._tick, name="simulated traffic", daemon=True)

    def __enter__(self) -> Self:
        self.sysfs.mkdir(parents=True)
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        if self._ticker.is_alive():
            self._ticker.join()
        shutil.rmtree(self.sysfs)

    def start_traffic(self) -> None:
        super().start_traffic()
        if not self._ticker.is_alive():
            self._ticker.start()

    def refresh(self) -> None:
        """Hands the model what others wrote to its files, then rewrites those that moved."""
        with self._lock:
            for file in list(self._watched):
                if file.store:
                    self._take_write(file)
                content = file.content()
                if content.rstrip(b"\n") != self._watched.get(file, content).rstrip(b"\n"):
                    self._write(file, content)

    def added(self, node: Node) -> None:
        with self._lock:
            if isinstance(node, Directory):
                os.mkdir(self._place(node))
            elif isinstance(node, Link):
                os.symlink(node.target, self._place(node))
            elif isinstance(node, File):
                self._write(node, node.content())

    def removed(self, node: Node) -> None:
        with self._lock:
            for below in node.walk():
                if isinstance(below, File):
                    self._watched.pop(below, None)
            if isinstance(node, Directory):
                shutil.rmtree(self._place(node))
            else:
                os.unlink(self._place(node))

    def renamed(self, node: Node, old_path: str) -> None:
        with self._lock:
            os.rename(self.sysfs / old_path, self._place(node))

    def changed(self, file: File) -> None:
        with self._lock:
            self._watched.pop(file, None)
            self._write(file, file.content())

    def _place(self, node: Node) -> str:
        return f"{self.sysfs}/{node.path}"

    def _tick(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            # The model is renamed a moment before the disk is; the next tick catches up.
            with contextlib.suppress(FileNotFoundError):
                self.refresh()

    def _take_write(self, file: File) -> None:
        found = Path(self._place(file)).read_bytes()
        if found and found.rstrip(b"\n") != self._watched[file].rstrip(b"\n"):
            self._watched[file] = found
            with contextlib.suppress(OSError):  # A plain file cannot refuse a write.
                file.overwritten(found)

    def _write(self, file: File, content: bytes) -> None:
        if not file.held_open and not file.store:
            draft = self.sysfs / ".draft"
            draft.write_bytes(content)
            draft.replace(self._place(file))
        elif file.held_open and callable(file.source):
            _overwrite(self._place(file), content.ljust(_MOVING_SIZE, b"\n"))
        else:
            _overwrite(self._place(file), content)
        if callable(file.source) or file.store:
            self._watched[file] = content


def _overwrite(path: str, content: bytes) -> None:
    """Never empties the file; a change of length passes through the value and extra newlines."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o644)
    try:
        size = os.fstat(descriptor).st_size
        if 0 < size < len(content):
            os.pwrite(descriptor, b"\n" * (len(content) - size), size)
        os.pwrite(descriptor, content.ljust(size, b"\n"), 0)
        if size > len(content):
            os.ftruncate(descriptor, len(content))
    finally:
        os.close(descriptor)
