"""Mounts a FUSE filesystem from a thread of this process, and always gets rid of it again."""

import contextlib
import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

_LIMIT_SECONDS = 30


def _fusepy() -> Any:
    import fusepy  # Only when a mount is made: the demo runs without it.

    return fusepy


def caller_was_interrupted() -> bool:
    """Whether the process behind the current request has had a signal, as when it is killed."""
    return bool(_fusepy()._libfuse.fuse_interrupted())


class Mount:
    """A subclass adds fusepy's operations as methods; libfuse refuses those that it lacks."""

    use_ns = True

    def __init__(self, place: Path) -> None:
        self._place = place
        self._ready = threading.Event()
        self._leaving = False
        self._thread = threading.Thread(target=self._serve, name="simulated sysfs", daemon=True)

    def mount(self) -> None:
        self._place.mkdir(parents=True)
        # When it unmounts, libfuse makes an ignored SIGPIPE fatal. It leaves a handled one alone.
        signal.signal(signal.SIGPIPE, lambda *_: None)
        self._thread.start()
        self._ready.wait(_LIMIT_SECONDS)
        if not os.path.ismount(self._place):
            raise RuntimeError(f"cannot mount FUSE on {self._place}: is /dev/fuse usable?")
        # libfuse has taken these over, and would end only its own loop.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.getsignal(number))

    def unmount(self) -> None:
        """Ends libfuse's loop from inside, which works even while others hold files open."""
        self._leaving = True
        deadline = time.monotonic() + _LIMIT_SECONDS
        # A worker that finds ten others idle retires without waking the loop, so ask again.
        while self._thread.is_alive() and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                os.statvfs(self._place)
            self._thread.join(0.05)
        self._place.rmdir()

    def __call__(self, operation: str, *arguments: Any) -> Any:
        return getattr(self, operation)(*arguments)

    def init(self, _path: str) -> None:
        self._ready.set()

    def statfs(self, _path: str) -> dict[str, int]:
        if self._leaving:
            _fusepy().fuse_exit()
        return {"f_bsize": 4096, "f_namemax": 255}

    def _serve(self) -> None:
        try:
            _fusepy().FUSE(
                self,
                str(self._place),
                raw_fi=True,
                foreground=True,
                fsname="simulated-sysfs",
                direct_io=True,
                use_ino=True,
                atomic_o_trunc=True,
                big_writes=True,
                attr_timeout=0,
                entry_timeout=0,
                negative_timeout=0,
            )
        finally:
            self._ready.set()
