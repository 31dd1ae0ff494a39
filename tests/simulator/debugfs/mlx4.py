"""The diag_counters/ directory that vendor mlx4 drivers put in sysfs."""

from simulator.adapter import Adapter
from simulator.debugfs.files import DebugDirectory
from simulator.debugfs.resets import Resets
from simulator.names import expand
from simulator.tree import File

LATER_COUNTERS = expand(
    """{rq|sq}_num_{lle|lqpoe|lpe|wrfe|rire|rae|rnr|oos} sq_num_{mwbe|bre|roe|tree|rree}
    rq_num_{lae|mce|udsdprd|ucsdprd} num_{cqovf|eqovf|baddb}"""
)
OLD_COUNTERS = LATER_COUNTERS + expand("{rq|sq}_num_{leeoe|rsync} sq_num_{rabrte|ieecne|ieecse}")


class Mlx4Diag(DebugDirectory):
    """`old` is the 2008 layout: 35 counters, not 28, and a readable clear_diag."""

    def __init__(self, adapter: Adapter, old: bool = False) -> None:
        self.adapter = adapter
        self.resets = Resets()
        self.counters = OLD_COUNTERS if old else LATER_COUNTERS
        self.directory = adapter.directory.directory("diag_counters")
        for name in self.counters:
            self.directory.add(name, File(0, cost=lambda: 1))
        self.set("sq_num_wrfe", 12)
        self.resets.add_clear_diag(self.directory, self.counters, old)

    def set(self, name: str, count: int) -> None:
        """The driver prints its unsigned 32 bits as a signed number."""
        self.directory.set(name, (count + 2**31) % 2**32 - 2**31)
