"""What a scrape asks of the kernel and the firmware, by the simulated host's count."""

import os
import time
from collections import Counter
from pathlib import Path

import pytest


@pytest.fixture
def warmed_up(fuse_host, start_exporter):
    """Starts the daemon and scrapes until it has found its files, then starts the counts anew."""

    def start():
        exporter = start_exporter(fuse_host)
        exporter.scrape()
        exporter.scrape()
        fuse_host.forget()
        return exporter

    return start


@pytest.mark.parametrize("kind", ["mlx5", "mlx5-roce"])
def test_an_mlx5_port_costs_at_most_30_firmware_commands(fuse_host, warmed_up, kind):
    fuse_host.add(kind)
    exporter = warmed_up()
    for _ in range(3):
        fuse_host.forget()
        assert exporter.scrape().has("rdma_port_hw_out_of_buffer_total")
        assert 21 + 3 <= fuse_host.firmware_commands() <= 30


def test_each_file_is_read_once_and_none_is_reopened(fuse_host, warmed_up):
    port = fuse_host.add("mlx5").path("ports/1")
    warmed_up().scrape()
    assert set(Counter(read.path for read in fuse_host.reads()).values()) == {1}
    assert len(fuse_host.reads(f"{port}/*counters/*")) == 21 + 29
    assert fuse_host.opens(port) == []


def test_only_the_directories_of_files_that_each_scrape_reads_stay_open(fuse_host, warmed_up):
    fuse_host.add("mlx5")
    exporter = warmed_up()
    descriptors = Path(f"/proc/{exporter.process.pid}/fd").iterdir()
    held = [Path(os.path.realpath(descriptor)) for descriptor in descriptors]
    names = [path.name for path in held if path.is_relative_to(fuse_host.sysfs) and path.is_dir()]
    assert sorted(names) == ["0000:10:00.0", "1", "counters", "hw_counters", "ibs0p1"]


def test_nothing_is_read_between_scrapes(fuse_host, warmed_up):
    for kind in ("mlx5", "hfi1", "efa"):
        fuse_host.add(kind)
    exporter = warmed_up()
    assert exporter.get("/-/healthy").status == 200
    time.sleep(1.5)
    assert fuse_host.accesses() == []


def test_a_scrape_opens_nothing_for_writing(fuse_host, scrape_once):
    for kind in ("mlx5", "mlx4", "hfi1"):
        fuse_host.add(kind)
    scrape_once(fuse_host)
    assert {opened.flags & os.O_ACCMODE for opened in fuse_host.opens()} == {os.O_RDONLY}
    assert fuse_host.opens("*/lifespan") == []


def test_collectors_that_are_not_asked_for_read_nothing(fuse_host, warmed_up):
    fuse_host.add("mlx5")
    warmed_up().scrape("collect[]=ports")
    assert fuse_host.reads("*/state") and not fuse_host.reads("*counters/*")
