"""Soft-RoCE ports in a guest, whose cables meet at a bridge in a second namespace."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from kernel.daemon import AS_NOBODY
from kernel.guest import Guest

PROBE = f"{AS_NOBODY} hca-exporter probe --device.exclude=^rxe0$"


@dataclass
class Report:
    status: int
    document: Any

    @property
    def found(self) -> list[str]:
        """Each finding as `critical probe_mtu rxe2`."""
        findings = self.document["findings"]
        return ["{severity} {check} {device}".format(**one).strip() for one in findings]

    @property
    def message(self) -> str:
        (finding,) = self.document["findings"]
        return str(finding["message"])

    def paths(self, size: int) -> dict[str, tuple[int, int]]:
        """Sent and received, by the numbers of the two devices, as in `1>2`."""
        return {
            f"{path['from'][3]}>{path['to'][3]}": (path["sent"], path["received"])
            for path in self.document["paths"]
            if path["bytes"] == size
        }


@dataclass
class Switch:
    """rxeN is on the interface portN, with 198.51.100.N/24, and its cable ends in swN."""

    guest: Guest

    def plug(self, numbers: range) -> None:
        here = [
            f"link add port{n} mtu 9000 type veth peer name sw{n} mtu 9000 netns switch\n"
            f"address add 198.51.100.{n}/24 dev port{n}\nlink set port{n} up"
            for n in numbers
        ]
        self._batch("ip", here)
        # As on a real cable, the sender must not learn that the other end dropped a frame. Without
        # a queue it does, and Linux 6.1's soft-RoCE then sends it again until the guest locks up.
        self._batch("tc", [f"qdisc add dev port{n} root pfifo" for n in numbers])
        self._batch("ip -n switch", [f"link set sw{n} master bridge up" for n in numbers])
        self._batch("rdma", [f"link add rxe{n} type rxe netdev port{n}" for n in numbers])

    def unplug(self, numbers: range) -> None:
        self._batch("rdma", [f"link delete rxe{n}" for n in numbers])
        self._batch("ip", [f"link delete port{n}" for n in numbers])

    def _batch(self, program: str, lines: list[str]) -> None:
        self.guest.write("/run/batch", "\n".join(lines) + "\n")
        self.guest.run(f"{program} -b /run/batch")

    @contextmanager
    def changed(self, command: str, undo: str) -> Iterator[None]:
        self.guest.run(command)
        try:
            yield
        finally:
            self.guest.run(undo)

    def probe(self, flags: str = "", before: str = "") -> Report:
        status, output, errors = self.guest.attempt(f"{before} {PROBE} --format=json {flags}")
        assert output and not errors, errors
        return Report(status, json.loads(output))


@contextmanager
def switch_with(guest: Guest, ports: int) -> Iterator[Switch]:
    # New addresses would otherwise be unusable for a second or two.
    checks_duplicates = "/proc/sys/net/ipv6/conf/default/accept_dad"
    guest.write(checks_duplicates, 0)
    guest.run(
        """
        ip netns add switch
        ip -n switch link add bridge mtu 9000 up type bridge mcast_snooping 0
        """
    )
    switch = Switch(guest)
    switch.plug(range(1, ports + 1))
    try:
        yield switch
    finally:
        switch.unplug(range(1, ports + 1))
        guest.run("ip netns delete switch")
        guest.write(checks_duplicates, 1)
