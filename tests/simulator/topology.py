"""What surrounds an adapter in the PCI tree: root ports, switches and GPUs."""

from pathlib import Path

from simulator.tree import Directory

Link = tuple[int, int]  # GT/s and lanes
_FULL: Link = (16, 16)


def set_link(function: Directory, link: Link, which: str = "current") -> None:
    """Sets the `current` or the `max` link that a PCI function shows."""
    speed, lanes = link
    function.set(f"{which}_link_speed", f"{speed}.0 GT/s PCIe")
    function.set(f"{which}_link_width", lanes)


class Slot:
    """A root port, or a downstream port of a switch. `host.add(kind, under=...)` fills one."""

    def __init__(self, root: Directory, above: Directory, numa_node: int, best: Link = _FULL):
        self.root = root
        self.numa_node = numa_node
        self.port = self._function(above, "0x060400", "0x1000", best)

    def switch(self, slots: int) -> "Switch":
        return Switch(self, slots)

    def gpu(
        self, procfs: Path | None = None, vendor: str = "0x10de", kind: str = "0x030200"
    ) -> Directory:
        """Plugs in a GPU, whose idle link is slow. NVIDIA's driver describes it in `procfs`."""
        gpu = self.plug(kind, vendor)
        set_link(gpu, (2, 16))
        if procfs:
            folder = procfs / "driver/nvidia/gpus" / gpu.name
            folder.mkdir(parents=True)
            text = f"Model: \t\t Synthetic\nGPU UUID: \t {gpu_uuid(gpu)}\nDevice Minor: \t 0\n"
            (folder / "information").write_text(text)
        return gpu

    def plug(self, kind: str, vendor: str) -> Directory:
        return self._function(self.port, kind, vendor, _FULL)

    def _function(self, above: Directory, kind: str, vendor: str, best: Link) -> Directory:
        listed = self.root.directory("bus/pci/devices")
        # Bridges and GPUs have domains of their own, clear of the adapters' addresses.
        count = len(listed.children)
        function = above.directory(f"{0x1000 + count // 256:04x}:{count % 256:02x}:00.0")
        function.fill(
            {"class": kind, "vendor": vendor, "device": "0x2330", "numa_node": self.numa_node}
        )
        set_link(function, best)
        set_link(function, best, "max")
        listed.link(function.name, function)
        return function


class Switch:
    def __init__(self, slot: Slot, slots: int) -> None:
        self.slot = slot
        self.upstream = slot.plug("0x060400", "0x1000")
        self.slots = [Slot(slot.root, self.upstream, slot.numa_node) for _ in range(slots)]

    def set_uplink(self, link: Link) -> None:
        """Retrains the link above the switch, which shows at both its ends."""
        set_link(self.upstream, link)
        set_link(self.slot.port, link)


def root_port(root: Directory, numa_node: int = 0, best: Link = _FULL, bridge: int = 0) -> Slot:
    """`bridge` chooses among the host bridges of the NUMA node."""
    return Slot(root, root.directory(f"devices/pci1000:{bridge:x}{numa_node:x}"), numa_node, best)


def gpu_uuid(gpu: Directory) -> str:
    return f"GPU-5eed0000-0000-4000-8000-000000{gpu.name[:4]}{gpu.name[5:7]}"
