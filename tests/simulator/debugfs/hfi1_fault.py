"""hfi1's fault injection. A kernel built without it simply has no such directory."""

import threading
from collections import Counter
from functools import partial

from simulator.debugfs import fault_knobs
from simulator.debugfs.files import DebugDirectory, DebugFile, NumberFile, SeqFile, lines
from simulator.debugfs.hfi1 import OPCODE_SHARES, PACKET_BYTES, Direction, Hfi1Debug
from simulator.tree import Descriptor

_BOOLS = ("opcode_mode", "suppress_err", "task-filter", "enable")
# Each number's default, bits, and whether it is signed.
_NUMBERS = {
    "direction": (3, 8, False),
    "skip_pkts": (0, 64, False),
    "skip_usec": (0, 64, False),
    "probability": (0, 64, False),
    "interval": (1, 64, False),
    "times": (0, 32, True),
    "space": (0, 32, True),
    "verbose": (0, 64, False),
    "verbose_ratelimit_interval_ms": (0, 32, False),
    "verbose_ratelimit_burst": (0, 32, False),
}
_DIRECTION_BITS: dict[Direction, int] = {"transmit": 1, "receive": 2}


class Hfi1Fault(DebugDirectory):
    """The fault/ directory. Faults fall at their expected rate as traffic flows, not at random."""

    def __init__(self, debug: Hfi1Debug) -> None:
        self._debug = debug
        self._lock = threading.RLock()
        self._settings = dict.fromkeys(_BOOLS, 0) | {n: row[0] for n, row in _NUMBERS.items()}
        self.opcodes: set[int] = set()
        self._faults: Counter[tuple[Direction, int]] = Counter()
        self._seen = self._traffic()
        self._settled = debug.adapter.host.clock.now()
        self._owed = 0.0
        self._paused_until = 0.0  # It outlasts the fault whose drop began it.
        self.directory = debug.directory.directory("fault")
        self._add_files()

    def __getitem__(self, name: str) -> int:
        """A setting as it is now; a bool is 0 or 1."""
        with self._lock:
            self._settle()
            return self._settings[name]

    def __setitem__(self, name: str, value: int) -> None:
        """Changes a setting behind the exporter's back."""
        with self._lock:
            self._settle()
            self._settings[name] = value

    @property
    def armed(self) -> bool:
        return bool(self["enable"] and self["probability"] and self["times"])

    @property
    def drops(self) -> int:
        with self._lock:
            self._settle()
            return self._faults.total()

    def _add_files(self) -> None:
        add = self.directory.add
        add("opcodes", _OpcodesFile(self, self._debug.adapter.host.kernel_log))
        for name in _NUMBERS:
            store = partial(self._store_number, name)
            add(name, NumberFile(partial(self.__getitem__, name), 0o600, store=store))
        for name in _BOOLS:
            store = partial(self._store_bool, name)
            add(name, DebugFile(partial(self._show_bool, name), 0o600, store=store))
        add("fault_stats", SeqFile(lines(self._statistics)))

    def _show_bool(self, name: str) -> str:
        return "Y" if self[name] else "N"

    def _store_bool(self, name: str, data: bytes) -> None:
        self[name] = fault_knobs.parse_bool(data.decode("latin-1"), self[name])

    def _store_number(self, name: str, data: bytes) -> None:
        self[name] = fault_knobs.parse_number(data.decode("latin-1"), *_NUMBERS[name][1:])

    def edit_opcodes(self, text: str) -> None:
        with self._lock:
            self._settle()
            fault_knobs.edit_opcodes(self.opcodes, text)

    def _traffic(self) -> Counter[tuple[Direction, int]]:
        return Counter(
            {
                (direction, opcode): self._debug.packets(direction, share)
                for direction in _DIRECTION_BITS
                for opcode, share in OPCODE_SHARES.items()
            }
        )

    def _settle(self) -> None:
        """Applies the settings to the packets that have passed since it last ran."""
        traffic, now = self._traffic(), self._debug.adapter.host.clock.now()
        eligible = {key: n for key, n in (traffic - self._seen).items() if self._matches(*key)}
        packets = sum(eligible.values())
        faults = self._fault_count(packets, now - max(self._settled, self._paused_until))
        if faults:
            self._paused_until = now + self._pause()
        self._seen, self._settled = traffic, now
        if self._settings["times"] > 0:
            self._settings["times"] -= faults
        for key, count in eligible.items():
            share = faults * count // packets
            self._faults[key] += share
            faults, packets = faults - share, packets - count

    def _pause(self) -> float:
        """In seconds. The driver uses only 32 bits of the setting."""
        return self._settings["skip_usec"] % 2**32 / 1e6

    def _matches(self, direction: Direction, opcode: int) -> bool:
        settings = self._settings
        if not settings["enable"] or not settings["direction"] & _DIRECTION_BITS[direction]:
            return False
        return not settings["opcode_mode"] or opcode in self.opcodes

    def _fault_count(self, packets: int, seconds: float) -> int:
        settings = self._settings
        if not settings["probability"] or settings["task-filter"]:
            return 0
        candidates = max(settings["interval"], 1) * 100 / min(settings["probability"], 100)
        expected = packets / (candidates + settings["skip_pkts"])
        if self._pause():
            expected = min(expected, max(seconds, 0) / self._pause())
        whole, self._owed = divmod(expected + self._owed, 1)
        return int(whole if settings["times"] < 0 else min(whole, settings["times"]))

    def _statistics(self) -> list[str]:
        with self._lock:
            self._settle()
            rows = []
            for opcode in OPCODE_SHARES:
                received, sent = self._faults["receive", opcode], self._faults["transmit", opcode]
                packets = self._seen["receive", opcode] + self._seen["transmit", opcode] - received
                if packets and received + sent:
                    traffic = f"{opcode:02x} {packets}/{packets * PACKET_BYTES}"
                    rows.append(f"{traffic} (faults rx:{received} faults: tx:{sent})")
            return rows


class _OpcodesFile(NumberFile):
    def __init__(self, fault: Hfi1Fault, log: list[str]) -> None:
        super().__init__(lambda: fault_knobs.format_opcodes(fault.opcodes), 0o600, store=self._edit)
        self._fault = fault
        self._log = log

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        if not self._fault.opcodes:
            self._log.append(f"harm: reading the empty {self.path} corrupted the heap")
        return super().read(descriptor, offset, size)

    def overwritten(self, data: bytes) -> None:
        # The second write of the arming sequence removes what is not wanted, and hides the first.
        self._edit(b"0-255," + data if data.startswith(b"-") else data)

    def _edit(self, data: bytes) -> None:
        self._fault.edit_opcodes(data.decode("latin-1"))


def add_legacy_fault(debug: Hfi1Debug) -> None:
    """The fault_opcode/ and fault_packet/ layout, which nothing here should write to."""
    generic = {"probability": 0, "interval": 1, "times": 0, "space": 0, "verbose": 0}
    add = debug.directory.add
    for folder in ("opcode", "packet"):
        add(f"fault_{folder}/fault_by_{folder}", DebugFile("N", 0o600))
        for name, value in generic.items():
            add(f"fault_{folder}/{name}", NumberFile(value, 0o600))
    add("fault_opcode/opcode", NumberFile("0x00", 0o600))
    add("fault_opcode/mask", NumberFile("0xff", 0o600))
    add("fault_opcode/fault_stats", SeqFile(b""))
    add("fault_packet/fault_stats", NumberFile(0, 0o400))
