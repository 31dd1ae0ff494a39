"""Modules, devlink reporters, neighbors and log lines for a Recording."""

import errno
import struct
from collections.abc import Mapping, Sequence

from harness.recording import Recording
from harness.replies import NETLINK_GENERIC, add_netlink, attribute
from simulator.modules import place

_CONTROL, _NESTED = 16, 0x8000
_FAMILIES = {"ethtool": 21, "devlink": 22}
# Page, offset, length and address of all that a reader may ask for. None holds a latched flag.
_RANGES = [
    *[(0, offset, length, 0x50) for offset, length in [(0, 3), (0, 96), (14, 4), (85, 4)]],
    *[(0, offset, length, 0x50) for offset, length in [(22, 6), (22, 36), (147, 74), (129, 84)]],
    *[(0, serial, 16, 0x50) for serial in (68, 166, 196)],
    *[(0, limits, 8, 0x51) for limits in range(0, 40, 8)],
    *[(page, limits, 8, 0x50) for page in (2, 3) for limits in (128, 136, 144, 176, 184, 192)],
    *[(0, 56, 36, 0x51), (0, 96, 10, 0x51), (1, 160, 17, 0x50), (0x11, 154, 48, 0x50)],
]


def _header(command: int) -> bytes:
    return struct.pack("BBH", command, 1, 0)


def _family(recording: Recording, name: str) -> int:
    request, reply = attribute(2, name), attribute(1, _FAMILIES[name], "H")
    add_netlink(recording, NETLINK_GENERIC, _CONTROL, _header(3) + request, _header(1) + reply)
    return _FAMILIES[name]


def add_module(recording: Recording, interface: str, image: bytes | bytearray) -> None:
    """Plugs in one of simulator.modules. Record with --collector.transceivers."""
    family = _family(recording, "ethtool")
    about = attribute(_NESTED | 1, attribute(2, interface) + attribute(3, 0))
    for page, offset, length, address in _RANGES:
        request = attribute(2, offset) + attribute(3, length)
        request += attribute(4, page, "B") + attribute(6, address, "B")
        start = place(page, offset, address)
        reply = about + attribute(7, bytes(image[start:][:length]))
        add_netlink(
            recording, NETLINK_GENERIC, family, _header(31) + about + request, _header(32) + reply
        )


def add_health(recording: Recording, reporters: Sequence[tuple[str, str, bool, int, int]]) -> None:
    """For the whole host: each reporter's bus device, name, health, errors and recoveries."""
    replies = []
    for device, name, healthy, errors, recoveries in reporters:
        nest = attribute(115, name) + attribute(116, int(not healthy), "B")
        nest += attribute(117, errors, "Q") + attribute(118, recoveries, "Q")
        replies.append(_header(52) + attribute(2, device) + attribute(114, nest))
    add_netlink(recording, NETLINK_GENERIC, _family(recording, "devlink"), _header(52), replies)


def add_peer(
    recording: Recording, device: str, name: bytes, guid: int, peer_port: int, port: int = 1
) -> None:
    """Record with --collector.neighbors."""
    node = struct.pack(">BBBBQQQ8xB27x", 1, 1, 2, 64, guid, guid, guid, peer_port)
    recording.answer("mad", f"{device}/{port}", node, "neighbor 0x11")
    recording.answer("mad", f"{device}/{port}", name.ljust(64, b"\0"), "neighbor 0x10")


def add_log(recording: Recording, lines: Mapping[str, Sequence[str]]) -> None:
    """What the drivers of these PCI functions wrote. Record with --collector.kernel_log."""
    records = [
        f"4,900,5000000,-;mlx5_core {address}: {line}\n SUBSYSTEM=pci\n DEVICE=+pci:{address}\n"
        for address, texts in lines.items()
        for line in texts
    ]
    recording.answer("kernel_log", "/dev/kmsg", records, errno=errno.EAGAIN)
