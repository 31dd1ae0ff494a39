"""hns's sw_stat."""

import pytest

from simulator.debugfs import HnsDebug


def statistics(scrape):
    return {s.name: s.value for s in scrape.samples if s.name.startswith("rdma_hns_")}


@pytest.mark.parametrize("old", [False, True])
def test_either_directory_name_follows_a_rename(host, scrape_once, old):
    adapter = host.add("hns")
    HnsDebug(adapter, old)
    adapter.rename("rocep125s0f0")
    scrape = scrape_once(host)
    assert scrape.by("device", "rdma_hns_cmds_total") == {"rocep125s0f0": 5120}
    assert len(statistics(scrape)) == 19


def test_new_names_are_kept_and_garbled_lines_are_not(host, scrape_once):
    debug = HnsDebug(host.add("hns"))
    text = b"aeqe                 --- 1\ncmds --- -5\n\xff{} --- 2\ndca_alloc_err        --- 3\n"
    host.set(debug.path("sw_stat/sw_stat"), text)
    scrape = scrape_once(host)
    assert statistics(scrape) == {"rdma_hns_aeqe_total": 1, "rdma_hns_dca_alloc_err_total": 3}
    assert (
        scrape.value("hca_exporter_read_errors_total", collector="hns_stats", reason="parse") == 2
    )


def test_a_kernel_without_sw_stat_is_no_failure(host, scrape_once):
    host.add("hns")
    host.set("kernel/debug/hns3/placeholder", 0)
    assert not scrape_once(host).has(collector="hns_stats", device="hns_0")
