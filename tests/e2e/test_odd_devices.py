"""Devices that have broken other exporters. Each sits beside a healthy one, which loses nothing."""

import errno

import pytest

from simulator.names import COUNTERS
from simulator.tree import Link


@pytest.fixture
def scrape_beside_healthy(fuse_host, scrape_once):
    """Scrapes the host, and checks that the healthy adapter reads as it did when it was alone."""
    fuse_host.add("mlx5", "healthy")
    alone = scrape_once(fuse_host).select(device="healthy")
    assert len(alone) > 60

    def scrape(*flags):
        result = scrape_once(fuse_host, *flags)
        assert [s for s in alone if s not in result.select(device="healthy")] == []
        return result

    return scrape


@pytest.fixture
def odd(fuse_host, scrape_beside_healthy):
    """It sorts before the healthy adapter, so an exporter that gives up at it shows nothing."""
    return fuse_host.add("mlx5", "a_odd")


def errors(scrape):
    return sum(s.value for s in scrape.select("hca_exporter_read_errors_total", device="a_odd"))


def test_a_host_without_rdma_is_no_error(host, start_exporter):
    exporter = start_exporter(host)
    for _ in range(3):
        scrape = exporter.scrape()
    assert scrape.value("rdma_devices") == 0
    assert all(sample.value == 1 for sample in scrape.select("hca_exporter_collector_success"))
    assert exporter.stop() == 0
    assert "level=warn" not in exporter.log and "level=error" not in exporter.log
    assert len(exporter.log.splitlines()) <= 4


def test_no_pma_is_absent_not_zero(odd, scrape_beside_healthy):
    for name in COUNTERS:
        odd.set(f"ports/1/counters/{name}", "N/A (no PMA)")
    scrape = scrape_beside_healthy()
    assert not scrape.has("rdma_port_symbol_errors_total", device="a_odd")
    assert not scrape.has("rdma_port_receive_bytes_total", device="a_odd")
    assert scrape.has("rdma_port_hw_out_of_buffer_total", device="a_odd")
    assert errors(scrape) == 0


@pytest.mark.parametrize(
    "path",
    "board_id hca_type fw_ver node_guid device ports/1/counters ports/1/rate ports/1/gids".split(),
)
def test_every_file_is_optional(odd, scrape_beside_healthy, path):
    odd.delete(path)
    scrape = scrape_beside_healthy()
    assert scrape.has("rdma_device_info", device="a_odd")
    assert scrape.value("rdma_port_up", device="a_odd") == 1
    assert scrape.has("rdma_port_hw_out_of_buffer_total", device="a_odd")
    assert errors(scrape) == 0


@pytest.mark.parametrize(
    "text, rate, lanes",
    [
        ("0 GB/sec", [], []),
        ("10 Gb/sec (4X)", [10e9 / 8], [4]),
        ("2.5 Gb/sec (1X SDR)", [2.5e9 / 8], [1]),
        ("40 Gb/sec (4X FDR10)", [40e9 / 8], [4]),
        ("fast", [], []),
    ],
)
def test_rates_old_and_odd(odd, scrape_beside_healthy, text, rate, lanes):
    odd.set("ports/1/rate", text)
    scrape = scrape_beside_healthy()
    for name, expected in (("rate_bytes_per_second", rate), ("width_lanes", lanes)):
        assert [s.value for s in scrape.select(f"rdma_port_{name}", device="a_odd")] == expected
    assert scrape.value("rdma_port_up", device="a_odd") == 1


@pytest.mark.parametrize(
    "path, lost",
    [
        ("rate", {"rate_bytes_per_second", "width_lanes"}),
        ("counters/symbol_error", {"symbol_errors_total"}),
        ("counters/port_rcv_data", {"receive_bytes_total"}),
        ("hw_counters/rx_read_requests", {"hw_rx_read_requests_total"}),
    ],
)
def test_a_refused_file_costs_its_own_series(fuse_host, odd, scrape_beside_healthy, path, lost):
    fuse_host.fail(odd.path(f"ports/1/{path}"), errno.EINVAL)
    scrape = scrape_beside_healthy()
    whole, left = ({s.name for s in scrape.select(device=name)} for name in ("healthy", "a_odd"))
    assert whole - left == {f"rdma_port_{name}" for name in lost}
    assert errors(scrape) == 1


@pytest.mark.parametrize(
    "text", [b"", b"\n", b"-1\n", b"12 apples\n", b"1.5\n", b"18446744073709551616\n", b"\xff\x00"]
)
def test_a_garbled_counter_is_counted_and_left_out(odd, scrape_beside_healthy, text):
    odd.set("ports/1/counters/symbol_error", text)
    scrape = scrape_beside_healthy()
    assert not scrape.has("rdma_port_symbol_errors_total", device="a_odd")
    assert scrape.has("rdma_port_link_downed_total", device="a_odd")
    assert errors(scrape) == 1


def test_broadcom_falls_back_on_hw_counters(fuse_host, scrape_beside_healthy):
    adapter = fuse_host.add("bnxt_re")
    for name in COUNTERS:
        adapter.set(f"ports/1/counters/{name}", 1)
    fuse_host.fail(adapter.path("ports/1/counters"), errno.EINVAL)
    scrape = scrape_beside_healthy()
    received = scrape.value("rdma_port_receive_bytes_total", device="bnxt_re0")
    assert received == adapter.port().received()
    assert not scrape.has("rdma_port_symbol_errors_total", device="bnxt_re0")


def test_a_port_keeps_its_source_of_traffic_when_files_appear(fuse_host, start_exporter):
    adapter = fuse_host.add("bnxt_re")
    for name in COUNTERS:
        adapter.set(f"ports/1/counters/{name}", 1)
    exporter = start_exporter(fuse_host)
    with fuse_host.fail(adapter.path("ports/1/counters"), errno.EINVAL):
        exporter.scrape()
    adapter.set("ports/1/hw_counters/novelty", 5)
    scrape = exporter.scrape()
    assert scrape.has("rdma_port_hw_novelty_total")
    assert scrape.value("rdma_port_receive_bytes_total") == adapter.port().received()


@pytest.mark.parametrize("on", ["read", "open"])
@pytest.mark.parametrize("path", ["ports/1/counters/symbol_error", "ports/1/rate", "board_id"])
def test_a_file_that_always_fails_is_seldom_tried(fuse_host, start_exporter, path, on):
    path = fuse_host.add("mlx5").path(path)
    refusal = fuse_host.fail(path, errno.EINVAL, on)
    exporter = start_exporter(fuse_host)
    for _ in range(20):
        assert exporter.scrape().has("rdma_port_receive_bytes_total")
    assert 1 <= refusal.hits <= 5 + path.endswith("board_id"), "discovery reads that one too"


def test_a_file_that_recovers_comes_back(fuse_host, start_exporter):
    path = fuse_host.add("mlx5").path("ports/1/counters/symbol_error")
    exporter = start_exporter(fuse_host)
    with fuse_host.fail(path, errno.EINVAL):
        assert not any(exporter.scrape().has("rdma_port_symbol_errors_total") for _ in range(5))
    assert any(exporter.scrape().has("rdma_port_symbol_errors_total") for _ in range(20))


@pytest.mark.parametrize("flag", ["--device.exclude=odd", "--device.include=^heal"])
def test_nothing_is_opened_under_an_excluded_device(fuse_host, odd, scrape_beside_healthy, flag):
    scrape = scrape_beside_healthy(flag)
    assert scrape.value("rdma_devices") == 1
    assert not scrape.has(device="a_odd")
    assert fuse_host.accesses(odd.path("device")) == []


def test_a_dangling_class_link_is_no_device(fuse_host, scrape_beside_healthy):
    fuse_host.root.add("class/infiniband/a_gone", Link("../../devices/nowhere"))
    fuse_host.set("class/infiniband/a_file", "text")
    assert scrape_beside_healthy().value("rdma_devices") == 1


def test_a_device_out_of_reach_is_counted_and_fails(fuse_host, scrape_beside_healthy):
    fuse_host.root.directory("devices/closed/odd/ports/1")
    fuse_host.root.directory("devices/closed").forbidden = True
    fuse_host.root.add("class/infiniband/odd", Link("../../devices/closed/odd"))
    scrape = scrape_beside_healthy()
    assert scrape.value("rdma_devices") == 2
    assert scrape.value("hca_exporter_collector_success", collector="ports", device="odd") == 0


@pytest.mark.parametrize("name", ["a card, left", 'a"b\\c', "a\nb", "a-ünï", "a{x=1}"])
def test_a_device_may_have_any_name(fuse_host, scrape_beside_healthy, name):
    fuse_host.add("mlx5", name)
    scrape = scrape_beside_healthy()
    assert scrape.value("rdma_devices") == 2
    assert len(scrape.select("rdma_port_receive_bytes_total")) == 2
    assert scrape.has("rdma_port_up", device=name) or "\n" in name


def test_counter_names_with_commas_and_spaces(odd, scrape_beside_healthy):
    odd.set("ports/1/hw_counters/Odd name, with  gaps,32", 3)
    odd.set("ports/1/hw_counters/---", 4)
    assert scrape_beside_healthy().value("rdma_port_hw_odd_name_with_gaps_total") == 3


def test_two_names_that_become_one(odd, scrape_beside_healthy):
    odd.set("ports/1/hw_counters/RxThings", 1)
    odd.set("ports/1/hw_counters/rx things", 2)
    scrape = scrape_beside_healthy()
    assert scrape.value("rdma_port_hw_rx_things_total") in (1, 2)
    assert scrape.value("hca_exporter_read_errors_total", reason="duplicate") == 1


def test_two_device_names_that_become_one(host, scrape_once):
    for name in ("healthy", "a\udcfe", "a\udcff"):
        host.add("mlx5", name)
    assert scrape_once(host).has("rdma_port_receive_bytes_total", device="healthy")


def test_identity_text_stays_text(odd, scrape_beside_healthy):
    odd.set("board_id", 'say "hi" \\ there')
    odd.set("fw_ver", '1.0"} 1\nforged_metric 1\n')
    odd.set("hca_type", b"MT\xff\xc3\x28\x00\r41\n")
    scrape = scrape_beside_healthy()
    labels = scrape.one("rdma_device_info", device="a_odd").labels
    assert labels["board_id"] == 'say "hi" \\ there'
    assert labels["firmware_version"].startswith('1.0"} 1')
    assert labels["hca_type"].startswith("MT")
    assert "forged_metric" not in scrape.names


@pytest.mark.parametrize("kind", ["mlx4", "efa", "hfi1", "mana", "mlx5-switchdev"])
def test_a_containers_stub_keeps_its_hw_counters_unread(fuse_host, scrape_beside_healthy, kind):
    stub = fuse_host.add(kind, "a_stub")
    for port in stub.ports:
        for folder in port.directory.children.keys() & {"counters", "hw_counters"}:
            port.directory.get(folder).remove()
    scrape = scrape_beside_healthy()
    assert scrape.value("rdma_port_up", device="a_stub", port=1) == 1
    assert fuse_host.opens(stub.path("hw_counters")) == []


def test_an_old_ipoib_driver_names_the_port_in_dev_id(host, scrape_once):
    adapter = host.add("mlx4", ports=2)
    for port in adapter.ports:
        adapter.set(f"device/net/{port.netdev}/dev_port", 0)
        adapter.set(f"device/net/{port.netdev}/dev_id", hex(port.number - 1))
    infos = scrape_once(host).select("rdma_port_info")
    assert [info.labels["netdev"] for info in infos] == [port.netdev for port in adapter.ports]
