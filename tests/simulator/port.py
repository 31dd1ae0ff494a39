"""One port: its link, its traffic and its counter files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulator import names
from simulator.clock import Meter
from simulator.hw_counters import Cache, add_hw_counters
from simulator.tree import File, Source

if TYPE_CHECKING:
    from simulator.adapter import Adapter

TRANSMIT_RATE = 1_024_000_000
RECEIVE_RATE = 512_000_000

_TRAFFIC = {
    name: (direction, unit)
    for direction, table in enumerate((names.TRANSMITTED, names.RECEIVED))
    for pattern, unit in table.items()
    for name in names.expand(pattern)
}
# The words that set_link takes, as the files state and phys_state show them.
_LINK_STATES = {
    "active": ("4: ACTIVE", "5: LinkUp"),
    "init": ("2: INIT", "5: LinkUp"),
    "down": ("1: DOWN", "2: Polling"),
    "training": ("1: DOWN", "4: PortConfigurationTraining"),
    "offline": ("1: DOWN", "9: <unknown>"),
    "disabled": ("1: DOWN", "3: Disabled"),
}


class Port:
    def __init__(self, adapter: Adapter, number: int) -> None:
        self.adapter = adapter
        self.number = number
        self.link = "active"
        # True byte counts: call them for the value.
        self.transmitted = Meter(adapter.host.clock, TRANSMIT_RATE)
        self.received = Meter(adapter.host.clock, RECEIVE_RATE)
        self._rates: tuple[float, float] = (TRANSMIT_RATE, RECEIVE_RATE)
        self.guid = f"0c42:a103:{adapter.slot:04x}:{number:04x}"
        self.netdev: str | None = None
        self.directory = adapter.directory.directory(f"ports/{number}")
        self._add_attributes()
        self._add_netdev()
        self._add_counters()

    def set_traffic(self, transmit: float, receive: float) -> None:
        """Sets the bytes a second that flow while the link is active."""
        self._rates = (transmit, receive)
        self.transmitted.rate, self.received.rate = self._rates if self.link == "active" else (0, 0)

    def set_link(self, link: str) -> None:
        """Takes a word of _LINK_STATES. Losing the link counts in link_downed."""
        was_up = self._is_up()
        self.link = link
        self.set_traffic(*self._rates)
        if was_up and not self._is_up() and self.directory.find("counters/link_downed"):
            downed = self.directory.file("counters/link_downed")
            downed.set(min(int(downed.content()) + 1, 255))
        self.adapter.host.refresh()

    def counter(self, name: str) -> Source:
        """What a counter file of this name holds: a share of the traffic, or 0."""
        model = self.adapter.model
        if name not in _TRAFFIC or name in model.constant_zero:
            return 0
        direction, unit = _TRAFFIC[name]
        meter = (self.transmitted, self.received)[direction]
        if name in ("port_xmit_data", "port_rcv_data"):
            unit = model.data_unit
        ceiling = model.data_ceiling if name in model.counters else 2**64 - 1
        return lambda: min(meter() // unit, ceiling)

    def _is_up(self) -> bool:
        return self.link in ("active", "init")

    def _add_attributes(self) -> None:
        model = self.adapter.model
        has_lid = model.link_layer == "InfiniBand"
        queried: dict[str, Source] = {
            "state": lambda: _LINK_STATES[self.link][0],
            "phys_state": lambda: _LINK_STATES[self.link][1],
            "rate": model.rate,
            "lid": hex(16 + 4 * self.adapter.slot + self.number if has_lid else 0),
            "sm_lid": hex(has_lid),
            "sm_sl": 0,
            "lid_mask_count": 0,
            "cap_mask": "0x2651e848",
        }
        for name, source in queried.items():
            self.directory.add(name, File(source, cost=lambda: model.query_cost))
        self.directory.set("link_layer", model.link_layer)
        if not model.switchdev:
            self.directory.set("gids/0", f"fe80:0000:0000:0000:{self.guid}")

    def _add_netdev(self) -> None:
        adapter, link_layer = self.adapter, self.adapter.model.link_layer
        if link_layer == "Unknown" or adapter.model.attachment == "shared":
            return
        prefix = "ens" if link_layer == "Ethernet" else "ibs"
        self.netdev = f"{prefix}{adapter.slot}p{self.number}"
        above = adapter.function or adapter.host.root.directory("devices/virtual")
        netdev = above.directory(f"net/{self.netdev}")
        megabits = int(adapter.model.rate.split()[0]) * 1000
        netdev.fill(
            {
                "dev_port": self.number - 1,
                "type": 1 if link_layer == "Ethernet" else 32,
                "speed": lambda: megabits if self._is_up() else -1,
                "operstate": lambda: "up" if self._is_up() else "down",
            }
        )
        if adapter.function:
            netdev.link("device", adapter.function)
        else:
            adapter.set("parent", self.netdev)
        adapter.owned += [adapter.host.root.link(f"class/net/{self.netdev}", netdev), netdev]
        if adapter.model.switchdev:
            role = "p0" if self.number == adapter.model.ports else f"pf0vf{self.number - 1}"
            netdev.fill({"dev_port": 0, "phys_port_name": role})
        elif link_layer == "Ethernet":
            self.directory.fill(
                {"gid_attrs/ndevs/0": self.netdev, "gid_attrs/types/0": "IB/RoCE v1"}
            )

    def _add_counters(self) -> None:
        model = self.adapter.model
        for folder, listed in (("counters", model.counters), ("counters_ext", model.counters_ext)):
            for name in listed:
                file = File(self.counter(name), cost=lambda: model.counter_cost)
                self.directory.add(f"{folder}/{name}", file)
        hardware = {name: self.counter(name) for name in model.port_hw}
        add_hw_counters(self.directory, hardware, Cache(model.port_hw_cost, model.cache_key))
