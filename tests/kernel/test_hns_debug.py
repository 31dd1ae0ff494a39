"""hns's collector, against the driver's own code. The values are those of modules/hns."""

import pytest

from kernel.daemon import MAY_READ_DEBUGFS, admin_exporter, exporter
from kernel.standins import loaded, quiet_log

NAMES = """aeqe ceqe cmds cmds_err posted_mbx polled_mbx mbx_event qp_create_err qp_modify_err
    cq_create_err cq_modify_err srq_create_err srq_modify_err xrcd_alloc_err mr_reg_err
    mr_rereg_err ah_create_err mmap_err uctx_alloc_err""".split()


@pytest.fixture(autouse=True)
def a_driver_with_debug_files(guest):
    if guest.kernel == "6.1":
        pytest.skip("hns has no debug files in 6.1")


def test_every_counter_is_exported(guest):
    with loaded(guest, "hns"), quiet_log(guest):
        with exporter(guest, wrapper=MAY_READ_DEBUGFS) as daemon:
            samples = daemon.scrape().select(device="hns_0")
    assert {s.name: s.value for s in samples if s.name.startswith("rdma_hns_")} == {
        f"rdma_hns_{name}_total": 1000 + i for i, name in enumerate(NAMES)
    }


def test_a_directory_with_no_rdma_device_takes_a_baseline(guest):
    with loaded(guest, "hns", "rdma_device=N"), quiet_log(guest), admin_exporter(guest) as daemon:
        daemon.admin("POST", "reset", device="0000:7d:00.0", target="baseline")
        since = daemon.scrape("since=baseline")
    assert since.by("device", "rdma_hns_cmds_total") == {"0000:7d:00.0": 0}
