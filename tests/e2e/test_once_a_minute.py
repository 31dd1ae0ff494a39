"""What seldom changes is not read at every scrape, but does show within a minute."""

import pytest

from harness.clock import FakeClock
from simulator.debugfs import Mlx5Debug


@pytest.fixture
def before_and_after(host, start_exporter, tmp_path):
    """Makes a change under a running exporter, and scrapes at once and a minute later."""

    def scrapes(change):
        clock = FakeClock(tmp_path, monotonic=True)
        exporter = start_exporter(host, env=clock.env)
        for _ in range(2):
            exporter.scrape()
        change()
        before = exporter.scrape()
        clock.set(61)
        after = exporter.scrape()
        clock.set(0)  # The kernel's clock has not moved, so each timed wait would last a minute.
        return before, after

    return scrapes


def test_a_firmware_command_that_runs_for_the_first_time(host, before_and_after):
    debug = Mlx5Debug(host.add("mlx5"), commands=["CREATE_QP", "NOP"])
    before, after = before_and_after(lambda: host.set(debug.path("commands/NOP/n"), 3))
    assert not before.has("rdma_mlx5_commands_total", command="NOP")
    assert after.value("rdma_mlx5_commands_total", command="NOP") == 3


def test_a_rate_that_changes_with_no_other_sign(host, before_and_after):
    adapter = host.add("mlx5")
    scrapes = before_and_after(lambda: adapter.set("ports/1/rate", "50 Gb/sec (1X HDR)"))
    assert [scrape.value("rdma_port_width_lanes") for scrape in scrapes] == [4, 1]


def test_a_link_that_retrains_between_two_scrapes_shows_at_once(host, before_and_after):
    adapter = host.add("mlx5")
    losses = f"class/net/{adapter.port().netdev}/carrier_down_count"
    host.set(losses, 0)

    def change():
        adapter.set("ports/1/rate", "50 Gb/sec (1X HDR)")
        host.set(losses, 1)

    assert before_and_after(change)[0].value("rdma_port_width_lanes") == 1


def test_a_retrain_shows_by_the_ports_counters_when_ipoib_is_down(fuse_host, start_exporter):
    adapter = fuse_host.add("mlx5")
    exporter = start_exporter(fuse_host)
    for _ in range(2):
        exporter.scrape()
    adapter.set("ports/1/rate", "50 Gb/sec (1X HDR)")
    adapter.set("ports/1/counters/link_downed", 1)
    fuse_host.forget()
    scrapes = [exporter.scrape() for _ in range(4)]
    assert [scrape.value("rdma_port_width_lanes") for scrape in scrapes[1:]] == [1, 1, 1]
    assert len(fuse_host.reads("*/rate")) == 1 and len(fuse_host.reads("*/link_downed")) == 4


def test_a_file_that_failed_for_long_is_tried_however_few_scrapes_there_are(
    host, start_exporter, tmp_path
):
    adapter = host.add("mlx5")
    adapter.set("ports/1/counters/symbol_error", "junk")
    clock = FakeClock(tmp_path, monotonic=True)
    exporter = start_exporter(host, env=clock.env)
    for _ in range(17):
        exporter.scrape()
    adapter.set("ports/1/counters/symbol_error", 7)
    assert not exporter.scrape().has("rdma_port_symbol_errors_total")
    clock.set(60)
    after = exporter.scrape()
    clock.set(0)
    assert after.value("rdma_port_symbol_errors_total") == 7


def test_new_firmware_with_a_new_counter_and_a_new_subnet_manager(host, before_and_after):
    adapter = host.add("mlx5")

    def change():
        adapter.set("fw_ver", "99.1.2")
        adapter.set("ports/1/hw_counters/novelty", 5)
        adapter.set("ports/1/sm_lid", "0x77")

    for scrape, expected in zip(before_and_after(change), (False, True)):
        assert scrape.has("rdma_device_info", firmware_version="99.1.2") == expected
        assert scrape.has("rdma_port_hw_novelty_total") == expected
        assert (scrape.value("rdma_port_sm_lid") == 0x77) == expected
