"""The GID table and the MTU of a RoCE port."""

import ipaddress

from simulator.port import Port


def add_address(port: Port, slot: int, address: str) -> None:
    """Gives the port an IP address, whose RoCE v1 GID is in `slot` and RoCE v2 GID in the next."""
    for empty in range(slot):
        if not port.directory.find(f"gids/{empty}"):
            port.directory.set(f"gids/{empty}", ":".join(["0000"] * 8))
    digits = ipaddress.IPv6Address(address if ":" in address else f"::ffff:{address}").packed
    for index, version in enumerate(("IB/RoCE v1", "RoCE v2"), slot):
        port.directory.set(f"gids/{index}", digits.hex(":", 2))
        port.directory.set(f"gid_attrs/types/{index}", version)


def set_mtu(port: Port, frame_bytes: int) -> None:
    port.adapter.host.set(f"class/net/{port.netdev}/mtu", frame_bytes)
