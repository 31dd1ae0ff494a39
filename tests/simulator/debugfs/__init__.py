"""The drivers' debug files. Each class adds its driver's files to an adapter."""

from simulator.debugfs.access import forbid, lock_down
from simulator.debugfs.hfi1 import Hfi1Debug
from simulator.debugfs.hfi1_fault import Hfi1Fault, add_legacy_fault
from simulator.debugfs.hns import HnsDebug
from simulator.debugfs.mlx4 import Mlx4Diag
from simulator.debugfs.mlx5 import Mlx5Debug

__all__ = [
    "Hfi1Debug",
    "Hfi1Fault",
    "HnsDebug",
    "Mlx4Diag",
    "Mlx5Debug",
    "add_legacy_fault",
    "forbid",
    "lock_down",
]
