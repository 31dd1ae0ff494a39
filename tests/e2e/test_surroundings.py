"""`pcie` and `temperature` on the simulated host, where the live-host collectors stay away."""

import errno

import pytest

from harness import doctor
from simulator.pci import aer_report

WIDTH = "rdma_pcie_link_width_lanes"
SPEED = "rdma_pcie_link_transfers_per_second"
ERRORS = "rdma_pcie_errors_total"
TEMPERATURE = "rdma_device_temperature_celsius"
CRITICAL = "rdma_device_temperature_critical_celsius"
SUCCESS = "hca_exporter_collector_success"
FRESH_TEMPERATURE = "--collector.temperature.min-interval=0s"


def test_a_downgrade_and_new_errors_show_at_the_next_scrape(host, start_exporter):
    card = host.add("mlx5")
    exporter = start_exporter(host)
    healthy = exporter.scrape()
    assert (healthy.value(WIDTH), healthy.value(SPEED)) == (16, 16_000_000_000)
    assert healthy.by("class", ERRORS) == {"correctable": 0, "nonfatal": 0, "fatal": 0}

    card.set("device/current_link_width", 4)
    card.set("device/current_link_speed", "2.5 GT/s PCIe")
    # One report can have several bits set, so the total is not the sum.
    card.set("device/aer_dev_correctable", "RxErr 7\ndev_cor_errs_bit[5] 7\nTOTAL_ERR_COR 9")
    card.set("device/aer_dev_fatal", aer_report("fatal", 1))
    degraded = exporter.scrape()
    assert (degraded.value(WIDTH), degraded.value(SPEED)) == (4, 2_500_000_000)
    assert degraded.value("rdma_pcie_link_max_width_lanes") == 16
    assert degraded.value("rdma_pcie_link_max_transfers_per_second") == 16_000_000_000
    assert degraded.by("class", ERRORS) == {"correctable": 9, "nonfatal": 0, "fatal": 1}


@pytest.mark.parametrize(
    "file, text, name, expected, is_error",
    [
        ("current_link_speed", "8 GT/s", SPEED, 8_000_000_000, False),
        ("current_link_speed", "Unknown", SPEED, None, False),
        ("current_link_speed", "Unknown speed", SPEED, None, False),
        ("current_link_speed", "16.0", SPEED, None, True),
        ("current_link_speed", "-8 GT/s", SPEED, None, True),
        ("current_link_width", "0", WIDTH, None, False),
        ("current_link_width", "63", WIDTH, None, False),
        ("current_link_width", "x16", WIDTH, None, True),
    ],
)
def test_an_odd_link_file_costs_one_series(host, scrape_once, file, text, name, expected, is_error):
    host.add("mlx5").set(f"device/{file}", text)
    scrape = scrape_once(host)
    assert scrape.by("device", name).get("mlx5_0") == expected
    assert scrape.value(SUCCESS, collector="pcie") == 1
    errors = scrape.select("hca_exporter_read_errors_total", collector="pcie")
    assert any(sample.value for sample in errors) == is_error


def test_a_link_that_returns_from_unknown_is_seen_at_once(host, start_exporter):
    card = host.add("mlx5")
    card.set("device/current_link_speed", "Unknown")
    exporter = start_exporter(host)
    assert not exporter.scrape().has(SPEED)
    card.set("device/current_link_speed", "8.0 GT/s PCIe")
    assert exporter.scrape().value(SPEED) == 8_000_000_000


def test_functions_report_their_cards_link_and_software_devices_none(host, scrape_once):
    card = host.add("mlx5-roce")
    card.set("device/current_link_width", 8)
    host.add("mlx5-vf", "vf", parent=card)
    host.add("mlx5-sf", "sf", parent=card)
    host.add("rxe")
    scrape = scrape_once(host)
    assert scrape.by("device", WIDTH) == {"mlx5_0": 8, "vf": 8, "sf": 8}
    assert not scrape.has(ERRORS, device="vf")
    assert not scrape.has(SUCCESS, collector="pcie", device="rxe0")


def test_sub_functions_do_not_repeat_their_cards_sensors_and_errors(host, scrape_once):
    host.add("mlx5-sf", "sf", parent=host.add("mlx5-roce"))
    scrape = scrape_once(host)
    for name in (TEMPERATURE, ERRORS):
        assert {sample.labels["device"] for sample in scrape.select(name)} == {"mlx5_0"}


def test_a_sub_function_names_its_parent_so_that_alerts_let_it_come_and_go(host, scrape_once):
    host.add("mlx5-sf", "sf", parent=host.add("mlx5-roce"))
    scrape = scrape_once(host)
    card, sub_function = (scrape.one("rdma_device_info", device=n).labels for n in ("mlx5_0", "sf"))
    assert sub_function["parent_pci_address"] == card["pci_address"] != ""
    assert not card.get("parent_pci_address")


def test_sensors_that_cannot_be_listed_are_a_failure(fuse_host, scrape_once):
    fuse_host.add("mlx5")
    fuse_host.fail("*/hwmon", errno.EIO, on="list")
    assert scrape_once(fuse_host).value(SUCCESS, collector="temperature") == 0


def test_each_vendors_sensors(host, scrape_once):
    for kind in ("mlx5", "bnxt_re", "hfi1", "efa"):
        host.add(kind)
    host.adapters[0].set("device/hwmon/hwmon0/temp2_input", -5500)
    scrape = scrape_once(host)
    assert scrape.by("sensor", TEMPERATURE, device="mlx5_0") == {"asic": 52, "Module0": -5.5}
    assert scrape.by("sensor", TEMPERATURE, device="bnxt_re0") == {"temp1": 52}
    assert scrape.by("sensor", TEMPERATURE, device="hfi1_0") == {"asic": 48.25}
    assert scrape.by("device", CRITICAL, sensor="asic") == {"mlx5_0": 105, "hfi1_0": 110}
    assert not scrape.has(SUCCESS, collector="temperature", device="efa_0")


def test_a_modules_crit_is_only_its_warning_level(host, scrape_once):
    host.add("mlx5")
    host.add("mlx5").set("device/hwmon/hwmon2/temp2_emergency", 80000)
    scrape = scrape_once(host)
    warning = "rdma_device_temperature_warning_celsius"
    assert scrape.by("sensor", warning, device="mlx5_0") == {"Module0": 70}
    assert scrape.by("device", CRITICAL, sensor="Module0") == {"mlx5_1": 80}


@pytest.mark.parametrize("text", ["0", "N/A"])
def test_a_sensor_with_no_reading_is_absent(host, scrape_once, text):
    host.add("mlx5").set("device/hwmon/hwmon0/temp2_input", text)
    scrape = scrape_once(host)
    assert set(scrape.by("sensor", TEMPERATURE)) == set(scrape.by("sensor", CRITICAL)) == {"asic"}


def test_sensors_are_followed_to_a_new_hwmon_number(host, start_exporter):
    card = host.add("bnxt_re")
    exporter = start_exporter(host, FRESH_TEMPERATURE)
    assert exporter.scrape().value(TEMPERATURE) == 52
    card.delete("device/hwmon/hwmon0")
    card.set("device/hwmon/hwmon7/temp1_input", 70000)
    assert exporter.scrape().value(TEMPERATURE) == 70


def test_a_copied_tree_gives_only_what_its_files_hold_and_doctor_says_why(host, scrape_once):
    host.add("mlx5-roce")
    scrape = scrape_once(host, "--collector.workloads")
    for collector in ("resources", "workloads"):
        assert not scrape.has(SUCCESS, collector=collector)
    live_only = ("rdma_device_resource", "rdma_workload_", "rdma_ethernet_")
    assert {name for name in scrape.names if name.startswith(live_only)} == {"rdma_ethernet_up"}
    assert not scrape.has("hca_exporter_read_errors_total")
    assert "not a live sysfs mount" in doctor(host)
