"""Netlink and ethtool replies for a Recording, laid out as the kernel's uapi headers say."""

import itertools
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harness.recording import Recording

NETLINK_GENERIC, NETLINK_RDMA = 16, 20
_REQUEST, _DUMP, _DONE = 0x1, 0x300, 3
_NLDEV = 5 << 10
_GET_DEVICES, _GET_COUNTS = 1, 9
_DEV_INDEX, _DEV_NAME, _NODE_GUID, _PID, _MR_LENGTH, _DRIVER_DETAILS = 1, 2, 6, 28, 45, 97
_SUMMARY, _SUMMARY_ENTRY, _SUMMARY_NAME, _SUMMARY_COUNT = 15, 16, 17, 18
# For each type of object: its command, its table (an entry is the next number), and its id.
_OBJECTS = {
    "ctx": (22, 86, 64),
    "pd": (14, 46, 60),
    "cq": (12, 35, 61),
    "qp": (10, 19, 21),
    "mr": (13, 40, 62),
    "srq": (23, 88, 90),
    "cm_id": (11, 30, 63),
}
_GDRVINFO, _GSTRINGS, _GSTATS, _GSSET_INFO, _SS_STATS = 0x03, 0x1B, 0x1D, 0x37, 1


def attribute(kind: int, value: bytes | str | int, layout: str = "I") -> bytes:
    """A number is packed by the `struct` layout, and text gets its NUL."""
    if isinstance(value, int):
        value = struct.pack(layout, value)
    elif isinstance(value, str):
        value = value.encode() + b"\0"
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def message(kind: int, payload: bytes, flags: int = 0) -> bytes:
    return struct.pack("IHHII", 16 + len(payload), kind, flags, 0, 0) + payload


def add_netlink(
    recording: Recording, protocol: int, kind: int, request: bytes, reply: bytes | Sequence[bytes]
) -> None:
    """`request` and `reply` are payloads. A list of them answers a dump."""
    if isinstance(reply, bytes):
        flags, datagrams = _REQUEST, [message(kind, reply)]
    else:
        flags = _REQUEST | _DUMP
        datagrams = [*(message(kind, each) for each in reply), message(_DONE, bytes(4))]
    recording.answer("netlink", str(protocol), datagrams, message(kind, request, flags))


def add_ethtool(recording: Recording, interface: str, command: bytes, reply: bytes) -> None:
    recording.answer("ethtool", interface, reply, command.rstrip(b"\0"))


def add_statistics(
    recording: Recording, interface: str, bus_address: str, statistics: Mapping[str, int]
) -> None:
    """What `ethtool -S` would show."""
    driver = struct.pack("I", _GDRVINFO)
    add_ethtool(recording, interface, driver, driver + struct.pack("96x96s", bus_address.encode()))
    count = len(statistics)
    for command, data in {
        struct.pack("IIQ", _GSSET_INFO, 0, 1 << _SS_STATS): struct.pack("I", count),
        struct.pack("III", _GSTRINGS, _SS_STATS, count): b"".join(
            struct.pack("32s", name.encode()) for name in statistics
        ),
        struct.pack("II", _GSTATS, count): struct.pack(f"{count}Q", *statistics.values()),
    }.items():
        add_ethtool(recording, interface, command, command + data)


@dataclass(frozen=True)
class Holder:
    """A process with one object of each type, and so one memory region."""

    pid: int
    cgroup: str = "/"
    name: str = "trainer"
    registered_bytes: int = 1 << 20
    attributes: bytes = b""  # added to each of its objects


def add_verbs(
    recording: Recording, devices: Mapping[str, Sequence[Holder]], node_guid: int = 0
) -> None:
    """The answers behind `resources` and `workloads`, for all of the host's devices at once."""

    def add(command: int, request: bytes, reply: bytes | Sequence[bytes]) -> None:
        add_netlink(recording, NETLINK_RDMA, _NLDEV | command, request, reply)

    listed = []
    for index, (device, holders) in enumerate(devices.items()):
        listed.append(attribute(_DEV_INDEX, index) + attribute(_DEV_NAME, device))
        request = attribute(_DEV_INDEX, index) + attribute(_DRIVER_DETAILS, 1, "B")
        count = attribute(_SUMMARY_COUNT, len(holders), "Q")
        counts = [attribute(_SUMMARY_ENTRY, attribute(_SUMMARY_NAME, t) + count) for t in _OBJECTS]
        add(_GET_COUNTS, request, attribute(_SUMMARY, b"".join(counts)))
        for kind, (command, table, id_attribute) in _OBJECTS.items():
            entries = [
                attribute(id_attribute, number) + _describe(holder, kind)
                for number, holder in enumerate(holders, start=2)
            ]
            add(command, request, [attribute(table, attribute(table + 1, e)) for e in entries])
        limits = [f"{kind} 131072" for kind in ("cq", "mr", "pd", "qp", "srq")]
        recording.answer("verbs_limits", device, limits)
    add(_GET_DEVICES, b"", [each + attribute(_NODE_GUID, node_guid, "Q") for each in listed])
    for holder in itertools.chain(*devices.values()):
        process = f"{recording.procfs}/{holder.pid}"
        recording.set_file(f"{process}/cgroup", f"0::{holder.cgroup}\n")
        recording.set_file(f"{process}/status", f"Name:\t{holder.name}\nTgid:\t{holder.pid}\n")
        recording.set_file(f"{process}/comm", f"{holder.name}\n")


def _describe(holder: Holder, kind: str) -> bytes:
    length = attribute(_MR_LENGTH, holder.registered_bytes, "Q") if kind == "mr" else b""
    return attribute(_PID, holder.pid) + length + holder.attributes
