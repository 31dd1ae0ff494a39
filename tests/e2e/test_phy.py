"""The `phy` collector, against simulated firmware behind a stand-in for /dev/fwctl."""

import errno
import os
from collections import Counter

import pytest

from harness import Scrape, run_exporter
from harness.recording import Recording
from simulator.firmware import COPPER, OLD_FEATURES, Firmware, preload

ON = ("--collector.phy", "--collector.phy.min-interval=0s")
BITS = "rdma_port_phy_received_bits_total"
LIGHT = "rdma_transceiver_receive_power_watts"


def read_of(register, size, start):
    """ACCESS_REG with a 1 in byte 7, which is all that keeps it from writing."""
    return f"08050000 00000001 0000{register} 00000000 {start}".replace(" ", "").ljust(
        32 + 2 * size, "0"
    )


ALLOWED = {
    read_of("507f", 80, ""): "capabilities",
    read_of("5002", 64, "00010000"): "lanes",
    read_of("5008", 256, "00010012"): "link counters",
    read_of("5008", 256, "00010016"): "bit errors",
    read_of("5008", 256, "00010022"): "resends",
    read_of("5008", 256, "00010023"): "histogram",
    read_of("503e", 92, "00010000"): "bins",
    read_of("5031", 256, "00010000 00000001"): "status",
    read_of("5031", 256, "00010000 00000003"): "module in dBm",
    read_of("5031", 256, "00010000 20000003"): "module",
    read_of("5031", 256, "00010000 00000006"): "last down",
}
STEADY = {"link counters", "bit errors", "resends", "histogram", "module"}


class Bus:
    """Runs the exporter, and refuses any call that is not byte for byte one of ALLOWED."""

    def __init__(self, host, folder):
        self.host, self.log = host, folder / "fwctl.log"
        self.env = os.environ | preload(host, folder) | {"FWCTL_LOG": str(self.log)}

    def run(self, command, *flags):
        flags = (f"--path.sysfs={self.host.sysfs}", "--scrape.timeout=30s", *flags)
        result = run_exporter(command, *flags, env=self.env)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def scrape(self):
        self.host.refresh()
        return Scrape(self.run("scrape", *ON))

    def calls(self, device="fwctl0"):
        """Those since it was last asked."""
        self.log.touch()
        lines = [line.split() for line in self.log.read_text().splitlines()]
        self.log.unlink()
        assert all(line[1:3] in (["open", "0"], ["scope", "1"]) for line in lines)
        named = [(line[0], "open" if line[1] == "open" else ALLOWED[line[3]]) for line in lines]
        return Counter(call for name, call in named if name == device)


@pytest.fixture
def bus(host, tmp_path):
    bus = Bus(host, tmp_path)
    yield bus
    bus.calls()


@pytest.fixture
def firmware(host):
    firmware = Firmware(host.add("mlx5"))
    host.advance(100)
    return firmware


def test_it_is_off_by_default(bus, firmware):
    assert not Scrape(bus.run("scrape")).has(BITS) and not bus.calls()


def test_every_byte_is_from_the_table_and_a_steady_link_takes_five_commands(
    bus, firmware, start_exporter
):
    old = Firmware(bus.host.add("mlx5"), OLD_FEATURES)
    exporter = start_exporter(bus.host, *ON, env=bus.env)
    assert exporter.scrape().value(BITS, device=firmware.adapter.name) == 425e9 * 100
    assert exporter.scrape().has(LIGHT, device=old.adapter.name)
    assert set(bus.calls()) == {"open", *ALLOWED.values()} - {"module in dBm"}
    exporter.scrape()
    assert bus.calls() == Counter(STEADY)

    firmware.lose_link(side=2, ours=37)
    scrape = exporter.scrape()
    assert scrape.has("rdma_port_last_down_info", side="remote", reason="peer_reset")
    assert scrape.has("rdma_port_phy_status_info", device="mlx5_0", status="no_signal")
    bus.calls()
    exporter.scrape()
    assert bus.calls().total() <= 6
    firmware.bins = [(0, 0), (1, 2), (3, 15)]
    firmware.regain_link()
    scrape = exporter.scrape()
    assert list(scrape.by("errors", "rdma_port_fec_codewords_total")) == ["0", "1-2", "3-15"]
    assert scrape.has("rdma_port_phy_status_info", device="mlx5_0", status="ok")


def test_old_firmware_is_asked_only_what_it_has_and_seldom_what_it_refuses(bus, start_exporter):
    Firmware(bus.host.add("mlx5"), OLD_FEATURES)
    exporter = start_exporter(bus.host, *ON, env=bus.env)
    for _ in range(20):
        scrape = exporter.scrape()
    calls = bus.calls()
    assert calls["last down"] <= 5 and calls["module in dBm"] == calls["bit errors"] >= 20
    assert not calls["bins"] + calls["histogram"] + calls["module"]
    assert scrape.has(BITS) and not scrape.has("rdma_port_phy_effective_errors_total")
    assert scrape.value("hca_exporter_collector_success", collector="phy") == 1
    assert not scrape.has("rdma_finding")


def test_a_shared_port_is_read_once(bus, firmware):
    half = Firmware(bus.host.add("mlx5"))
    half.adapter.set("sys_image_guid", bus.host.get(firmware.adapter.path("sys_image_guid")))
    Firmware(bus.host.add("mlx5-vf", parent=firmware.adapter))
    other = Firmware(bus.host.add("mlx5"))
    assert set(bus.scrape().by("device", BITS)) == {"mlx5_0", other.adapter.name}
    assert not bus.calls(half.name)


def test_an_ethernet_port_has_bit_errors_and_leaves_its_module_to_transceivers(bus):
    Firmware(bus.host.add("mlx5-roce"))
    scrape = bus.scrape()
    assert scrape.has(BITS) and not scrape.has("rdma_transceiver_info")
    assert not bus.calls()["resends"]


def test_the_second_port_of_a_twin_module_and_scaled_bias(bus, firmware):
    module, firmware.module_lanes = firmware.module, [4, 5, 6, 7]
    module.receive = [1, 1, 1, 1, 500, 600, 700, 800]
    module.transmit, module.bias, module.bias_scale = [1000] * 8, [200_000] * 8, 2
    scrape = bus.scrape()
    assert scrape.by("lane", LIGHT) == {"1": 5e-4, "2": 6e-4, "3": 7e-4, "4": 8e-4}
    assert scrape.value("rdma_transceiver_bias_amperes", lane=1) == 0.2


def test_an_active_cable_that_measures_nothing_has_no_light(bus):
    firmware = Firmware(bus.host.add("mlx5"), OLD_FEATURES)
    page = bytearray(256)
    page[8 + 0x04], page[8 + 0x9E] = 0x10, 0x1F
    firmware.set_page("5031-03", lambda: bytes(page))
    scrape = bus.scrape()
    # In whole dBm, a zero would be a milliwatt.
    assert scrape.has("rdma_transceiver_info") and not scrape.has(LIGHT)
    assert not scrape.has("rdma_transceiver_bias_amperes")


def test_without_fwctl_only_its_series_are_missing_and_doctor_says_what_it_takes(bus):
    bus.host.add("mlx5")
    scrape = bus.scrape()
    assert scrape.value("rdma_port_up") == 1 and not scrape.has(BITS)
    assert not scrape.has("rdma_finding") and not bus.calls()
    assert "Linux 6.15" in bus.run("doctor", *ON)


@pytest.mark.parametrize("code", [errno.EACCES, errno.EPERM, errno.ENOENT])
def test_a_closed_device_names_the_drop_in(bus, firmware, code):
    firmware.directory.set("open_errno", code)
    assert bus.scrape().value("hca_exporter_collector_unavailable", collector="phy") == 1
    assert "phy.conf, or set phy: true" in bus.run("doctor", *ON)


def test_another_drivers_device_is_sent_nothing(bus, firmware):
    firmware.directory.set("type", 2)
    assert not bus.scrape().has(BITS) and bus.calls() == {"open": 1}


def test_firmware_that_times_out_gets_one_command_and_then_a_rest(bus, firmware, start_exporter):
    exporter = start_exporter(bus.host, *ON, env=bus.env)
    exporter.scrape()
    firmware.directory.set("call_errno", errno.ETIMEDOUT)
    bus.calls()
    for _ in range(7):
        scrape = exporter.scrape()
    assert bus.calls().total() == 3
    assert scrape.value("hca_exporter_collector_success", collector="phy") == 0
    firmware.directory.get("call_errno").remove()
    assert exporter.scrape().has(BITS)


@pytest.mark.parametrize("kind", ["optic", "copper"])
def test_it_replays_and_redaction_hides_the_serial_number(bus, firmware, tmp_path, kind):
    if kind == "copper":
        firmware.module.kind = COPPER
    live, file = bus.scrape().adapter_lines, tmp_path / "host.json"
    bus.run("record", f"--output={file}", *ON)
    bus.calls()
    assert Scrape(bus.run("scrape", f"--replay={file}")).adapter_lines == live
    assert not bus.calls()

    serial = firmware.module.serial_number.encode()
    assert serial in Recording(file).decoded()
    bus.run("record", f"--output={file}", "--redact", *ON)
    assert not any(private in Recording(file).decoded() for private in (serial, b"25010700"))
    redacted = Scrape(bus.run("scrape", f"--replay={file}"))
    assert redacted.has("rdma_transceiver_info", serial_number="serial1")
    assert redacted.has(LIGHT) == (kind == "optic")
