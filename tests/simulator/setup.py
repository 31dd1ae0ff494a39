"""How a host is set up: PCI configuration space, partition keys and ECN."""

import struct

from simulator.port import Port

REDIRECTS = 0x1D  # what Linux sets when it finds an IOMMU


def config_space(read_request: int = 4096, acs: int | None = None, ats: bool = False) -> bytes:
    """With power management before PCIe's capability, and error reporting before ACS or ATS."""
    space = bytearray(4096)
    space[0x34] = 0x40
    space[0x40:0x42] = (0x01, 0x60)
    space[0x60] = 0x10
    struct.pack_into("<H", space, 0x68, (read_request // 128).bit_length() - 1 << 12 | 0x10)
    struct.pack_into("<I", space, 0x100, 0x148 << 20 | 1 << 16 | 0x01)
    if acs is not None:
        struct.pack_into("<IHH", space, 0x148, 1 << 16 | 0x0D, 0x5F, acs)
    if ats:
        struct.pack_into("<IHH", space, 0x148, 1 << 16 | 0x0F, 0x20, 0x8000)
    return bytes(space)


def set_pkeys(port: Port, keys: dict[int, int], slots: int = 32) -> None:
    port.directory.fill({f"pkeys/{slot}": f"{keys.get(slot, 0):#06x}" for slot in range(slots)})


def set_ecn(port: Port, priorities: set[int]) -> None:
    for role in ("np", "rp"):
        for priority in range(8):
            path = f"class/net/{port.netdev}/ecn/roce_{role}/enable/{priority}"
            port.adapter.host.set(path, int(priority in priorities))
