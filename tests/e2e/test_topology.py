"""The PCIe path, the nearest GPUs, and RoCE addresses, on simulated hosts."""

import errno
import subprocess

import pytest

from harness import PROJECT, doctor, run_exporter
from simulator.addresses import add_address, set_mtu
from simulator.pci import aer_report
from simulator.topology import gpu_uuid, root_port, set_link

PATH = "rdma_pcie_path_bytes_per_second"
BEST = "rdma_pcie_path_max_bytes_per_second"
BOTTLENECK = "rdma_pcie_path_bottleneck_info"
GPU = "rdma_device_gpu_info"
GID = "rdma_port_roce_gid_index"
MTU = "rdma_port_mtu_bytes"
# What the kernel prints at boot for 16 lanes: 252.048 Gb/s at 16 GT/s, and 504.112 at 32.
GEN4, GEN5 = 252_048_000_000 // 8, 504_112_000_000 // 8


@pytest.fixture
def hard_host(tmp_path):
    script = PROJECT.parent / "shared/hard-hosts"
    if not script.exists():
        pytest.skip(f"no {script}")

    def write(name):
        subprocess.run([script, name, tmp_path], check=True)
        return tmp_path / "sys"

    return write


def test_a_link_above_the_switch_is_judged_by_both_its_ends(hard_host, scrape_once):
    scrape = scrape_once(hard_host("pcie-upstream"))
    assert list(scrape.by("device", PATH).values()) == [GEN5 // 2, GEN4, GEN4, GEN5]
    assert list(scrape.by("device", BEST).values()) == [GEN5, GEN5, GEN4, GEN5]
    assert scrape.by("upstream", BOTTLENECK) == {"0000:10:00.0": 1, "0000:20:00.0": 1}


def test_a_retrained_uplink_shows_at_the_next_scrape_and_an_idle_gpu_never(host, start_exporter):
    outer = root_port(host.root).switch(2)
    inner = outer.slots[0].switch(2)
    card = host.add("mlx5-roce", under=inner.slots[0])
    host.add("mlx5-vf", parent=card)
    inner.slots[1].gpu()
    exporter = start_exporter(host)
    scrape = exporter.scrape()
    assert scrape.by("device", PATH) == scrape.by("device", BEST) == {"mlx5_0": GEN4}
    assert not scrape.has(BOTTLENECK)

    outer.set_uplink((16, 4))
    scrape = exporter.scrape()
    assert (scrape.value(PATH), scrape.value(BEST)) == (GEN4 // 4, GEN4)
    assert scrape.has(BOTTLENECK, upstream=outer.slot.port.name, downstream=outer.upstream.name)


@pytest.mark.parametrize("speed, megabits", [(2.5, 2000), (5, 4000), (8, 7876), (64, 64000)])
def test_each_generation_has_its_own_line_coding(host, scrape_once, speed, megabits):
    host.add("mlx5").set("device/current_link_speed", f"{speed} GT/s PCIe")
    scrape = scrape_once(host)
    assert scrape.value(PATH) == megabits * 16 * 1_000_000 // 8
    assert not scrape.has(BEST), "what the slot can do cannot be seen"


def test_a_garbled_bridge_costs_the_path_and_a_silent_one_does_not(host, scrape_once):
    garbled, silent = (root_port(host.root).switch(1) for _ in range(2))
    for switch in (garbled, silent):
        host.add("mlx5", under=switch.slots[0])
    garbled.upstream.set("current_link_width", "wide")
    set_link(silent.upstream, (16, 0))
    scrape = scrape_once(host)
    assert scrape.by("device", PATH) == scrape.by("device", BEST) == {"mlx5_1": GEN4}
    assert scrape.value("rdma_pcie_link_width_lanes", device="mlx5_0") == 16
    assert f"{garbled.upstream.name}/current_link_width" in doctor(host)


def test_errors_count_at_both_ends_of_each_link_but_not_for_a_sibling(host, start_exporter):
    errors = "rdma_pcie_path_errors_total"
    switch = root_port(host.root).switch(2)
    cards = [host.add("mlx5", under=slot) for slot in switch.slots]
    host.add("mlx5-vf", parent=cards[0])
    host.add("mlx5", under=root_port(host.root))  # Its root port has no AER.
    bridges = [switch.slot.port, switch.upstream, *(slot.port for slot in switch.slots)]
    for bridge, count in zip(bridges, (1, 20, 300, 0)):
        bridge.set("aer_dev_correctable", aer_report("correctable", count))
        bridge.set("aer_dev_fatal", aer_report("fatal", 0))
    switch.slot.port.set("aer_rootport_total_err_cor", 321)
    exporter = start_exporter(host)

    def counts(error_class):
        return exporter.scrape().by("device", errors, **{"class": error_class})

    assert counts("correctable") == {"mlx5_0": 321, "mlx5_1": 21}
    switch.slots[1].port.set("aer_dev_fatal", aer_report("fatal", 1))
    assert counts("fatal") == {"mlx5_0": 0, "mlx5_1": 1}
    switch.slots[0].port.set("aer_dev_correctable", "junk")
    assert counts("correctable") == {"mlx5_1": 21}, "part of a sum would look like a clear"


def nearest(scrape, device):
    found = [sample.labels for sample in scrape.select(GPU, device=device)]
    return {labels["gpu_pci_address"]: labels["distance"] for labels in found}


def test_only_the_nearest_gpus_are_named(host, scrape_once, tmp_path):
    procfs = tmp_path / "proc"
    top = root_port(host.root).switch(3)
    left, right = top.slots[0].switch(3), top.slots[1].switch(2)
    first, second = left.slots[0].gpu(procfs), right.slots[0].gpu(vendor="0x1002", kind="0x120000")
    host.add("mlx5", under=left.slots[1])
    host.add("mlx5", under=left.slots[2].switch(1).slots[0])  # a card with a switch built in
    host.add("mlx5", under=top.slots[2])
    host.add("mlx5", under=root_port(host.root))
    host.add("mlx5", under=root_port(host.root, numa_node=1))
    host.add("mlx5", under=root_port(host.root, bridge=1))
    scrape = scrape_once(host, f"--path.procfs={procfs}")
    assert nearest(scrape, "mlx5_0") == {first.name: "PIX"}
    assert nearest(scrape, "mlx5_1") == {first.name: "PXB"}
    for number, distance in enumerate(["PXB", "PHB", "SYS", "NODE"], 2):
        assert nearest(scrape, f"mlx5_{number}") == {first.name: distance, second.name: distance}
    uuids = {s.labels["gpu_pci_address"]: s.labels["gpu_uuid"] for s in scrape.select(GPU)}
    assert uuids == {first.name: gpu_uuid(first), second.name: ""}


def test_displays_and_nvswitches_are_no_gpus(host, scrape_once):
    host.add("mlx5", under=root_port(host.root))
    for vendor in ("0x1a03", "0x102b", "0x8086"):  # ASPEED, Matrox, and a CPU's own
        root_port(host.root).gpu(vendor=vendor, kind="0x030000")
    root_port(host.root).gpu(vendor="0x1002", kind="0x030000").set("device", "0x515e")
    root_port(host.root).plug("0x068000", "0x10de")
    scrape = scrape_once(host)
    assert not scrape.has(GPU)
    assert not scrape.has("hca_exporter_collector_success", collector="gpus")


def test_a_gpu_is_woken_once_and_its_link_is_never_read(fuse_host, start_exporter, tmp_path):
    switch = root_port(fuse_host.root).switch(2)
    gpu = switch.slots[0].gpu(tmp_path)
    fuse_host.add("mlx5", under=switch.slots[1])
    flags = (f"--path.procfs={tmp_path}", "--collector.gpus.min-interval=0s")
    exporter = start_exporter(fuse_host, *flags)
    assert exporter.scrape().has(GPU, gpu_uuid=gpu_uuid(gpu))
    (tmp_path / "driver/nvidia/gpus" / gpu.name / "information").write_text("GPU UUID: GPU-again")
    assert exporter.scrape().has(GPU, gpu_uuid=gpu_uuid(gpu))
    assert not fuse_host.opens(f"{gpu.path}/*_link_*")


def test_a_gid_that_moved_or_went(hard_host, scrape_once):
    scrape = scrape_once(hard_host("gid-moved"))
    assert scrape.by("device", GID, family="ipv4") == {"mlx5_0": 3, "mlx5_1": 5}
    assert not scrape.has(GID, family="ipv6")


def test_link_local_addresses_are_passed_over_and_none_is_exported(host, scrape_once):
    port = host.add("mlx5-roce").port()
    for slot, address in {2: "169.254.0.7", 4: "2001:db8::7", 60: "192.0.2.7"}.items():
        add_address(port, slot, address)
    add_address(port, 62, "192.0.2.8")
    assert scrape_once(host).by("family", GID) == {"ipv6": 5, "ipv4": 61}
    assert "db8" not in run_exporter("scrape", f"--path.sysfs={host.sysfs}").stdout


def test_the_walk_is_bounded(fuse_host, start_exporter):
    with_address, without = (fuse_host.add("mlx5-roce").port() for _ in range(2))
    add_address(with_address, 2, "192.0.2.7")
    for port in (with_address, without):
        add_address(port, 300, "2001:db8::7")
    exporter = start_exporter(fuse_host)
    assert exporter.scrape().by("device", GID) == {"mlx5_0": 3}
    for port, slots in ((with_address, 4 + 16), (without, 256)):
        opened = fuse_host.opens(port.adapter.path("ports/1/gids"))
        assert len({access.path for access in opened}) == slots


def test_an_unreadable_slot_hides_those_after_it_but_not_the_mtu(fuse_host, scrape_once):
    port = fuse_host.add("mlx5-roce").port()
    add_address(port, 2, "192.0.2.7")
    add_address(port, 4, "192.0.2.8")
    set_mtu(port, 9000)
    fuse_host.fail(port.adapter.path("ports/1/gids/3"), errno.EIO)
    scrape = scrape_once(fuse_host)
    assert not scrape.has(GID)
    assert scrape.value(MTU) == 4096


@pytest.mark.parametrize(
    "kind, frame, payload",
    [
        ("mlx5-roce", 1500, 1024),
        ("mlx5-roce", 4191, 2048),
        ("mlx5-roce", 4192, 4096),
        ("irdma", 4096, 4096),
    ],
)
def test_the_mtu_leaves_room_for_the_drivers_headers(host, scrape_once, kind, frame, payload):
    set_mtu(host.add(kind).port(), frame)
    set_mtu(host.add("mlx5").port(), 2044)  # IPoIB's MTU says nothing of its port's
    assert list(scrape_once(host).by("device", MTU).values()) == [payload]
