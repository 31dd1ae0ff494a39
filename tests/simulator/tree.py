"""The files, directories and links of a simulated sysfs, apart from how they are served."""

from __future__ import annotations

import errno
import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

# Numbers and text get the kernel's trailing newline; bytes are served as they are.
Value = int | str | bytes
Source = Value | Callable[[], Value]

_inodes = itertools.count(1)


def encode(value: Value) -> bytes:
    return value if isinstance(value, bytes) else os.fsencode(f"{value}\n")


def error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class Observer(Protocol):
    """Told of each change to a tree."""

    def added(self, node: Node) -> None:
        ...

    def removed(self, node: Node) -> None:
        ...

    def renamed(self, node: Node, old_path: str) -> None:
        ...

    def changed(self, file: File) -> None:
        ...


class Node:
    def __init__(self) -> None:
        self.inode = next(_inodes)
        self.name = ""
        self.parent: Directory | None = None
        self.observer: Observer | None = None
        self.gone = False

    @property
    def path(self) -> str:
        """The path from the root, through no link."""
        return os.path.join(self.parent.path, self.name) if self.parent else ""

    def walk(self) -> Iterator[Node]:
        yield self

    def remove(self) -> None:
        assert self.parent
        del self.parent.children[self.name]
        for node in self.walk():
            node.gone = True
        if self.observer:
            self.observer.removed(self)

    def rename(self, name: str) -> None:
        assert self.parent and name not in self.parent.children
        old_path = self.path
        self.parent.children[name] = self.parent.former[self.name] = self
        del self.parent.children[self.name]
        self.name = name
        if self.observer:
            self.observer.renamed(self, old_path)


@dataclass
class Descriptor:
    """One open of a file. `generate` runs the driver's handler and pays what that costs."""

    generate: Callable[[], bytes]
    buffer: bytes | None = None


class File(Node):
    """A sysfs attribute. Subclasses follow the rules of other kinds of kernel file."""

    seekable = True
    size = 4096
    errno_when_gone = errno.ENODEV
    # Whether readers may hold it open, so that it has to change in place.
    held_open = True

    def __init__(
        self,
        source: Source,
        mode: int = 0o444,
        cost: Callable[[], int] | None = None,
        store: Callable[[bytes], None] | None = None,
    ) -> None:
        """`cost` gives the firmware commands behind a read; `store` handles a write."""
        super().__init__()
        self.source = source
        self.mode = mode
        self.cost = cost
        self.store = store

    def content(self) -> bytes:
        return encode(self.source() if callable(self.source) else self.source)

    def set(self, source: Source) -> None:
        self.source = source
        if self.observer:
            self.observer.changed(self)

    def open(self, flags: int) -> None:
        """sysfs checks the mode itself, even for root."""
        needed = {os.O_RDONLY: [0o444], os.O_WRONLY: [0o222], os.O_RDWR: [0o444, 0o222]}
        if not all(self.mode & bits for bits in needed[flags & os.O_ACCMODE]):
            raise error(errno.EACCES)

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        if offset == 0 or descriptor.buffer is None:
            descriptor.buffer = descriptor.generate()
        return descriptor.buffer[offset : offset + size]

    def write(self, data: bytes) -> None:
        if not self.store:
            raise error(errno.EINVAL)
        self.store(data)

    def overwritten(self, data: bytes) -> None:
        """Takes what the plain front found in the file: the last of any number of writes."""
        self.write(data)


class Link(Node):
    def __init__(self, target: str) -> None:
        super().__init__()
        self.target = target


N = TypeVar("N", bound=Node)


class Directory(Node):
    def __init__(self) -> None:
        super().__init__()
        self.children: dict[str, Node] = {}
        # Names before a rename. FUSE names a held directory by the path that opened it.
        self.former: dict[str, Node] = {}
        # Whether FUSE refuses to list it or to look inside it.
        self.forbidden = False

    def walk(self) -> Iterator[Node]:
        yield self
        for child in list(self.children.values()):
            yield from child.walk()

    def add(self, path: str, node: N) -> N:
        """Puts a node at `path`, making the directories above it and replacing what is there."""
        above, _, name = path.rpartition("/")
        parent = self.directory(above)
        if name in parent.children:
            parent.children[name].remove()
        node.name, node.parent, node.observer = name, parent, self.observer
        parent.children[name] = node
        if self.observer:
            self.observer.added(node)
        return node

    def directory(self, path: str) -> Directory:
        """Finds or makes a directory."""
        found = self
        for name in filter(None, path.split("/")):
            child = found.find(name) or found.add(name, Directory())
            assert isinstance(child, Directory), f"{child.path} is not a directory"
            found = child
        return found

    def link(self, path: str, target: Node) -> Link:
        """Like the kernel's, the link's text ends in the target's name, even an ancestor's."""
        above = self.directory(os.path.dirname(path))
        way = os.path.relpath(os.path.dirname(f"/{target.path}"), f"/{above.path}")
        return self.add(path, Link(os.path.join(way, target.name).removeprefix("./")))

    def fill(self, files: Mapping[str, Source]) -> None:
        for path, source in files.items():
            self.add(path, File(source))

    def find(self, path: str, follow: bool = True) -> Node | None:
        """Resolves a path as the kernel would. `follow` applies to its last part."""
        node: Node | None = self
        names = [name for name in path.split("/") if name not in ("", ".")]
        for index, name in enumerate(names, 1):
            if not isinstance(node, Directory):
                return None
            above = node
            node = above.parent if name == ".." else above.children.get(name)
            if isinstance(node, Link) and (follow or index < len(names)):
                node = above.find(node.target)
        return node

    def get(self, path: str, follow: bool = True) -> Node:
        node = self.find(path, follow)
        if node is None:
            raise FileNotFoundError(os.path.join(self.path, path))
        return node

    def file(self, path: str) -> File:
        node = self.get(path)
        assert isinstance(node, File), f"{node.path} is not a file"
        return node

    def set(self, path: str, source: Source) -> None:
        """Changes a file's content, keeping its rules, or makes a new sysfs attribute."""
        if self.find(path):
            self.file(path).set(source)
        else:
            self.add(path, File(source))
