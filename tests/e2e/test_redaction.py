"""`record --redact` leaves no private value in the file, and the file still replays."""

import ipaddress
import socket
import struct

import pytest

from harness import Scrape, run_exporter
from harness.recording import Recording
from harness.replies import Holder, add_statistics, add_verbs, attribute
from simulator.debugfs import Hfi1Debug

GUID, IMAGE_GUID = "b859:9f03:00d4:7c2e", "b859:9f03:00d4:7c20"
MAC = "b8599fd47c2f"
IPV4, IPV6 = "10.83.217.49", "fd71:93a4:5c6e:17:e1c9:44b7:2a8d:f351"
MEMORY_KEY = 0x5EC2E7AB
POD = "0f3c5b1e-7a42-4d0b-9c57-2e6f8a1d4b93"
STATIC_POD = "c6a1f0de55b74e2f8d3a97410be2c6d8"
BOOT = "7c41e9d2-55ab-4f0e-9b1c-d3a86f20c7e5"
SLUID = "sEKNKTV3WPV500"
CGROUPS = [
    "/system.slice/quasar17_slurmstepd.scope/job_8675309/step_0/user/task_0",
    "/slurm_quasar17/uid_54321/job_8675310/step_0",
    f"/system.slice/slurmstepd.scope/{SLUID}/step_0",
    f"/kubepods.slice/kubepods-pod{POD.replace('-', '_')}.slice/crio-3f9aa1b7e4c2.scope",
    f"/kubepods/burstable/pod{POD}/3f9aa1b7e4c2",
    f"/kubepods/pod{STATIC_POD}",
    "/system.slice/ledger-feed@moonshot.service",
    "/user.slice/user-54321.slice/session-7.scope",
]
WORDS = ["quasar17", "lab.example", "8675309", "8675310", "54321", SLUID, STATIC_POD, "SYN0000042"]
WORDS += ["3f9aa1b7e4c2", "ledger", "moonshot", "fold proteins", POD[:8], POD[-12:], BOOT[-12:]]
PRIVATE_LABELS = {"node_guid", "sys_image_guid", "port_guid", "serial_number", "workload"}
PRIVATE_LABELS |= {"device", "netdev", "interface"}


def spellings(value):
    """Bytes in either order, as they are and as hex, in groups or not."""
    for ordered in (value, value[::-1]):
        yield ordered
        yield from (
            text.encode() for text in (ordered.hex(), ordered.hex(":"), ordered.hex(":", 2))
        )


def guid_bytes(guid):
    return bytes.fromhex(guid.replace(":", ""))


def socket_address(family, offset, address):
    return (struct.pack("H", family).ljust(offset, b"\0") + address).ljust(128, b"\0")


@pytest.fixture
def original(host, tmp_path):
    """A host that is full of private values, as a recording."""
    adapter = host.add("mlx5-roce", name="rocex" + guid_bytes(GUID).hex())
    adapter.set("node_guid", GUID)
    adapter.set("sys_image_guid", IMAGE_GUID)
    adapter.set("ports/1/gids/0", f"fe80:0000:0000:0000:{GUID}")
    adapter.set("ports/1/gid_attrs/ndevs/0", f"enx{MAC}")
    host.root.link(f"class/net/enx{MAC}", host.root.get(f"class/net/{adapter.port().netdev}"))
    Hfi1Debug(host.add("hfi1"))
    host.refresh()
    recording = Recording.of(host, tmp_path / "original.json", "--collector.workloads")
    recording.set_file(f"{recording.procfs}/sys/kernel/hostname", "quasar17.lab.example\n")
    recording.set_file(f"{recording.procfs}/sys/kernel/random/boot_id", f"{BOOT}\n")
    add_statistics(recording, f"enx{MAC}", adapter.bus_address, {"rx_crc_errors_phy": 9})
    secrets = attribute(33, socket_address(socket.AF_INET, 4, ipaddress.ip_address(IPV4).packed))
    secrets += attribute(34, socket_address(socket.AF_INET6, 8, ipaddress.ip_address(IPV6).packed))
    secrets += attribute(42, MEMORY_KEY)
    holders = [
        Holder(100 + number, cgroup, "fold proteins", 4096 << number, secrets)
        for number, cgroup in enumerate(CGROUPS)
    ]
    add_verbs(recording, {adapter.name: holders}, int.from_bytes(guid_bytes(GUID), "big"))
    return recording


@pytest.fixture
def redacted(original, tmp_path):
    path = tmp_path / "redacted.json"
    result = run_exporter("record", original.save(), "--redact", f"--output={path}")
    assert result.returncode == 0, result.stderr
    return Recording(path)


def replay(recording):
    return Scrape(run_exporter("scrape", recording.save(), "--scrape.timeout=30s").stdout)


def test_no_private_value_is_left(original, redacted):
    before, after = original.decoded(), redacted.decoded()
    numbers = [guid_bytes(GUID), guid_bytes(IMAGE_GUID), bytes.fromhex(MAC)]
    numbers += [ipaddress.ip_address(IPV4).packed, MEMORY_KEY.to_bytes(4, "big")]
    numbers += [ipaddress.ip_address(IPV6).packed[half : half + 8] for half in (0, 8)]
    for forms in [*([word.encode()] for word in WORDS), *map(list, map(spellings, numbers))]:
        assert any(form in before for form in forms), f"the test never planted {forms[0]}"
        assert not [form for form in forms if form in after]


def test_it_replays_with_the_same_values_and_kinds(original, redacted):
    def public(scrape):
        return sorted(
            (each.name, each.value, sorted(p for p in each.labels.items() if p[0] not in hidden))
            for each in scrape.samples
            if each.name.startswith(("rdma_", "hca_exporter_collector_success"))
        )

    hidden = PRIVATE_LABELS
    after = replay(redacted)
    assert public(after) == public(replay(original))
    assert after.value("rdma_ethernet_crc_errors_total") == 9
    kinds = [each.labels["kind"] for each in after.select("rdma_workload_registered_bytes")]
    assert sorted(kinds) == ["pod", "pod", "process", "slurm", "slurm", "slurm", "unit"]


def test_a_value_has_one_stand_in_wherever_it_is(redacted):
    scrape = replay(redacted)
    info = scrape.one("rdma_device_info", driver="mlx5").labels
    guid = guid_bytes(info["node_guid"])
    assert info["device"] == "rocex" + guid.hex()
    assert scrape.has("rdma_port_info", device=info["device"], port_guid=info["node_guid"])
    assert info["sys_image_guid"] != info["node_guid"]
    assert attribute(6, int.from_bytes(guid, "big"), "Q") in redacted.decoded()
