"""Answers the kernel's FUSE requests from a tree."""

import errno
import itertools
import os
import stat
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from simulator.fuse_mount import Mount
from simulator.tree import Descriptor, Directory, File, Link, Node, error


@dataclass(frozen=True, slots=True)
class Access:
    """One thing that a process did: an "open" of a file, a "read", a "write" or a "list"."""

    kind: str
    path: str
    flags: int = 0
    offset: int = 0
    size: int = 0
    data: bytes = b""


class Supervisor(Protocol):
    def admit(self, access: Access) -> None:
        """Sees each access before it happens, and may block or raise OSError."""

    def generate(self, file: File) -> bytes:
        """Produces a file's content."""


class Operations(Mount):
    def __init__(self, place: Path, root: Directory, supervisor: Supervisor) -> None:
        super().__init__(place)
        self._root = root
        self._supervisor = supervisor
        self._numbers = itertools.count(1)
        self._owner = {"st_uid": os.getuid(), "st_gid": os.getgid(), "st_nlink": 1}
        self.held: dict[int, tuple[File, Descriptor]] = {}

    def getattr(self, path: str, info: Any = None) -> dict[str, int]:
        node = self.held[info.fh][0] if info and info.fh in self.held else self._find(path)
        size = node.size if isinstance(node, File) else 0
        return {"st_mode": _mode(node), "st_ino": node.inode, "st_size": size, **self._owner}

    def readlink(self, path: str) -> str:
        node = self._find(path)
        if not isinstance(node, Link):
            raise error(errno.EINVAL)
        return node.target

    def opendir(self, path: str) -> int:
        _enter(self._find(path))
        return 0

    def readdir(self, path: str, _number: int) -> list[tuple[str, dict[str, int], int]]:
        node = _enter(self._find(path))
        self._supervisor.admit(Access("list", node.path))
        entries = [(".", node), ("..", node.parent or node), *node.children.items()]
        return [(name, {"st_mode": _mode(n), "st_ino": n.inode}, 0) for name, n in entries]

    def open(self, path: str, info: Any) -> int:
        file = self._find(path)
        assert isinstance(file, File)
        self._supervisor.admit(Access("open", file.path, flags=info.flags))
        file.open(info.flags)
        info.fh = next(self._numbers)
        info.nonseekable = not file.seekable
        self.held[info.fh] = (file, Descriptor(partial(self._supervisor.generate, file)))
        return 0

    def read(self, _path: str, size: int, offset: int, info: Any) -> bytes:
        file, descriptor = self.held[info.fh]
        self._admit_held(file, Access("read", file.path, offset=offset, size=size))
        return file.read(descriptor, offset, size)

    def write(self, _path: str, data: bytes, offset: int, info: Any) -> int:
        file, _ = self.held[info.fh]
        self._admit_held(file, Access("write", file.path, offset=offset, size=len(data), data=data))
        file.write(data)
        return len(data)

    def truncate(self, *_: Any) -> int:
        return 0  # Kernel files accept it and change nothing.

    def release(self, _path: str, info: Any) -> int:
        del self.held[info.fh]
        return 0

    def _admit_held(self, file: File, access: Access) -> None:
        self._supervisor.admit(access)
        if file.gone:
            raise error(file.errno_when_gone)

    def _find(self, path: str) -> Node:
        """The kernel has already resolved any links."""
        node: Node = self._root
        for name in filter(None, path.split("/")):
            above = _enter(node)
            child = above.children.get(name) or above.former.get(name)
            if child is None or child.gone:
                raise error(errno.ENOENT)
            node = child
        return node


def _enter(node: Node) -> Directory:
    if not isinstance(node, Directory):
        raise error(errno.ENOTDIR)
    if node.forbidden:
        raise error(errno.EACCES)
    return node


def _mode(node: Node) -> int:
    if isinstance(node, File):
        return stat.S_IFREG | node.mode
    return stat.S_IFDIR | 0o755 if isinstance(node, Directory) else stat.S_IFLNK | 0o777
