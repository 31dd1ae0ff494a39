"""Hardware that is more, or less, than one RDMA device on a function of its own."""

from simulator.adapter import Adapter
from simulator.host import Host


def add_planes(adapter: Adapter, name: str = "smi0", planes: int = 4) -> Adapter:
    """The device through which a multi-plane mlx5 adapter is managed, with a port for each plane.

    It has no hw_counters/ and no verbs node.
    """
    assert adapter.function
    adapter.function.set(f"infiniband_verbs/uverbs{adapter.slot}/ibdev", lambda: adapter.name)
    return adapter.host.add(
        "mlx5", name, parent=adapter, attachment="shared", ports=planes, port_hw=()
    )


def add_slingshot(host: Host, name: str) -> None:
    """An HPE Slingshot adapter, which is outside the RDMA subsystem."""
    function = host.add_card((0x17DB, 0x0501), "cxi_ss1")
    device = function.directory(f"cxi/{name}")
    device.link("device", function)
    host.root.link(f"class/cxi/{name}", device)


def add_bond_across(first: Adapter, second: Adapter, name: str = "team0") -> None:
    """An 802.3ad bond of two cards. Each keeps its RDMA device, whose GIDs now name the bond."""
    root = first.host.root
    bond = root.directory(f"devices/virtual/net/{name}")
    bond.fill({"speed": 400000, "operstate": "up", "type": 1, "bonding/ad_aggregator": 1})
    root.link(f"class/net/{name}", bond)
    for port in (first.port(), second.port()):
        wire = root.directory(f"class/net/{port.netdev}")
        wire.set("bonding_slave/ad_aggregator_id", 1)
        wire.link("master", bond)
        bond.link(f"lower_{port.netdev}", wire)
        port.directory.set("gid_attrs/ndevs/0", name)
