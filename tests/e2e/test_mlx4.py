"""The diag_counters/ of old mlx4 drivers."""

import errno
import tarfile
import time

import pytest

from simulator.debugfs import Mlx4Diag

OUT_OF_SEQUENCE = "rdma_device_hw_rq_num_oos_total"


def diagnostics(scrape):
    return {s.name: s.value for s in scrape.samples if s.name.startswith("rdma_device_hw_")}


@pytest.mark.parametrize("old, count", [(True, 35), (False, 28)])
def test_every_counter_but_never_clear_diag(fuse_host, scrape_once, old, count):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"), old)
    fuse_host.set(diag.path("rq_num_oos"), -2147483648)
    fuse_host.set(diag.path("num_cqovf"), -1)
    values = diagnostics(scrape_once(fuse_host))
    assert len(values) == count == fuse_host.firmware_commands(diag.path())
    assert values[OUT_OF_SEQUENCE] == 2147483648
    assert values["rdma_device_hw_num_cqovf_total"] == 4294967295
    assert not fuse_host.opens(diag.path("clear_diag"))


def test_a_recorded_adapter_gives_its_35_counters(captures, tmp_path, scrape_once):
    with tarfile.open(captures / "hwloc-mlx4/sys.tar.gz") as archive:
        archive.extractall(tmp_path)
    files = (tmp_path / "sys/class/infiniband/mlx4_0/diag_counters").glob("*num_*")
    recorded = {f"rdma_device_hw_{file.name}_total": int(file.read_text()) for file in files}
    assert len(recorded) == 35
    assert diagnostics(scrape_once(tmp_path / "sys")) == recorded


def test_hw_counters_win_where_there_are_both(fuse_host, scrape_once):
    adapter = fuse_host.add("mlx4")
    adapter.set("hw_counters/rq_num_oos", 5)
    diag = Mlx4Diag(adapter)
    scrape = scrape_once(fuse_host)
    assert scrape.value(OUT_OF_SEQUENCE) == 5
    assert not scrape.has(collector="mlx4_diag", device=adapter.name)
    assert not fuse_host.opens(diag.path())


@pytest.mark.parametrize("failing", [False, True])
def test_reads_keep_to_their_interval_even_when_they_fail(fuse_host, start_exporter, failing):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"))
    if failing:
        fuse_host.fail(diag.path(), errno.EIO)
    exporter = start_exporter(fuse_host)
    started = time.monotonic()
    for _ in range(4):
        success = exporter.scrape().value("hca_exporter_collector_success", collector="mlx4_diag")
        assert success == (not failing)
    assert len(fuse_host.reads(diag.path())) <= 28 * (1 + (time.monotonic() - started) // 10)


def test_a_fall_to_zero_counts_only_when_it_is_repeated(fuse_host, start_exporter):
    diag = Mlx4Diag(fuse_host.add("mlx4-diag"), old=True)
    fuse_host.script(diag.path("rq_num_oos"), [40, 0, 41, 0, 0])
    exporter = start_exporter(fuse_host, "--collector.mlx4_diag.min-interval=0s")
    seen = [diagnostics(exporter.scrape()).get(OUT_OF_SEQUENCE) for _ in range(5)]
    assert seen == [40, None, 41, None, 0]
