"""Whole cards, and the servers that are built from them."""

from typing import Any

from simulator.adapter import Adapter
from simulator.host import Host
from simulator.topology import Link, Slot, root_port, set_link

NDR, HALF_NDR, ONE_LANE = "400 Gb/sec (4X NDR)", "200 Gb/sec (2X NDR)", "100 Gb/sec (1X NDR)"
HDR, EDR = "200 Gb/sec (4X HDR)", "100 Gb/sec (4X EDR)"
GEN3, GEN4, GEN5 = (8, 16), (16, 16), (32, 16)
RAIL, STORAGE, NVSWITCH_BRIDGE = "MT_0000000838", "MT_0000000359", "MT_0000001121"


def add_card(
    host: Host,
    kind: str = "mlx5",
    board: str = RAIL,
    functions: int = 1,
    pcie: Link = GEN5,
    under: Slot | None = None,
    **changes: Any,
) -> list[Adapter]:
    """A card with a PCI function, and so an RDMA device, for each of its ports."""
    changes = {"rate": NDR, **changes}
    card = [host.add(kind, under=under, **changes)]
    while len(card) < functions:
        card.append(host.add(kind, parent=card[-1], attachment="sibling", **changes))
    for adapter in card:
        assert adapter.function
        adapter.set("board_id", board)
        adapter.set("sys_image_guid", host.get(card[0].path("node_guid")))
        set_link(adapter.function, pcie)
        set_link(adapter.function, pcie, "max")
    return card


def add_rails(host: Host, count: int, kind: str = "mlx5", **changes: Any) -> list[Adapter]:
    return [add_card(host, kind, **changes)[0] for _ in range(count)]


def add_h100(host: Host, kind: str) -> tuple[list[Adapter], list[Adapter]]:
    """Eight rails of that kind, and then two Ethernet cards for storage with two ports each."""
    rails = [add_card(host, kind, under=root_port(host.root, best=GEN5))[0] for _ in range(8)]
    cards = [add_card(host, "mlx5-roce", STORAGE, 2, GEN4, rate=EDR) for _ in range(2)]
    return rails, [adapter for card in cards for adapter in card]


def add_socket_direct(host: Host) -> list[Adapter]:
    """A Gen4 card with one 200G port, which shows behind each of two Gen3 slots."""
    halves = []
    for numa_node in (0, 1):
        slot = root_port(host.root, numa_node, GEN3)
        halves += add_card(host, board="MT_0000000226", pcie=GEN4, under=slot, rate=HDR)
    for half in halves:
        assert half.function
        set_link(half.function, GEN3)
        half.set("sys_image_guid", host.get(halves[0].path("node_guid")))
    return halves


def add_verbs_entry(adapter: Adapter) -> None:
    """What udev makes /dev/infiniband/uverbsN from."""
    assert adapter.function
    entry = adapter.function.directory(f"infiniband_verbs/uverbs{adapter.slot}")
    entry.set("ibdev", adapter.name)
    adapter.host.root.link(f"class/infiniband_verbs/{entry.name}", entry)


def take_down(*adapters: Adapter) -> None:
    """A port without a link shows the lowest rate that its driver knows."""
    for adapter in adapters:
        adapter.port().set_link("down")
        adapter.set("ports/1/rate", "10 Gb/sec (4X SDR)")
