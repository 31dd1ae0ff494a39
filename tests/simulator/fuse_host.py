"""The front that behaves like the kernel: it can refuse, hang and count."""

import errno
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from simulator.fuse_mount import caller_was_interrupted
from simulator.fuse_operations import Access, Operations
from simulator.host import Host
from simulator.tree import File, Value, error


class Hook:
    """Trouble on some paths, until `release()` or the end of a `with` block."""

    def __init__(self, kind: str, pattern: str, action: Callable[["Hook", Access], None]) -> None:
        self.kind = kind
        self.pattern = pattern
        self.action = action
        self.hits = 0
        self.reached = threading.Event()
        self.released = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        self.released.set()

    def block(self) -> None:
        """Holds the caller until the release. FUSE would keep a killed one alive, so let it go."""
        while not self.released.wait(0.1):
            if caller_was_interrupted():
                raise error(errno.EINTR)


class FuseHost(Host):
    """A `pattern` is a path, which covers all below it, or a glob on paths free of links."""

    def __init__(self, sysfs: Path) -> None:
        super().__init__(sysfs)
        self.recording = True
        self.firmware_delay = 0.0  # seconds a command
        self._accesses: list[Access] = []
        self._commands: Counter[str] = Counter()
        self._hooks: list[Hook] = []
        self._lock = threading.Lock()
        self._leaving = threading.Event()
        self._operations = Operations(sysfs, self.root, self)

    def __enter__(self) -> Self:
        self._operations.mount()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        for hook in self._hooks:
            hook.release()
        self._operations.unmount()

    def hook(self, pattern: str, on: str, action: Callable[[Hook, Access], None]) -> Hook:
        """Runs `action` before each "open", "read", "write" or "list". It may raise OSError."""
        hook = Hook(on, self._resolve(pattern), action)
        self._hooks = [*(kept for kept in self._hooks if not kept.released.is_set()), hook]
        if self._leaving.is_set():
            hook.release()
        return hook

    def fail(self, pattern: str, code: int, on: str = "read") -> Hook:
        def refuse(*_: object) -> None:
            raise error(code)

        return self.hook(pattern, on, refuse)

    def hang(self, pattern: str, on: str = "read") -> Hook:
        return self.hook(pattern, on, lambda hook, _: hook.block())

    def slow(self, pattern: str, seconds: float, on: str = "read") -> Hook:
        def pause(hook: Hook, _: Access) -> None:
            hook.released.wait(seconds)

        return self.hook(pattern, on, pause)

    def at_write(self, number: int, action: Callable[[Hook], object], pattern: str = "*") -> Hook:
        """Runs `action` before the write of that number, counted from 1 and from now."""

        def once(hook: Hook, _: Access) -> None:
            if hook.hits == number:
                action(hook)

        return self.hook(pattern, "write", once)

    def script(self, path: str, values: Iterable[Value | OSError]) -> None:
        """Gives each read of a file the next value or error, and the last one from then on."""
        remaining = list(values)

        def following() -> Value:
            value = remaining.pop(0) if len(remaining) > 1 else remaining[0]
            if isinstance(value, OSError):
                raise value
            return value

        self.set(path, following)

    def opens(self, pattern: str = "*") -> list[Access]:
        return self.accesses(pattern, "open")

    def reads(self, pattern: str = "*") -> list[Access]:
        return self.accesses(pattern, "read")

    def writes(self, pattern: str = "*") -> list[Access]:
        return self.accesses(pattern, "write")

    def listings(self, pattern: str = "*") -> list[Access]:
        return self.accesses(pattern, "list")

    def accesses(self, pattern: str = "*", kind: str | None = None) -> list[Access]:
        """What was tried since `forget()`, in order, whether or not it succeeded."""
        pattern = self._resolve(pattern)
        tried = list(self._accesses)
        return [one for one in tried if kind in (None, one.kind) and _covers(pattern, one.path)]

    def open_files(self, pattern: str = "*") -> list[str]:
        """A path for each open descriptor. A close arrives a moment after it has returned."""
        pattern = self._resolve(pattern)
        paths = [file.path for file, _ in list(self._operations.held.values())]
        return [path for path in paths if _covers(pattern, path)]

    def firmware_commands(self, pattern: str = "*") -> int:
        """What the reads since `forget()` would have cost."""
        pattern = self._resolve(pattern)
        with self._lock:
            return sum(count for path, count in self._commands.items() if _covers(pattern, path))

    def forget(self) -> None:
        with self._lock:
            self._accesses.clear()
            self._commands.clear()

    def admit(self, access: Access) -> None:
        if self.recording:
            self._accesses.append(access)
        for hook in self._hooks:
            applies = hook.kind == access.kind and not hook.released.is_set()
            if applies and _covers(hook.pattern, access.path):
                with self._lock:
                    hook.hits += 1
                hook.reached.set()
                hook.action(hook, access)

    def generate(self, file: File) -> bytes:
        with self._lock:
            commands = file.cost() if file.cost else 0
            if commands and self.recording:
                self._commands[file.path] += commands
        if commands and self.firmware_delay:
            self._leaving.wait(commands * self.firmware_delay)
        return file.content()

    def _resolve(self, pattern: str) -> str:
        """Follows the links in as much of a pattern as exists."""
        node = self.root.find(pattern)
        if node:
            return node.path or "*"
        above, name = os.path.split(pattern)
        return os.path.join(self._resolve(above), name) if above else pattern


def _covers(pattern: str, path: str) -> bool:
    return path.startswith(f"{pattern}/") or fnmatchcase(path, pattern)
