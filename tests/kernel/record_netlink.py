"""Saves the kernel's netlink replies about rxe0, for the unit tests and as seeds for fuzzing.

It shares no code with the exporter. From the project's root, with the test tools built:

    VM_OUT=tests/fuzz/corpus/netlink tests/kernel/vm-run 6.12 \\
        'python3 tests/kernel/record_netlink.py build/hold-verbs $OUT'
"""

import platform
import socket
import struct
import subprocess
import sys
from pathlib import Path

NETLINK_RDMA, NLDEV, DEV_INDEX = 20, 5, 1
REQUEST, DUMP, DONE = 0x1, 0x300, 3
DUMPS = {"devices": 1, "qp": 10, "cm_id": 11, "cq": 12, "mr": 13, "pd": 14, "ctx": 22, "srq": 23}
SINGLES = {"summary": 9, "refusal": 60}


def reply_to(command: int, flags: int) -> bytes:
    """Every datagram of the reply, joined."""
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_RDMA) as channel:
        first_device = struct.pack("HHI", 8, DEV_INDEX, 0)
        channel.send(struct.pack("IHHII", 24, NLDEV << 10 | command, flags, 0, 0) + first_device)
        reply = channel.recv(32768)
        while flags & DUMP and struct.unpack_from("IH", reply[-20:]) != (20, DONE):
            reply += channel.recv(32768)
        return reply


def main(hold_verbs: str, out: str) -> None:
    series = ".".join(platform.release().split(".")[:2])
    holder = subprocess.Popen([hold_verbs, "rxe0", "3", "1048576"], stdout=subprocess.PIPE)
    assert holder.stdout and holder.stdout.readline() == b"ready\n"
    for flags, commands in ((REQUEST | DUMP, DUMPS), (REQUEST, SINGLES)):
        for name, command in commands.items():
            Path(out, f"{series}-{name}.bin").write_bytes(reply_to(command, flags))
    holder.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
