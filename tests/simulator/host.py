"""The model of a host, which both fronts serve."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from simulator import pci
from simulator.adapter import Adapter
from simulator.clock import Clock, Meter
from simulator.models import MODELS, Model
from simulator.topology import Slot
from simulator.tree import Directory, Source


class Host:
    """Paths given to its methods are relative to `sysfs`, and may lead through links."""

    def __init__(self, sysfs: Path) -> None:
        self.sysfs = sysfs
        self.debugfs = sysfs / "kernel/debug"
        self.root = Directory()
        self.clock = Clock()
        self.adapters: list[Adapter] = []
        # What the drivers would have logged, and the harm that a reader would have done.
        self.kernel_log: list[str] = []
        self._slots = itertools.count()

    def __enter__(self) -> Self:
        self.root.directory("class")
        self.root.directory("kernel/debug")
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def add(
        self,
        kind: str,
        name: str | None = None,
        *,
        parent: Adapter | None = None,
        under: Slot | None = None,
        **changes: Any,
    ) -> Adapter:
        """Plugs in an adapter of a kind in MODELS, with any changes to the fields of its Model.

        It appears whole or not at all.
        """
        model = replace(MODELS[kind], **{k: v for k, v in changes.items() if v is not None})
        name = name or self._free(model.name)
        adapter = Adapter(self, model, name, next(self._slots), parent or under)
        self.adapters.append(adapter)
        adapter.publish()
        return adapter

    def add_card(self, pci_id: tuple[int, int], driver: str | None, **changes: Any) -> Directory:
        """Plugs in a PCI function that has no RDMA device."""
        model = Model("", "", driver, pci_id, **changes)
        return pci.add_function(self.root, model, next(self._slots))

    def set(self, path: str, source: Source) -> None:
        self.root.set(path, source)

    def get(self, path: str) -> str:
        """A file's text as the model has it. This counts as no read."""
        return self.root.file(path).content().decode().strip()

    def delete(self, path: str) -> None:
        self.root.get(path, follow=False).remove()

    def rising(self, per_second: float, start: int = 0) -> Meter:
        """A value for `set` that grows from now on."""
        return Meter(self.clock, per_second, self.clock.now(), start)

    def start_traffic(self) -> None:
        """Lets simulated time follow real time."""
        self.clock.start()

    def advance(self, seconds: float) -> None:
        """Moves simulated time, and so all traffic, forward at once."""
        self.refresh()
        self.clock.advance(seconds)
        self.refresh()

    def refresh(self) -> None:
        """Brings what is served up to date with the model."""

    def _free(self, pattern: str) -> str:
        taken = {adapter.name for adapter in self.adapters}
        return next(name for name in map(pattern.format, itertools.count()) if name not in taken)
