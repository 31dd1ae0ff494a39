"""The kinds of file in debugfs, each with its own rules for reading."""

import errno
from collections.abc import Callable

from simulator.adapter import Adapter
from simulator.tree import Descriptor, Directory, File, error

_PAGE = 4096


class DebugFile(File):
    """Runs its handler for every read, the one that finds the end of the file included."""

    size = 0
    errno_when_gone = errno.EIO
    held_open = False

    def open(self, flags: int) -> None:
        """Unlike sysfs, debugfs lets root open a file whatever its mode."""

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        if not self.mode & 0o444:
            raise error(errno.EINVAL)
        return descriptor.generate()[offset : offset + size]


class NumberFile(DebugFile):
    """debugfs_create_u64 and its kin: pread and lseek give ESPIPE."""

    seekable = False

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        return File.read(self, descriptor, offset, size)


class SeqFile(DebugFile):
    """Gives whole lines, at most a page at a time, so a short read is not the end."""

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        page = File.read(self, descriptor, offset, _PAGE)
        if len(page) == _PAGE:
            page = page[: page.rfind(b"\n") + 1] or page
        return page[:size]


class HazardFile(DebugFile):
    """A file that no scrape may open. Opening it leaves a line in the host's kernel log."""

    def __init__(self, log: list[str], mode: int = 0o644) -> None:
        super().__init__(b"", mode)
        self._log = log

    def open(self, flags: int) -> None:
        self._log.append(f"harm: {self.path} was opened")


class DebugDirectory:
    directory: Directory

    def path(self, relative: str = "") -> str:
        """A path or pattern below it, as the host's methods take it."""
        return f"{self.directory.path}/{relative}".rstrip("/")


def lines(rows: Callable[[], list[str]]) -> Callable[[], bytes]:
    """A source for a file of lines, which is empty when there are none."""
    return lambda: "".join(f"{row}\n" for row in rows()).encode()


def adapter_directory(adapter: Adapter, path: str) -> Directory:
    """Makes a directory in debugfs that goes when the adapter does."""
    directory = adapter.host.root.directory(f"kernel/debug/{path}")
    adapter.owned.append(directory)
    return directory
