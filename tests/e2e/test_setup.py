"""The `setup` collector and its findings, on simulated hosts."""

import json
import struct

import pytest

from harness import run_exporter
from harness.findings import Checker
from harness.recording import Recording
from harness.replies import add_netlink, attribute
from simulator.setup import REDIRECTS, config_space, set_ecn, set_pkeys
from simulator.topology import root_port, set_link

OPEN = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.86  (root@secret-host)\n"
CLOSED = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05\n"


@pytest.fixture
def checker(host, tmp_path):
    return Checker(host.sysfs, tmp_path)


def put(checker, path, text):
    (checker.procfs / path).parent.mkdir(parents=True, exist_ok=True)
    (checker.procfs / path).write_text(text)


class GpuHost:
    """An adapter and a GPU behind one switch on bare metal. Only the root port redirects."""

    def __init__(self, host, checker):
        self.host, self.checker = host, checker
        root = root_port(host.root)
        self.switch = root.switch(3)
        self.card = host.add("mlx5", under=self.switch.slots[0])
        self.gpu = self.switch.slots[1].gpu()
        self.card.function.set("config", config_space())
        root.port.set("config", config_space(acs=REDIRECTS))
        for slot in range(3):
            self.set_acs(slot, 0)
        put(checker, "cpuinfo", "processor\t: 0\nflags\t\t: fpu vmx\n")

    def set_acs(self, slot, control):
        self.switch.slots[slot].port.set("config", config_space(acs=control))


@pytest.fixture
def gpu_host(host, checker):
    return GpuHost(host, checker)


@pytest.mark.parametrize(
    "slot, control, is_wrong",
    [(0, 0x04, True), (1, 0x08, True), (0, 0x11, False), (2, REDIRECTS, False)],
)
def test_only_redirection_on_the_way_to_the_gpu_counts(gpu_host, checker, slot, control, is_wrong):
    gpu_host.set_acs(slot, control)
    assert checker.found() == ["warning acs_redirect mlx5_0"] * is_wrong
    assert (
        checker.found("--expect.gpudirect")[1:] == ["critical expect_gpudirect mlx5_0"] * is_wrong
    )
    if is_wrong:
        assert (
            f"lspci -vvv -s {gpu_host.switch.slots[slot].port.name}" in checker.findings()[0]["fix"]
        )


NEEDS = {
    "guest": lambda it: put(it.checker, "cpuinfo", "flags\t: fpu hypervisor lahf_lm\n"),
    "ats": lambda it: it.card.function.set("config", config_space(ats=True)),
    "data_direct": lambda it: root_port(it.host.root)
    .plug("0x080100", "0x15b3")
    .set("device", "0x2100"),
    "passthrough": lambda it: it.gpu.link(
        "driver", it.host.root.directory("bus/pci/drivers/vfio-pci")
    ),
}


@pytest.mark.parametrize("need", NEEDS)
def test_redirection_that_something_calls_for_is_only_reported(
    gpu_host, checker, scrape_once, need
):
    gpu_host.set_acs(0, REDIRECTS)
    NEEDS[need](gpu_host)
    assert checker.found() == []
    scrape = scrape_once(gpu_host.host, f"--path.procfs={checker.procfs}")
    assert scrape.by("needed_for", "rdma_pcie_gpu_redirect_info") == {need: 1}
    assert scrape.value("rdma_pcie_gpu_redirects") == 1


def test_without_privilege_it_is_absent_and_doctor_says_why(gpu_host, checker, scrape_once):
    gpu_host.set_acs(0, REDIRECTS)
    gpu_host.card.function.set("config", config_space()[:64])
    gpu_host.card.function.set("iommu_group/type", "DMA-FQ")
    scrape = scrape_once(gpu_host.host)
    assert not scrape.has("rdma_pcie_max_read_request_bytes") and not scrape.has(
        "rdma_pcie_gpu_redirects"
    )
    assert scrape.has("rdma_device_iommu_info", type="DMA-FQ")
    assert checker.found() == []
    assert "CAP_SYS_ADMIN" in run_exporter("doctor", *checker.flags).stdout


@pytest.mark.parametrize(
    "space",
    [b"\xff" * 4096, bytes(0x34) + b"\x40" + bytes(11) + b"\x01\x40" * 2016],
    ids=["gone", "circle"],
)
def test_damaged_configuration_space_costs_only_that_card(host, scrape_once, space):
    host.add("mlx5").function.set("config", space)
    host.add("mlx5").function.set("config", config_space(512)[:256])
    scrape = scrape_once(host)
    assert scrape.by("device", "rdma_pcie_max_read_request_bytes") == {"mlx5_1": 512}
    assert scrape.value("rdma_pcie_relaxed_ordering_enabled") == 1


@pytest.mark.parametrize(
    "sizes, odd",
    [((4096, 512, 4096), 1), ((512, 4096), 0), ((512, 512, 4096), 2), ((512, 512), None)],
)
def test_the_read_request_size_is_compared_with_like_adapters(host, checker, sizes, odd):
    for size in sizes:
        host.add("mlx5").function.set("config", config_space(size))
    host.add("mlx5-roce", "other").function.set("config", config_space(256))
    assert checker.found() == ([] if odd is None else [f"warning read_request_differs mlx5_{odd}"])


@pytest.mark.parametrize(
    "version, release, module, is_ruled_out",
    [
        (CLOSED, "6.8.0-45-generic", None, True),
        (CLOSED, "6.8.0-45-generic", "module/nvidia_peermem", False),
        (CLOSED, "5.4.0-1-generic", "kernel/mm/memory_peers/nv_mem", False),
        (OPEN, "6.8.0-45-generic", None, False),
        (OPEN, "5.4.0-1-generic", None, True),
        (OPEN, "4.18.0-553.el8_10.x86_64", None, False),
        ("", "6.8.0-45-generic", None, False),
    ],
)
def test_gpu_memory_needs_one_of_two_routes(host, checker, version, release, module, is_ruled_out):
    host.add("mlx5")
    put(checker, "driver/nvidia/version", version)
    put(checker, "sys/kernel/osrelease", release)
    assert checker.found() == [], "no driver is loaded"
    for folder in filter(None, ("module/nvidia", module)):
        host.set(f"{folder}/version", "1")
    assert checker.found() == ["warning no_gpu_memory"] * is_ruled_out
    assert checker.found("--expect.gpudirect") == ["critical expect_gpudirect"] * is_ruled_out


def test_a_redacted_recording_gives_the_same_findings(gpu_host, checker, tmp_path):
    gpu_host.set_acs(1, REDIRECTS)
    gpu_host.host.set("module/nvidia/version", "1")
    put(checker, "driver/nvidia/version", OPEN)
    recording = Recording.of(gpu_host.host, tmp_path / "host.json", "--redact")
    assert b"secret-host" not in recording.decoded()
    assert replayed(recording) == checker.found() == ["warning acs_redirect mlx5_0"]


def test_partition_keys(host, checker):
    tables = [{0: 0xFFFF, 30: 0x8001}, {0: 0x7FFF, 1: 0x0001}, {0: 0x8000}, {9: 0x8001}, {}]
    for table in tables:
        set_pkeys(host.add("mlx5").port(), table)
    host.adapters[-1].port().set_link("down")
    set_pkeys(host.add("mlx5-roce", "front").port(), {0: 0xFFFF}, slots=1)

    def found(*flags):
        return checker.found("--check.ignore=port_down", *flags)

    assert found() == ["warning no_pkey mlx5_2/1"]
    assert found("--expect.pkey=1") == ["critical expect_pkey mlx5_2/1"]
    assert found("--expect.pkey=0x8001") == [f"critical expect_pkey mlx5_{n}/1" for n in (1, 2)]
    settings = checker.procfs / "settings.yml"
    settings.write_text("expect:\n- {devices: mlx5_0, pkey: [0x8001, 0x8002]}\n- {ports: 1}\n")
    assert found(f"--config.file={settings}") == [
        "critical expect_pkey mlx5_0/1",
        "warning no_pkey mlx5_2/1",
    ]


def test_a_name_is_quoted_in_the_command_that_shows_a_setting(host, checker):
    adapter = host.add("mlx5")
    set_pkeys(adapter.port(), {0: 0x8000})
    adapter.rename("rail;1")
    [finding] = checker.findings()
    assert "/sys/class/infiniband/'rail;1/ports/1'/pkeys" in finding["fix"]


def test_one_slot_is_read_unless_a_key_is_expected(host, tmp_path):
    set_pkeys(host.add("mlx5").port(), {0: 0xFFFF})
    recording = Recording.of(host, tmp_path / "host.json")
    assert sum(b"/pkeys/" in path for _, path, _ in recording.answers) == 1


def test_ecn_is_compared_with_like_ports(host, checker):
    for priorities in (set(), {3}):
        set_ecn(host.add("mlx5-roce").port(), priorities)
    assert checker.found() == ["warning ecn_differs mlx5_0/1"]


def replayed(recording, *flags):
    report = json.loads(run_exporter("check", recording.save(), "--format=json", *flags).stdout)
    return [
        "{severity} {check} {device}/{port}".format(**one).rstrip("/") for one in report["findings"]
    ]


def test_flow_control_and_trust(host, tmp_path):
    ports = [host.add("mlx5-roce").port() for _ in range(3)]
    recording = Recording.of(host, tmp_path / "host.json")
    get_dcb, ieee_get, name, ieee, pfc, apps, by_dscp = 78, b"\0\x15\0\0", 1, 13, 2, 3, 5
    for port, mask, has_dscp in zip(ports, (0x08, 0x00, 0x08), (True, True, False)):
        table = attribute(1, struct.pack("BBH", by_dscp, 3, 26)) if has_dscp else b""
        state = attribute(pfc, bytes([8, mask]) + bytes(134)) + attribute(apps, table)
        add_netlink(
            recording,
            0,
            get_dcb,
            ieee_get + attribute(name, port.netdev),
            ieee_get + attribute(ieee, state),
        )
    trust = "warning trust_differs mlx5_2/1"
    assert replayed(recording) == ["warning pfc_differs mlx5_1/1", trust]
    assert replayed(recording, "--expect.pfc-priority=3") == [
        "critical expect_pfc_priority mlx5_1/1",
        trust,
    ]


@pytest.mark.parametrize("speed", ["16", "16GT/s", "16.0 GT/s", "Gen4"])
def test_an_expected_pcie_speed(host, checker, speed):
    host.add("mlx5")
    set_link(host.add("mlx5").function, (8, 16))
    assert checker.found(f"--expect.pcie-speed={speed}") == ["critical expect_pcie_speed mlx5_1"]


@pytest.mark.parametrize(
    "flag",
    [
        "pcie-speed=5",
        "pcie-speed=20",
        "pkey=0x8000",
        "pkey=32769",
        "pfc-priority=8",
        "bandwidth=90",
    ],
)
def test_a_doubtful_expectation_is_refused(checker, flag):
    result = checker.run(f"--expect.{flag}")
    assert result.returncode == 2 and "expected" in result.stderr
