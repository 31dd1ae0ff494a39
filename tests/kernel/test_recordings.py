"""A real kernel's recording, replayed outside the guest."""

import re

import pytest

from harness import Scrape, run_exporter
from harness.recording import Recording
from kernel.daemon import AS_NOBODY, holder

FLAGS = "--scrape.timeout=2m --collector.workloads --collector.workloads.max-qps=100"
POD = "0f3c5b1e_7a42_4d0b_9c57_2e6f8a1d4b93"
MIB = 1 << 20


@pytest.fixture
def busy(guest):
    """A job, a pod, a unit and a bare process hold objects on rxe0."""
    with (
        holder(guest, f"rxe0 16 {8 * MIB}", "v2/system.slice/slurmstepd.scope/job_4711/step_0"),
        holder(guest, f"rxe0 8 {4 * MIB}", f"v2/kubepods.slice/kubepods-pod{POD}.slice"),
        holder(guest, f"rxe0 2 {MIB}", "v2/system.slice/storage.service"),
        holder(guest, f"rxe0 1 {MIB}"),
    ):
        yield


def record(guest, path, flags=""):
    path.write_text(guest.run(f"hca-exporter record --output=- {FLAGS} {flags}"))
    return Recording(path)


def replay(command, recording):
    return run_exporter(command, f"--replay={recording.path}", "--scrape.timeout=2m").stdout


def test_replay_gives_the_guests_series_and_report_with_or_without_names(guest, busy, tmp_path):
    recording = record(guest, tmp_path / "guest.json")
    live = Scrape(guest.run(f"hca-exporter scrape {FLAGS}"))
    assert Scrape(replay("scrape", recording)).adapter_lines == live.adapter_lines
    assert replay("doctor", recording) == guest.attempt(f"hca-exporter doctor {FLAGS}")[1]
    assert live.has("rdma_device_resource_limit") and live.has("rdma_ethernet_up")

    redacted = record(guest, tmp_path / "redacted.json", "--redact")
    sizes = Scrape(replay("scrape", redacted)).by("kind", "rdma_workload_registered_bytes")
    assert sizes == live.by("kind", "rdma_workload_registered_bytes")
    assert {"slurm", "pod", "unit", "process"} <= sizes.keys()
    guid = guest.read("/sys/class/infiniband/rxe0/node_guid").strip()
    number = bytes.fromhex(guid.replace(":", ""))
    private = [
        guid.encode(),
        number[::-1],
        b"job_4711",
        POD[:8].encode(),
        b"storage",
        b"hold-verbs",
    ]
    assert [value for value in private if value in recording.decoded()] == private
    assert [value for value in private if value in redacted.decoded()] == []
    assert number not in redacted.decoded()


def test_what_a_user_is_denied_replays_alike(guest, tmp_path):
    path = tmp_path / "nobody.json"
    path.write_text(guest.run(f"{AS_NOBODY} hca-exporter record --output=- {FLAGS}"))
    assert re.search(r'"errno": 13', path.read_text())
    live = guest.attempt(f"{AS_NOBODY} hca-exporter doctor {FLAGS}")[1]
    assert replay("doctor", Recording(path)) == live
