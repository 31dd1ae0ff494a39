"""mlx5's debugfs directory, which is named after the bus device."""

import errno
from collections.abc import Iterable, Mapping
from functools import partial

from simulator.adapter import Adapter
from simulator.debugfs.files import (
    DebugDirectory,
    DebugFile,
    HazardFile,
    NumberFile,
    SeqFile,
    adapter_directory,
)
from simulator.debugfs.mlx5_commands import COMMANDS, Command
from simulator.debugfs.resets import Resets
from simulator.tree import Descriptor, Directory, Source, encode, error

# The commands that have run: how often, nanoseconds each, and how many more a second.
ACTIVE_COMMANDS = {
    "ACCESS_REG": (5120, 182000, 4),
    "CREATE_QP": (640, 310000, 1),
    "DESTROY_QP": (636, 95000, 1),
    "2RST_QP": (12, 64000, 0),
    "QUERY_VPORT_COUNTER": (2400, 41000, 2),
}
OBJECT_FIELDS = {
    "QPs": {
        "pid": "0x1267",
        "state": "RTS",
        "transport": "RC",
        "mtu": "0x1000",
        "num_recv": "0x200",
        "num_send": "0x100",
        "rcv_wqe_sz": "0x10",
        "log2_page_sz": "0xc",
        "remote_qpn": "0x1a3",
    },
    "CQs": {"pid": "0x1267", "num_cqes": "0x400", "log_page_size": "0x0"},
    "EQs": {"num_eqes": "0x1000", "intr": "0x3", "log_page_size": "0xc"},
}
_RESOURCES = {
    "pages/fw_pages_total": 52000,
    "pages/fw_pages_vfs": 4000,
    "pages/fw_pages_sfs": 0,
    "pages/fw_pages_host_pf": 0,
    "pages/fw_pages_alloc_failed": 0,
    "pages/fw_pages_give_dropped": 0,
    "pages/fw_pages_reclaim_discard": 0,
    "delay_drop/num_timeout_events": 2,
    "delay_drop/num_rqs": 1,
}


class Mlx5Debug(DebugDirectory):
    """`layout` is "6.12", "6.1" (reset through `average`) or "2015" (no failures or resources)."""

    def __init__(self, adapter: Adapter, layout: str = "6.12", commands: Iterable[str] = COMMANDS):
        assert layout in ("6.12", "6.1", "2015")
        self.adapter = adapter
        self.layout = layout
        self.resets = Resets()
        self.firmware_fails = False  # Each field of an object then reads as 0.
        self.commands = {name: Command(adapter.host.clock) for name in commands}
        for name in self.commands.keys() & ACTIVE_COMMANDS.keys():
            self.commands[name].run(*ACTIVE_COMMANDS[name])
        self.directory = self._add_function(adapter.bus_address, self.commands)
        for kind, numbers in (("QPs", (0x1, 0x88, 0x89)), ("CQs", (0x401, 0x402)), ("EQs", (0x7,))):
            for number in numbers:
                self.add_object(kind, number)
        if adapter.bond_member:
            idle = {name: Command(adapter.host.clock) for name in self.commands}
            self._add_function(adapter.bond_member.name, idle)

    def add_object(self, kind: str, number: int, **fields: Source) -> None:
        """Lists one of "QPs", "CQs" or "EQs". Every read of a field is a firmware command."""
        directory = self.directory.directory(f"{kind}/{number:#x}")
        usual: dict[str, Source] = {**OBJECT_FIELDS[kind]}
        if self.layout == "2015" and kind == "CQs":
            usual["log_page_size"] = "0xc"
        for name, source in (usual | fields).items():
            directory.add(name, DebugFile(partial(self._query, source), 0o400, cost=lambda: 1))

    def _query(self, source: Source) -> bytes:
        return encode("0x0" if self.firmware_fails else source() if callable(source) else source)

    def _add_function(self, address: str, commands: Mapping[str, Command]) -> Directory:
        directory = adapter_directory(self.adapter, f"mlx5/{address}")
        for name, command in commands.items():
            self._add_command(directory.directory(f"commands/{name}"), command)
        for kind in ("CQs", "EQs"):
            directory.directory(kind)
        for name in ("cmd/in", "cmd/out", "cmd/run", "cc_params/rp_ai_rate", "steering/fdb/dmn_0"):
            directory.add(name, HazardFile(self.adapter.host.kernel_log, 0o600))
        if self.layout != "2015":
            self._add_resources(directory)
            self._add_lag(directory.directory("lag"))
        return directory

    def _add_command(self, directory: Directory, command: Command) -> None:
        directory.add("n", NumberFile(lambda: command.completed(), 0o400))
        store = None if self.layout == "6.12" else self.resets.mlx5_average(command)
        directory.add("average", DebugFile(command.average, 0o400, store=store))
        if self.layout == "2015":
            return
        failures: dict[str, Source] = {
            "failed": lambda: command.failed,
            "failed_mbox_status": lambda: command.failed,
            "last_failed_errno": lambda: 121 if command.failed else 0,
            "last_failed_mbox_status": lambda: 3 if command.failed else 0,
            "last_failed_syndrome": lambda: "0x0065b500" if command.failed else "0x00000000",
        }
        for name, source in failures.items():
            directory.add(name, NumberFile(source, 0o400))
        if self.layout == "6.12":
            self.resets.add_mlx5_reset(directory, command)

    def _add_resources(self, directory: Directory) -> None:
        directory.add("commands/slots_inuse", DebugFile(1, 0o400))
        directory.add("delay_drop/timeout", DebugFile(100000, 0o600))
        for path, value in _RESOURCES.items():
            directory.add(path, NumberFile(value, 0o400))
        for order in (2, 3):
            cache = directory.directory(f"mr_cache/{order}")
            cache.add("cur", NumberFile(100 * order, 0o400))
            cache.add("miss", NumberFile(order, 0o600))
            cache.add("size", DebugFile(100 * order + 20, 0o600))
            cache.add("limit", DebugFile(250, 0o600))
        if self.layout == "6.12":
            directory.add("pages/fw_pages_ec_vfs", NumberFile(0, 0o400))
            directory.add("vhca_id", SeqFile("0x2", 0o400))

    def _add_lag(self, lag: Directory) -> None:
        member = self.adapter.bond_member
        addresses = [self.adapter.bus_address, *([member.name] if member else [])]
        lag.add("state", SeqFile("active" if member else "disabled"))
        lag.add("members", SeqFile("\n".join(addresses)))
        for name, text in (("type", "roce"), ("port_sel_mode", "queue_affinity")):
            lag.add(name, SeqFile(text) if member else _WithoutBond(b""))


class _WithoutBond(SeqFile):
    def read(self, descriptor: Descriptor, offset: int, size: int) -> bytes:
        raise error(errno.EINVAL)
