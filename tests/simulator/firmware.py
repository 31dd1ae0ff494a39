"""An mlx5 port's registers behind fwctl, laid out as mstflint's register database says."""

import functools
import math
import os
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from simulator.adapter import Adapter
from simulator.clock import Meter
from simulator.host import Host
from simulator.tree import File

_FOLDER = "simulated-fwctl"
OPTIC, COPPER, EMPTY = 2, 3, 4
# PCAM's features: bit errors, by lane, PDDR, symbol ratio, effective errors, microwatts.
FEATURES = frozenset({0, 5, 43, 51, 54, 66})
OLD_FEATURES = frozenset({0, 5, 43})


def preload(host: Host, folder: Path) -> dict[str, str]:
    """Builds fwctl.c in `folder`. A program with these variables reaches the host's firmware."""
    library = folder / "fwctl.so"
    if not library.exists():
        source = Path(__file__).with_name("fwctl.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return {
        "LD_PRELOAD": str(library),
        "SIMULATED_FWCTL": str(host.sysfs / _FOLDER),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }


@dataclass
class Module:
    """Light is in microwatts and bias in microamperes, for each of the module's own lanes."""

    kind: int = OPTIC
    serial_number: str = "SYN2501000042"
    celsius: float = 47.5
    volts: float = 3.28
    receive: list[int] = field(default_factory=lambda: [1410, 1380, 1520, 1460])
    transmit: list[int] = field(default_factory=lambda: [1600, 1580, 1640, 1620])
    bias: list[int] = field(default_factory=lambda: [8480, 8520, 8400, 8440])
    bias_scale: int = 0
    monitors: int = 0x1F


class Firmware:
    """Change its fields, then call host.refresh(). The counters follow the host's clock."""

    def __init__(self, adapter: Adapter, features: frozenset[int] = FEATURES) -> None:
        assert adapter.function
        self.adapter, self.features = adapter, features
        host = adapter.host
        self.module = Module()
        self.module_lanes = [0, 1, 2, 3]
        self.status = self.losses = 0
        self.last_down = (0, 0, 0)  # the side, our reason and the peer's
        self.bins = [(errors, errors) for errors in range(16)]
        self.bits = host.rising(425e9)
        self.raw = [host.rising(106e9 * ratio) for ratio in (2e-9, 5e-9, 1e-9, 3e-9)]
        self.effective, self.symbol, self.resent = (host.rising(0) for _ in range(3))
        self.histogram = [host.rising(78e6 / 10 ** (3 * n) if n < 4 else 0) for n in range(16)]

        self.name = f"fwctl{len(host.root.directory('class/fwctl').children)}"
        node = adapter.function.directory(f"fwctl/{self.name}")
        node.link("device", adapter.function)
        self.directory = host.root.directory(f"{_FOLDER}/{self.name}")
        self.directory.fill({"name": self.name, "type": 1})
        adapter.owned += [host.root.link(f"class/fwctl/{self.name}", node), node, self.directory]
        pages: dict[str, Callable[[], bytes]] = {
            "507f-00": self._capabilities,
            "5002-00": self._lanes,
            "5008-12": lambda: _page({0xC0: struct.pack(">I", self.losses)}),
            "5008-16": self._bit_errors,
            "5008-22": lambda: _page({0x20: _counts(self.resent)}),
            "5031-01": lambda: _page({6: struct.pack(">H", self.status)}),
            "5031-03": functools.partial(self._module, False),
            "5031-23": functools.partial(self._module, 66 in features),
        }
        if features == FEATURES:
            pages["503e-00"] = self._bins
            pages["5008-23"] = lambda: _page({0: _counts(*self.histogram)})
            pages["5031-06"] = lambda: _page({0: struct.pack(">3I", *self.last_down)})
        for name, page in pages.items():
            self.set_page(name, page)

    def set_page(self, name: str, page: Callable[[], bytes]) -> None:
        """`name` is the register's id and its page, in hex."""
        file = File(lambda: page().hex())
        file.held_open = False
        self.directory.add(name, file)

    def set_lane_ratio(self, lane: int, ratio: float) -> None:
        """The raw bit error ratio from now on, of a lane that is counted from 1."""
        self.raw[lane - 1].rate = self.bits.rate / len(self.raw) * ratio

    def lose_link(self, side: int, ours: int, theirs: int = 0, status: int = 57) -> None:
        self.losses, self.last_down, self.status = self.losses + 1, (side, ours, theirs), status
        self.adapter.port().set_link("down")

    def regain_link(self) -> None:
        self.status = 0
        self.adapter.port().set_link("active")

    def _capabilities(self) -> bytes:
        registers = 1 << 0x3E if self.features == FEATURES else 0
        features = sum(1 << bit for bit in self.features)
        return bytes(8) + registers.to_bytes(16) + bytes(16) + features.to_bytes(16) + bytes(24)

    def _lanes(self) -> bytes:
        words = [1 << 16 | len(self.module_lanes), *(lane << 16 for lane in self.module_lanes)]
        return struct.pack(f">{len(words)}I", *words).ljust(64, b"\0")

    def _bins(self) -> bytes:
        is_up = self.adapter.port().link == "active"
        heading = struct.pack(">BB3xB10x", is_up << 4, 1, len(self.bins) * is_up)
        ranges = b"".join(struct.pack(">HH", high, low) for low, high in self.bins)
        return (heading + ranges).ljust(92, b"\0")

    def _bit_errors(self) -> bytes:
        bits, raw = self.bits(), sum(lane() for lane in self.raw)
        fields = {0: struct.pack(">Q", bits // 425_000_000), 0x08: _counts(self.bits, self.symbol)}
        fields |= {0x18: struct.pack(">Q", raw), 0x20: _counts(*self.raw)}
        fields |= {0x62: _ratio(raw, bits), 0x66: _ratio(self.effective(), bits)}
        fields[0x6A] = _ratio(self.symbol(), bits)
        return _page(fields | ({0x7C: _counts(self.effective)} if 54 in self.features else {}))

    def _module(self, in_microwatts: bool) -> bytes:
        module = self.module
        fields = {4: bytes([module.kind << 4, 0x43, 8])}
        if module.kind != EMPTY:
            names = {0x14: "Synthetic", 0x24: "SYN-NDR-DR4", 0x3C: module.serial_number}
            fields |= {at: name.encode().ljust(16) for at, name in names.items()}
            fields[0xB0] = b"25010700"
        if module.kind != OPTIC:
            return _page(fields)

        def light(*levels: int) -> bytes:
            if in_microwatts:
                return _words(*levels)
            return _words(*(round(10 * math.log10(max(each, 0.1) / 1000)) for each in levels))

        def bias(*levels: int) -> bytes:
            return _words(*(each // 2 >> module.bias_scale for each in levels))

        fields[0x4C] = _words(round(module.celsius * 256), round(module.volts * 1e4))
        fields |= {0x50: light(*module.receive), 0x60: light(*module.transmit)}
        fields |= {0x70: bias(*module.bias), 0x80: _words(80 * 256, -10 * 256, 36300, 29700)}
        fields |= {0x88: light(5012, 100, 5012, 251), 0x90: bias(14000, 4000)}
        return _page(fields | {0x9A: bytes([module.bias_scale << 2, 0, 0, 0, module.monitors])})


def _page(fields: dict[int, bytes]) -> bytes:
    """Offsets start after the eight bytes that select the page."""
    page = bytearray(256)
    for at, value in fields.items():
        start, end = 8 + at, 8 + at + len(value)
        page[start:end] = value
    return bytes(page)


def _counts(*meters: Meter) -> bytes:
    return b"".join(struct.pack(">Q", meter()) for meter in meters)


def _words(*numbers: int) -> bytes:
    return b"".join(struct.pack(">H", number & 0xFFFF) for number in numbers)


def _ratio(errors: int, bits: int) -> bytes:
    """Firmware's own average: a power of ten and one digit."""
    if not errors or not bits:
        return bytes([255, 15])
    digit, _, power = f"{errors / bits:.0e}".partition("e")
    return bytes([-int(power), int(digit)])
