"""hns's debugfs directory."""

from simulator.adapter import Adapter
from simulator.debugfs.files import DebugDirectory, HazardFile, SeqFile, adapter_directory, lines
from simulator.names import expand

STATISTICS = expand(
    """aeqe ceqe cmds cmds_err {posted|polled}_mbx mbx_event {qp|cq|srq}_{create|modify}_err
    xrcd_alloc_err mr_{reg|rereg}_err ah_create_err mmap_err uctx_alloc_err"""
)


class HnsDebug(DebugDirectory):
    """`old` names the directory after the RDMA device at probe, not after its PCI address."""

    def __init__(self, adapter: Adapter, old: bool = False) -> None:
        self.adapter = adapter
        # `ceqe` follows the traffic on top of this.
        self.values = dict.fromkeys(STATISTICS, 0) | {"cmds": 5120, "posted_mbx": 96}
        name = adapter.name if old else adapter.bus_address
        self.directory = adapter_directory(adapter, f"hns_roce/{name}")
        self.directory.add("sw_stat/sw_stat", SeqFile(lines(self._rows), 0o400))
        for hazard in ("srq/srqc", "dca/pool", "dcqcn_cc_param/ai"):
            self.directory.add(hazard, HazardFile(adapter.host.kernel_log, 0o600))

    def _rows(self) -> list[str]:
        events = self.values["ceqe"] + self.adapter.port().received() // 2**20
        return [f"{name:20} --- {n}" for name, n in (self.values | {"ceqe": events}).items()]
