"""Every adapter of a large host stops answering, and comes back."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Scrape, usage, wait_until

ADAPTERS = 128
TIMEOUT_SECONDS = 2
LATE_SECONDS = 2


@pytest.fixture
def large_host(host, fuse_host):
    """Plain files, which are quick, but for two on each adapter that lead into FUSE."""
    for number in range(ADAPTERS):
        adapter = host.add("mlx5")
        for name in ("ports/1/state", "ports/1/counters/symbol_error"):
            fuse_host.set(f"firmware/{number}/{name}", host.get(adapter.path(name)))
            adapter.delete(name)
            link = host.sysfs / adapter.path(name)
            link.symlink_to(fuse_host.sysfs / f"firmware/{number}/{name}")
    return host


def test_hung_adapters_do_not_hide_the_last_one(large_host, fuse_host, start_exporter):
    well = large_host.add("mlx5", "z_well")
    exporter = start_exporter(large_host, "--scrape.timeout=4s")
    with fuse_host.hang("firmware"):
        scrape = exporter.scrape()
    assert set(scrape.by("device", "rdma_port_receive_bytes_total")) == {well.name}
    assert len(scrape.select("rdma_device_info")) == ADAPTERS + 1


def test_all_hang_and_recover(large_host, fuse_host, start_exporter, scrape_once, scale):
    def timed_page(exporter):
        started = time.monotonic()
        response = exporter.get("/metrics")
        assert time.monotonic() - started < TIMEOUT_SECONDS + LATE_SECONDS + work
        assert response.status == 200
        return response.text

    began = time.monotonic()
    healthy = scrape_once(large_host).adapter_lines
    work = time.monotonic() - began  # what this build and this machine take for a page
    exporter = start_exporter(large_host, f"--scrape.timeout={TIMEOUT_SECONDS}s")
    pid = exporter.process.pid
    wait_until(lambda: exporter.scrape().adapter_lines == healthy, "a whole scrape")
    threads, descriptors = usage.threads(pid), usage.descriptors(pid)

    for _ in range(scale(short=2, full=10)):
        with fuse_host.hang("firmware") as hang, ThreadPoolExecutor(8) as clients:
            list(clients.map(timed_page, [exporter] * 8))
            wait_until(lambda: exporter.scrape().value("hca_exporter_stuck_reads") == ADAPTERS)
            *_, page = clients.map(timed_page, [exporter] * scale(short=50, full=500))

            assert hang.hits == ADAPTERS
            assert usage.threads(pid) <= threads + 2 * ADAPTERS
            scrape = Scrape(page)
            assert len(scrape.select("rdma_device_info")) == ADAPTERS
            assert not any(name.startswith("rdma_port_") for name in scrape.names)
            for collector in ("ports", "counters"):
                success = scrape.by("device", "hca_exporter_collector_success", collector=collector)
                assert list(success.values()) == [0] * ADAPTERS

        wait_until(lambda: exporter.scrape().adapter_lines == healthy, "every series")
        assert exporter.scrape().value("hca_exporter_stuck_reads") == 0
        wait_until(lambda: usage.threads(pid) <= threads + usage.IDLE_READERS, "threads to end")
        wait_until(lambda: usage.descriptors(pid) <= descriptors, f"{descriptors} descriptors")
