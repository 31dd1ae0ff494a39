"""The files that clear counters."""

from collections.abc import Callable, Iterable

from simulator.debugfs.files import DebugFile
from simulator.debugfs.mlx5_commands import Command
from simulator.tree import Directory, File


class Resets:
    """One adapter's reset files. While `ignored`, a write reports success and clears nothing."""

    def __init__(self) -> None:
        self.ignored = False

    def add_mlx5_reset(self, directory: Directory, command: Command) -> None:
        def clear() -> None:
            _clear_timing(command)
            command.failed = 0

        directory.add("reset", DebugFile(b"", 0o200, store=self._on_write(clear)))

    def mlx5_average(self, command: Command) -> Callable[[bytes], None]:
        """Before there was `reset`, a write to `average` cleared it and `n`, but no failures."""
        return self._on_write(lambda: _clear_timing(command))

    def add_clear_diag(self, directory: Directory, counters: Iterable[str], old: bool) -> None:
        def clear() -> None:
            for name in counters:
                directory.set(name, 0)

        text, mode = (b"This file is write only\n", 0o666) if old else (b"", 0o200)
        directory.add("clear_diag", File(text, mode, store=self._on_write(clear)))

    def _on_write(self, clear: Callable[[], None]) -> Callable[[bytes], None]:
        def store(_: bytes) -> None:
            if not self.ignored:
                clear()

        return store


def _clear_timing(command: Command) -> None:
    command.run(0, command.nanoseconds, command.completed.rate)
