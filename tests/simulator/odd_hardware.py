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
