"""A hw_counters/ directory, and the kernel's cache in front of it."""

from collections.abc import Mapping
from functools import partial

from simulator.tree import Directory, File, Source


class Cache:
    """Says what each read costs.

    The kernel keeps a refresh for 10 ms, which is enough for one pass over the directory. FUSE is
    too slow for that, so here a refresh lasts until some file is read a second time.
    """

    def __init__(self, refresh_cost: int, key: str | None) -> None:
        self._refresh_cost = refresh_cost
        self._key = key
        self._read: set[str] = set()
        self._fresh = False

    def cost(self, name: str) -> int:
        if name in self._read:
            self._read.clear()
            self._fresh = False
        self._read.add(name)
        if self._fresh:
            return 0
        self._fresh = self._key in (None, name)
        return self._refresh_cost


def add_hw_counters(parent: Directory, counters: Mapping[str, Source], cache: Cache) -> None:
    if not counters:
        return
    directory = parent.directory("hw_counters")
    directory.add("lifespan", File(12, mode=0o644))
    for name, source in counters.items():
        directory.add(name, File(source, cost=partial(cache.cost, name)))
