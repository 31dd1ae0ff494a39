"""hfi1's debugfs directory, but for fault injection."""

import itertools
import struct
from collections.abc import Sequence
from functools import partial
from typing import Literal

from simulator import names
from simulator.adapter import Adapter
from simulator.debugfs.files import (
    DebugDirectory,
    DebugFile,
    HazardFile,
    SeqFile,
    adapter_directory,
    lines,
)
from simulator.tree import Descriptor, Directory

Direction = Literal["receive", "transmit"]

# Each opcode's percentage of the packets, the same in both directions.
OPCODE_SHARES = {0x04: 20, 0x06: 5, 0x07: 10, 0x08: 5, 0x0A: 50, 0x11: 9, 0x64: 1}
CONTEXT_SHARES = {0: 10, 1: 50, 2: 40}
PACKET_BYTES = 4096

_QP = (
    "N 28 {busy} QP {number:x} R 2 {kind} {state} 0 f=40 1 0 0 14 57 57 SPSN 3c1 3c4 3c4 3c4 3c3"
    " RPSN 9f S(8 8 9 9 9 129 127) R(0 0 17) RQP 2c LID 5 SL 0 MTU 8192 7 7 7 7"
    " SDE 000000005d3c91aa,3 SC 00000000b07e12c4,2 SCQ 8 8 PID 4711 OS a 11 E 0 0 0 RNR 12 RQ 513"
)
_OLD_QP = (
    "N 28 {busy} QP{number} R 2 {kind} {state} 0 0 f=40 1 0 14 57 57 PSN 3c1 3c4 3c4 3c4 3c3"
    " (8 8 9 9 9 129) QP44 LID 5 SL 0 MTU 8192 7 14 7 SDE ffff88085a1c2400,3"
)
_ENGINE = (
    "SDE {0} CPU {0} STE s99_Running C 0x3 S 0x0000000000000000 E 0x0 T(HW) 0x2a T(SW) 0x2a"
    " H(HW) 0x2a H(SW) 0x2a H(D) 0x2a DM 0x1880000 GL 0x20800 R 0x0 LIS 0x0 AHGI 0x0 TXT 18 TXH 18"
    " DT {1} DH 42 FLNE 0 DQF {0} SLC 0x10ffff"
)
_CABLE = [
    "PWR:1.5W",
    "TECH:2M Cu NoEq",
    f"Vendor:{'Synthetic Cable':16}",
    "OUI:00A0B0",
    f"Part#:{'SYN-QSFP-2M':16}",
    "Rev:A1",
    "Atten:5, 7",
    f"Serial:{'SYN0000042':16}",
    "Date:240101",
    "Lot:01",
    *[" 00" * 16] * 14,
]


class ContextStats(SeqFile):
    """Read from its header on, it logs a complaint and leaves out context 0."""

    HEADER = b"Ctx:npkts\n"
    log: list[str]

    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        if offset == 0 or (descriptor.buffer is None and offset <= len(self.HEADER)):
            self.log.append("seq_file: buggy .next function _ctx_stats_seq_next [hfi1]")
            rows = descriptor.generate().splitlines(keepends=True)
            descriptor.buffer = b"".join(row for row in rows if not row.startswith(b"  0:"))
            descriptor = Descriptor(partial(bytes, descriptor.buffer))
        return super().read(descriptor, offset, size)


class Hfi1Debug(DebugDirectory):
    """`old` is the 2015 layout. The binary counters mirror the adapter's hw_counters/."""

    def __init__(self, adapter: Adapter, old: bool = False) -> None:
        self.adapter = adapter
        self._old = old
        # (number, transport, state, busy)
        self.qps = [(0, "SMI", 3, False), (1, "GSI", 3, False), (26, "RC", 3, True)]
        module = adapter.host.root.directory("kernel/debug/hfi1")
        unit = next(n for n in itertools.count() if str(n) not in module.children)
        self.directory = adapter_directory(adapter, f"hfi1/hfi1_{unit}")
        adapter.owned.append(module.link(str(unit), self.directory))
        self._add_driver_stats(module)
        self._add_statistics()
        self._add_counters()
        self._add_state()

    def packets(self, direction: Direction, percent: int = 100) -> int:
        port = self.adapter.port()
        meter = port.received if direction == "receive" else port.transmitted
        return meter() // PACKET_BYTES * percent // 100

    def _opcode_rows(self, direction: Direction) -> list[str]:
        counts = {code: self.packets(direction, share) for code, share in OPCODE_SHARES.items()}
        return [f"{code:02x} {n}/{n * PACKET_BYTES}" for code, n in counts.items() if n]

    def _context_rows(self) -> list[str]:
        counts = {ctx: self.packets("receive", share) for ctx, share in CONTEXT_SHARES.items()}
        return ["Ctx:npkts", *(f"  {ctx}:{n}" for ctx, n in counts.items() if n)]

    def _qp_rows(self) -> list[str]:
        shape = _OLD_QP if self._old else _QP
        return [
            shape.format(number=number, kind=kind, state=state, busy="B" if busy else "I")
            for number, kind, state, busy in self.qps
        ]

    def _add_statistics(self) -> None:
        add = self.directory.add
        add("opcode_stats", SeqFile(lines(partial(self._opcode_rows, "receive"))))
        if not self._old:
            add("tx_opcode_stats", SeqFile(lines(partial(self._opcode_rows, "transmit"))))
        add("ctx_stats", ContextStats(lines(self._context_rows))).log = self.adapter.host.kernel_log

    def _add_counters(self) -> None:
        add, port = self.directory.add, self.adapter.port()
        add("counter_names", DebugFile("\n".join(names.HFI1_DEVICE)))
        add("portcounter_names", DebugFile("\n".join(names.HFI1_PORT)))
        sweep = self.adapter.model.device_hw_cost
        add("counters", DebugFile(self._sweep, cost=lambda: sweep))
        add("port1counters", DebugFile(partial(_pack, port.directory, names.HFI1_PORT)))

    def _sweep(self) -> bytes:
        if self.adapter.port().link == "training":
            self.adapter.host.kernel_log.append("hfi1: link controller counters are out of reach")
        return _pack(self.adapter.directory, names.HFI1_DEVICE)

    def _add_driver_stats(self, module: Directory) -> None:
        if "driver_stats" not in module.children:
            module.add("driver_stats_names", SeqFile("\n".join(names.HFI1_DRIVER)))
            module.add("driver_stats", SeqFile(struct.pack("=10Q", 88213, *[0] * 5, 3, 0, 0, 0)))

    def _add_state(self) -> None:
        add, log = self.directory.add, self.adapter.host.kernel_log
        add("qp_stats", SeqFile(lines(self._qp_rows)))
        add("sdes", SeqFile("\n".join(_ENGINE.format(n, 42 + n % 2) for n in range(16))))
        add("qsfp_dump1", HazardFile(log, 0o444) if self._old else DebugFile("\n".join(_CABLE)))
        for name in ("i2c1", "i2c2", "qsfp1", "qsfp2"):
            add(name, HazardFile(log))
        if not self._old:
            for name in ("exprom_wp", "asic_flags", "lcb"):
                add(name, HazardFile(log))
            add("dc8051_memory", HazardFile(log, 0o444))
            for name in ("rcds", "pios", "sdma_cpu_list"):
                add(name, SeqFile(b""))


def _pack(owner: Directory, counters: Sequence[str]) -> bytes:
    files = owner.find("hw_counters")
    assert isinstance(files, Directory), "the binary counters mirror hw_counters/"
    return struct.pack(f"={len(counters)}Q", *(int(files.file(n).content()) for n in counters))
