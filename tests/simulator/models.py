"""What sets each kind of adapter apart, one row a kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from simulator import names


@dataclass(frozen=True)
class Model:
    driver: str  # the RDMA driver
    name: str  # the kernel's default device name, with {} for its number
    pci_driver: str | None  # None for a software device
    pci_id: tuple[int, int] = (0, 0)
    attachment: str = (
        "function"  # or "sibling", "vf", "sf", "mdev" or "shared", which need a parent
    )
    identity: Mapping[str, str] = field(default_factory=dict)
    node_type: str = "1: CA"
    link_layer: str = "Ethernet"
    rate: str = "100 Gb/sec (4X EDR)"
    ports: int = 1
    counters: tuple[str, ...] = ()
    counters_ext: tuple[str, ...] = ()
    data_unit: int = 4  # bytes to one count in counters/port_*_data
    data_ceiling: int = 2**64 - 1  # of the traffic files in counters/
    constant_zero: tuple[str, ...] = ()
    port_hw: tuple[str, ...] = ()
    device_hw: tuple[str, ...] = ()
    sensors: tuple[str, ...] = ()
    switchdev: bool = False  # every port but the last stands for a virtual function
    # Firmware commands behind a port query, a file of counters/, and a hw_counters/ refresh.
    query_cost: int = 0
    counter_cost: int = 1
    port_hw_cost: int = 1
    device_hw_cost: int = 1
    # The only file whose read marks hw_counters/ as fresh, where the driver has that flaw.
    cache_key: str | None = None


_MLX5 = Model(
    "mlx5",
    "mlx5_{}",
    "mlx5_core",
    (0x15B3, 0x101B),
    identity={"fw_ver": "20.31.1014", "hca_type": "MT4123", "board_id": "MT_0000000223"},
    link_layer="InfiniBand",
    rate="200 Gb/sec (4X HDR)",
    counters=names.COUNTERS,
    port_hw=names.MLX5,
    sensors=("asic", "Module0"),
    query_cost=5,
    port_hw_cost=3,
    device_hw_cost=3,
    cache_key="rx_write_requests",
)
_MLX5_ROCE = replace(_MLX5, link_layer="Ethernet", query_cost=2)
_MLX4 = Model(
    "mlx4",
    "mlx4_{}",
    "mlx4_core",
    (0x15B3, 0x1003),
    identity={"fw_ver": "2.42.5000", "hca_type": "MT4099", "board_id": "MT_1090120019"},
    link_layer="InfiniBand",
    rate="56 Gb/sec (4X FDR)",
    ports=2,
    counters=names.COUNTERS,
    port_hw=names.MLX4_PORT,
    device_hw=names.MLX4_DEVICE,
    query_cost=1,
)
_MLX4_OFED = replace(_MLX4, counters=names.NARROW_COUNTERS, port_hw=(), device_hw=())
_BNXT_RE = Model(
    "bnxt_re",
    "bnxt_re{}",
    "bnxt_en",
    (0x14E4, 0x1750),
    identity={"fw_ver": "227.0.134.0", "hca_type": "Broadcom NetXtreme-C/E RoCE Driver HCA"},
    port_hw=names.BNXT_RE,
    sensors=("",),
    port_hw_cost=2,
)

MODELS = {
    "mlx5": _MLX5,
    "mlx5-roce": _MLX5_ROCE,
    "mlx5-vf": replace(_MLX5_ROCE, attachment="vf", pci_id=(0x15B3, 0x101C), sensors=()),
    "mlx5-sf": replace(_MLX5_ROCE, attachment="sf", sensors=()),
    "mlx5-guest": replace(_MLX5, pci_id=(0x15B3, 0x101E), sensors=()),
    "mlx5-bond": replace(_MLX5_ROCE, name="mlx5_bond_{}"),
    "mlx5-switchdev": replace(
        _MLX5_ROCE, ports=3, port_hw=(), device_hw=names.MLX5, switchdev=True
    ),
    "mlx4": _MLX4,
    "mlx4-diag": _MLX4_OFED,
    "mlx4-ext": replace(_MLX4_OFED, counters_ext=names.COUNTERS_EXT, data_ceiling=2**32 - 1),
    "hfi1": Model(
        "hfi1",
        "hfi1_{}",
        "hfi1",
        (0x8086, 0x24F0),
        identity={"fw_ver": "1.27.0", "board_id": "Omni-Path HFI Adapter 100 Series"},
        link_layer="InfiniBand",
        counters=names.COUNTERS,
        data_unit=8,
        constant_zero=names.expand("unicast_{xmit|rcv}_packets"),
        port_hw=names.HFI1_PORT,
        device_hw=names.HFI1_DEVICE
        + tuple(f"DRIVER_{name.replace('/', '')}" for name in names.HFI1_DRIVER),
        counter_cost=0,
        port_hw_cost=0,
        device_hw_cost=24,
    ),
    "qib": Model(
        "qib",
        "qib{}",
        "ib_qib",
        (0x1077, 0x7322),
        identity={"hca_type": "InfiniPath_QLE7340", "board_id": "InfiniPath_QLE7340"},
        link_layer="InfiniBand",
        rate="40 Gb/sec (4X QDR)",
        counters=names.COUNTERS,
        counter_cost=0,
    ),
    "efa": Model(
        "efa",
        "efa_{}",
        "efa",
        (0x1D0F, 0xEFA1),
        node_type="7: unspecified",
        link_layer="Unknown",
        port_hw=names.EFA_PORT,
        device_hw=names.EFA_DEVICE,
        port_hw_cost=4,
        device_hw_cost=0,
    ),
    "irdma": Model(
        "irdma",
        "irdma{}",
        "ice",
        (0x8086, 0x1592),
        identity={"fw_ver": "1.60"},
        port_hw=names.IRDMA,
    ),
    "bnxt_re": _BNXT_RE,
    "bnxt_re-pma": replace(_BNXT_RE, counters=names.COUNTERS, port_hw=names.BNXT_RE_RENAMED),
    "hns": Model(
        "hns", "hns_{}", "hns3", (0x19E5, 0xA228), identity={"fw_ver": "1.12.1"}, port_hw=names.HNS
    ),
    "erdma": Model(
        "erdma", "erdma_{}", "erdma", (0x1DED, 0x107F), node_type="4: RNIC", port_hw=names.ERDMA
    ),
    "mana": Model(
        "mana",
        "mana_{}",
        "mana",
        (0x1414, 0x00BA),
        port_hw=names.MANA_PORT,
        device_hw=names.MANA_DEVICE,
    ),
    "ionic": Model("ionic", "ionic_{}", "ionic", (0x1DD8, 0x1002), port_hw=names.IONIC),
    "cxgb4": Model(
        "cxgb4",
        "cxgb4_{}",
        "cxgb4",
        (0x1425, 0x6407),
        identity={"fw_ver": "1.27.1.0", "hca_type": "T62100-LP-CR", "board_id": "1425.6407"},
        node_type="4: RNIC",
        device_hw=names.CXGB4,
        device_hw_cost=0,
    ),
    "rxe": Model("rxe", "rxe{}", None, port_hw=names.RXE, port_hw_cost=0),
    "unknown": Model(
        "acme",
        "acme_{}",
        "acme_core",
        (0xFFFE, 0x0001),
        link_layer="InfiniBand",
        counters=names.COUNTERS,
        port_hw=("widgetsSent", "active_widgets"),
        device_hw=("gadget_faults",),
    ),
}
