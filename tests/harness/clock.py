"""A clock that a test can move, for the programs that it starts."""

import os
from pathlib import Path

from harness.tools import unavailable

# ASan's allocator would ask the time under its lock, and libfaketime allocates to answer.
_ASAN_OPTIONS = ":verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1"


class FakeClock:
    """Start a program with `env`. Its monotonic clock moves too only if `monotonic`."""

    def __init__(self, folder: Path, monotonic: bool) -> None:
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        self._offset = folder / "clock-offset"
        self.set(0)
        self.env = os.environ | {
            "LD_PRELOAD": str(library or unavailable("libfaketime is not installed")),
            "FAKETIME_TIMESTAMP_FILE": str(self._offset),
            "FAKETIME_NO_CACHE": "1",
            "NO_FAKE_STAT": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "0" if monotonic else "1",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + _ASAN_OPTIONS,
        }

    def set(self, seconds_ahead: int) -> None:
        draft = self._offset.with_suffix(".next")
        draft.write_text(f"{seconds_ahead:+}\n")
        draft.rename(self._offset)
