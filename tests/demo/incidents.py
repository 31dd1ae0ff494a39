"""Trouble that the demo can stage."""

import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from demo.scene import Scene


@dataclass(frozen=True)
class Incident:
    story: str
    # Each step of the iterator is taken a second after the one before.
    play: Callable[[Scene], Iterator[None]]


def _flap(scene: Scene) -> Iterator[None]:
    for link in itertools.cycle(["down", "active", "down", *["active"] * 57]):
        scene.infiniband.adapter.port().set_link(link)
        yield


def _saturate(scene: Scene) -> Iterator[None]:
    scene.mlx4.adapter.set("ports/1/counters/symbol_error", 65535)
    yield


def _narrow_pcie(scene: Scene) -> Iterator[None]:
    scene.hns.adapter.set("device/current_link_width", 4)
    yield


def _narrow_pcie_path(scene: Scene) -> Iterator[None]:
    scene.switches[0].set_uplink((16, 8))
    yield


def _fade(scene: Scene) -> Iterator[None]:
    bright = scene.firmware.module.receive[2]
    for second in range(13):
        decibels = max(second - 3, 0) / 2
        scene.firmware.module.receive[2] = round(bright / 10 ** (decibels / 10))
        scene.firmware.set_lane_ratio(3, 1e-9 * 10**decibels)
        yield


def _hang(scene: Scene) -> Iterator[None]:
    # Opening a FIFO that nobody writes to never returns. It takes the place of a debugfs file,
    # because the exporter opens those at every scrape.
    fifo = scene.host.sysfs / ".fifo"
    os.mkfifo(fifo)
    fifo.replace(scene.host.sysfs / scene.roce.path("lag/state"))
    yield


INCIDENTS = {
    "flap": Incident("the link of mlx5_0 drops twice a minute", _flap),
    "saturation": Incident("the symbol error counter of mlx4_0 is full", _saturate),
    "pcie": Incident("hns_0 falls from 16 PCIe lanes to 4", _narrow_pcie),
    "pcie-path": Incident(
        "the PCIe switch of mlx5_0 and its GPU loses half its lanes to the CPU", _narrow_pcie_path
    ),
    "optic": Incident("lane 3 of the optic in mlx5_0 fades", _fade),
    "hang": Incident("a debugfs file of mlx5_1 stops answering", _hang),
}
