"""The bus devices that adapters hang from."""

from simulator.models import Model
from simulator.names import expand
from simulator.topology import Slot
from simulator.tree import Directory, File

_UNCORRECTABLE = "Undefined DLP SDES TLP FCP CmpltTO CmpltAbrt UnxCmplt RxOF MalfTLP ECRC UnsupReq"
_AER = {
    "correctable": "RxErr BadTLP BadDLLP Rollover Timeout NonFatalErr CorrIntErr TOTAL_ERR_COR",
    "nonfatal": f"{_UNCORRECTABLE} TOTAL_ERR_NONFATAL",
    "fatal": f"{_UNCORRECTABLE} TOTAL_ERR_FATAL",
}


def aer_report(severity: str, total: int) -> str:
    """The text of aer_dev_<severity>, with every error of the first kind listed."""
    first, *others, last = expand(_AER[severity])
    return "\n".join([f"{first} {total}", *(f"{name} 0" for name in others), f"{last} {total}"])


def add_function(
    root: Directory, model: Model, slot: int, number: int = 0, under: Slot | None = None
) -> Directory:
    """Adds a physical function, each slot being on a bus of its own."""
    bus = f"{slot // 224:04x}:{0x10 + slot % 224:02x}"
    above = under.port.path if under else f"devices/pci{bus}"
    function = _add_pci_device(root, f"{above}/{bus}:00.{number}", model)
    _fill_physical(function, under.numa_node if under else slot % 2)
    if model.sensors:
        _add_sensors(function.directory(f"hwmon/hwmon{2 * slot + number}"), model)
    return function


def add_sibling(root: Directory, model: Model, previous: Directory) -> Directory:
    """The next physical function of the same card."""
    function = _add_pci_device(root, f"{previous.path[:-1]}{int(previous.path[-1]) + 1}", model)
    _fill_physical(function, int(previous.file("numa_node").content()))
    return function


def _fill_physical(function: Directory, numa_node: int) -> None:
    function.fill({"numa_node": numa_node, "sriov_totalvfs": 8})
    for which in ("current", "max"):
        function.fill({f"{which}_link_speed": "16.0 GT/s PCIe", f"{which}_link_width": 16})
    function.fill({f"aer_dev_{severity}": aer_report(severity, 0) for severity in _AER})


def add_virtual_function(root: Directory, model: Model, physical: Directory) -> Directory:
    index = sum(name.startswith("virtfn") for name in physical.children)
    path = f"{physical.path[:-4]}{1 + index // 8:02x}.{index % 8}"
    function = _add_pci_device(root, path, model)
    function.fill(
        {
            "numa_node": physical.file("numa_node").source,
            "current_link_speed": "Unknown",
            "current_link_width": 0,
            "max_link_speed": "16.0 GT/s PCIe",
            "max_link_width": 16,
        }
    )
    function.link("physfn", physical)
    physical.link(f"virtfn{index}", function)
    return function


def add_sub_function(root: Directory, physical: Directory, index: int) -> Directory:
    function = physical.directory(f"mlx5_core.sf.{index}")
    _bind(root, function, "auxiliary", "mlx5_core.sf")
    return function


def add_mediated_device(root: Directory, physical: Directory, index: int) -> Directory:
    """A sub-function as vendor drivers made it before the auxiliary bus."""
    function = physical.directory(f"49d0e9ac-61b8-4c91-957e-{index:012x}")
    _bind(root, function, "mdev", "mlx5_core")
    return function


def _add_pci_device(root: Directory, path: str, model: Model) -> Directory:
    function = root.directory(path)
    vendor, device = model.pci_id
    function.fill({"vendor": f"{vendor:#06x}", "device": f"{device:#06x}"})
    function.set("class", "0x020700" if model.link_layer == "InfiniBand" else "0x020000")
    _bind(root, function, "pci", model.pci_driver)
    return function


def _bind(root: Directory, function: Directory, bus: str, driver: str | None) -> None:
    if driver:
        function.link("driver", root.directory(f"bus/{bus}/drivers/{driver}"))
    function.link("subsystem", root.directory(f"bus/{bus}"))
    root.link(f"bus/{bus}/devices/{function.name}", function)


def _add_sensors(hwmon: Directory, model: Model) -> None:
    hwmon.set("name", model.driver)
    for number, label in enumerate(model.sensors, 1):
        hwmon.add(f"temp{number}_input", File(61000 - 9000 * number, cost=lambda: 1))
        hwmon.add(
            f"temp{number}_crit", File(70000 if "Module" in label else 105000, cost=lambda: 1)
        )
        if label:
            hwmon.set(f"temp{number}_label", label)
