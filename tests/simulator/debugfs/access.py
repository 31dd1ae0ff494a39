"""The ways in which a mounted debugfs keeps a process out."""

import errno
import os

from simulator.fuse_host import FuseHost, Hook
from simulator.fuse_operations import Access
from simulator.tree import error


def forbid(host: FuseHost, forbidden: bool = True) -> None:
    """Treats every process as one without privilege: the root of debugfs is 0700."""
    host.root.directory("kernel/debug").forbidden = forbidden


def lock_down(host: FuseHost) -> Hook:
    """Kernel lockdown: only files with no mode bits beyond 0444 open, and only for reading."""

    def check(_: Hook, access: Access) -> None:
        if host.root.file(access.path).mode & ~0o444 or access.flags & os.O_ACCMODE:
            raise error(errno.EPERM)

    host.set("kernel/security/lockdown", "none [integrity] confidentiality")
    return host.hook("kernel/debug", "open", check)
