"""Simulated time, and quantities that grow with it."""

import time


class Clock:
    """Seconds since the simulated boot. It stands still until started, so values are repeatable."""

    def __init__(self, uptime: float = 1000) -> None:
        self._base = uptime
        self._started: float | None = None

    def now(self) -> float:
        return self._base + (0 if self._started is None else time.monotonic() - self._started)

    def start(self) -> None:
        if self._started is None:
            self._started = time.monotonic()

    def advance(self, seconds: float) -> None:
        self._base += seconds


class Meter:
    """A count that has grown at `rate` a second since `since`. Call it for its value."""

    def __init__(self, clock: Clock, rate: float, since: float = 0, start: int = 0) -> None:
        self._clock = clock
        # One tuple, so that another thread never sees half of a change.
        self._line = (start, since, rate)

    def __call__(self) -> int:
        start, since, rate = self._line
        return start + int(rate * (self._clock.now() - since))

    @property
    def rate(self) -> float:
        return self._line[2]

    @rate.setter
    def rate(self, rate: float) -> None:
        self._line = (self(), self._clock.now(), rate)
