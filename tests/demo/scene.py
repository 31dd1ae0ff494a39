"""The demo's GPU host: what is plugged in, and how its traffic moves."""

import math
import time

from simulator import Adapter, PlainHost
from simulator.debugfs import Hfi1Debug, Hfi1Fault, HnsDebug, Mlx4Diag, Mlx5Debug
from simulator.debugfs.mlx5 import ACTIVE_COMMANDS
from simulator.firmware import Firmware
from simulator.topology import Slot, Switch, root_port

# The plain front polls every file that takes writes, so leave out most of the idle commands.
_COMMANDS = [*ACTIVE_COMMANDS, "NOP", "CREATE_DCT"]
_WAVE_SECONDS = 120


class Scene:
    def __init__(self, host: PlainHost) -> None:
        self.host = host
        self.procfs = host.sysfs.parent / "proc"
        self._booted = time.monotonic() - 7200
        self._add_procfs()
        self.switches = [self._add_gpu(numa_node) for numa_node in range(2)]
        first, second = (switch.slots[0] for switch in self.switches)
        self.infiniband = Mlx5Debug(self._add("mlx5", under=first), commands=_COMMANDS)
        self.firmware = Firmware(self.infiniband.adapter)
        self.roce = Mlx5Debug(self._add("mlx5-roce", under=second), commands=_COMMANDS)
        self.mlx4 = Mlx4Diag(self._add("mlx4-diag", ports=1))
        self.hns = HnsDebug(self._add("hns"))
        self.omni_path = Hfi1Debug(self._add("hfi1"))
        self._add("efa")
        self._add_congestion()
        self._add_fault()

    def vary_traffic(self, seconds: float) -> None:
        """Each port swings between a tenth and a half of its link's rate, out of step."""
        for adapter in self.host.adapters:
            capacity = int(adapter.model.rate.split()[0]) * 1e9 / 8
            share = 0.3 + 0.2 * math.sin(2 * math.pi * seconds / _WAVE_SECONDS + adapter.slot)
            adapter.port().set_traffic(capacity * share, capacity * share * 0.6)

    def renew_uptime(self) -> None:
        """One that stood still would look like a step of the clock, and move the events' times."""
        with (self.procfs / "uptime").open("r+") as file:
            file.write(f"{time.monotonic() - self._booted:.2f} 0.00\n")

    def _add(self, kind: str, ports: int | None = None, under: Slot | None = None) -> Adapter:
        adapter = self.host.add(kind, ports=ports, under=under)
        adapter.set("board_id", f"synthetic-{kind}")
        return adapter

    def _add_procfs(self) -> None:
        (self.procfs / "sys/kernel").mkdir(parents=True, exist_ok=True)
        (self.procfs / "sys/kernel/hostname").write_text("synthetic-gpu-host\n")
        (self.procfs / "uptime").touch()
        self.renew_uptime()

    def _add_gpu(self, numa_node: int) -> Switch:
        """A PCIe switch with a GPU in its second slot."""
        switch = root_port(self.host.root, numa_node).switch(2)
        switch.slots[1].gpu(self.procfs)
        return switch

    def _add_congestion(self) -> None:
        """A little, as a healthy fabric has."""
        self.infiniband.adapter.set("ports/1/counters/port_xmit_wait", self.host.rising(900))
        rates = {"np_ecn_marked_roce_packets": 120, "np_cnp_sent": 40, "rp_cnp_handled": 25}
        for name, rate in rates.items():
            self.roce.adapter.set(f"ports/1/hw_counters/{name}", self.host.rising(rate))

    def _add_fault(self) -> None:
        fault, adapter = Hfi1Fault(self.omni_path), self.omni_path.adapter
        adapter.set("ports/1/hw_counters/RcResend", lambda: fault.drops)
        adapter.set("ports/1/hw_counters/RcSeqNak", lambda: fault.drops * 9 // 10)
        adapter.set("ports/1/hw_counters/RcTimeOut", lambda: fault.drops // 10)
