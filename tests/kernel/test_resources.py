"""`resources` and `workloads`, judged by iproute2 and by what hold-verbs is known to hold."""

import json
import re
from collections import Counter

import pytest

from harness import Scrape, wait_until
from kernel.daemon import AS_NOBODY, EVERY_SCRAPE_READS, exporter, holder

MIB = 1 << 20
WORKLOADS = "--collector.workloads --collector.workloads.max-qps=1000"
POD = "0f3c5b1e-7a42-4d0b-9c57-2e6f8a1d4b93"
HELD = {"ctx": 1, "pd": 1, "cq": 1, "srq": 1, "mr": 2}


def iproute2_counts(guest):
    (device,) = json.loads(guest.run("rdma -j resource show rxe0"))
    return {name: count for name, count in device.items() if not name.startswith("if")}


def objects(scrape, **labels):
    return scrape.by("type", "rdma_workload_resources", **labels)


def registered(scrape):
    return {
        (sample.labels["kind"], sample.labels.get("workload")): sample.value
        for sample in scrape.select("rdma_workload_registered_bytes")
    }


def assert_totals_add_up(scrape):
    totals = Counter()
    for sample in scrape.select("rdma_workload_resources"):
        totals[sample.labels["type"]] += sample.value
    assert totals == Counter(scrape.by("type", "rdma_device_resources"))


def confined(guest, unshare, set_up):
    """What `scrape` and `doctor` say in new namespaces, as nobody."""
    command = f"{AS_NOBODY} hca-exporter $0 {WORKLOADS} {EVERY_SCRAPE_READS}"
    script = f"unshare {unshare} bash -ec '{set_up}; {command}'"
    return Scrape(guest.run(f"{script} scrape")), guest.attempt(f"{script} doctor")[1]


def test_counts_equal_iproute2s_and_limits_equal_ibv_devinfos(guest):
    with exporter(guest) as daemon:
        idle = daemon.scrape().by("type", "rdma_device_resources")
        assert idle == iproute2_counts(guest)
        with holder(guest, f"rxe0 5 {MIB}"):
            scrape = daemon.scrape()
            assert scrape.by("type", "rdma_device_resources") == iproute2_counts(guest)
    assert idle["ctx"] == 0, "the exporter keeps a context open"
    assert Counter(scrape.by("type", "rdma_device_resources")) - Counter(idle) == HELD | {"qp": 5}
    limits = re.findall(r"max_(pd|cq|qp|mr|srq):\s+(\d+)", guest.run("ibv_devinfo -v -d rxe0"))
    assert len(limits) == 5
    assert scrape.by("type", "rdma_device_resource_limit") == {k: int(v) for k, v in limits}
    assert not scrape.has("rdma_workload_resources"), "process names are published by default"


@pytest.mark.parametrize(
    "job, pod",
    [
        ("v1/slurm/uid_1000/job_4711/step_0", f"v1/kubepods/burstable/pod{POD}/3f9a"),
        (
            "v2/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0",
            f"v2/kubepods.slice/kubepods-pod{POD.replace('-', '_')}.slice/crio-3f9a.scope",
        ),
    ],
    ids=["cgroup-v1", "cgroup-v2"],
)
def test_a_job_and_a_pod_are_told_apart_until_they_exit(guest, job, pod):
    with exporter(guest, WORKLOADS) as daemon:
        with holder(guest, f"rxe0 3 {MIB}", job):
            # Enough QPs that their list takes several datagrams.
            with holder(guest, f"rxe0 600 {2 * MIB}", pod):
                both = daemon.scrape()
                regions = json.loads(guest.run("rdma -j resource show mr"))
            one = daemon.scrape()
        none = daemon.scrape()
    assert objects(both, kind="slurm", workload="4711") == HELD | {"qp": 3}
    assert objects(both, kind="pod", workload=POD) == HELD | {"qp": 600}
    assert registered(both) == {("slurm", "4711"): MIB, ("pod", POD): 2 * MIB, ("kernel", None): 0}
    assert sum(region["mrlen"] for region in regions) == 3 * MIB
    assert_totals_add_up(both)
    assert set(registered(one)) == {("slurm", "4711"), ("kernel", None)}
    assert set(registered(none)) == {("kernel", None)}


def test_units_process_names_and_threads(guest):
    with (
        holder(guest, "rxe0 1 1000", "v2/system.slice/storage.service"),
        holder(guest, "rxe0 1 2000 trainer stays", "v2/user.slice/session-3.scope"),
        holder(guest, "rxe0 1 4000 trainer helps"),
        holder(guest, r"""rxe0 1 8000 $'a"b\\\n\xff'"""),
        holder(guest, r"""rxe0 1 16000 $'a"b\\\n\xfe'"""),
        holder(guest, "rxe0 1 32000 orphan exits"),
        exporter(guest, "--collector.workloads") as daemon,
    ):
        scrape = daemon.scrape()
    assert registered(scrape) == {
        ("unit", "storage.service"): 1000,
        ("process", "trainer"): 6000,
        ("process", 'a"b\\\n\ufffd'): 24000,
        ("unknown", None): 32000,
        ("kernel", None): 0,
    }
    assert objects(scrape, workload="trainer") == {type: 2 * n for type, n in HELD.items()}
    assert not scrape.has("rdma_workload_resources", type="qp"), "QPs are listed by default"


def test_caps_keep_the_largest_and_totals_still_add_up(guest):
    caps = "--collector.workloads.max-workloads=1 --collector.workloads.max-qps=7"
    with (
        holder(guest, "rxe0 2 1000 small"),
        holder(guest, "rxe0 2 4000 large"),
        holder(guest, "rxe0 2 2000 medium"),
        exporter(guest, f"--collector.workloads {caps}") as daemon,
    ):
        within = daemon.scrape()
        with holder(guest, "rxe0 1 2 extra"):
            beyond = daemon.scrape()
    expected = {("process", "large"): 4000, ("other", None): 3000, ("kernel", None): 0}
    assert registered(within) == expected
    assert_totals_add_up(within)
    assert not beyond.has("rdma_workload_resources", type="qp")
    assert objects(beyond, kind="other")["mr"] == 6


def test_processes_that_exit_during_scrapes_are_not_errors(guest):
    churn = """
        until [ -e /run/enough ]; do
          exec 3< <(exec hold-verbs rxe0 20 4096)
          head -n 1 <&3
          kill $!
        done
        """
    with exporter(guest, WORKLOADS) as daemon, guest.running(churn, until="ready") as loop:
        scrapes = [daemon.scrape() for _ in range(15)]
        guest.run("touch /run/enough")
        wait_until(lambda: loop.status() is not None)
    wait_until(lambda: iproute2_counts(guest)["ctx"] == 0)
    for scrape in scrapes:
        assert scrape.value("hca_exporter_collector_success", collector="workloads") == 1


def test_without_verbs_devices_only_the_limits_go_and_the_log_says_so_once(guest):
    hide = "unshare -m bash -ec 'mount -t tmpfs none /dev/infiniband; exec \"$@\"' -"
    with exporter(guest, wrapper=f"{hide} {AS_NOBODY}") as daemon:
        scrapes = [daemon.scrape() for _ in range(3)]
        log = daemon.process.output()
    for scrape in scrapes:
        assert scrape.by("type", "rdma_device_resources") == iproute2_counts(guest)
        assert not scrape.has("rdma_device_resource_limit")
    assert sum("ibverbs-providers" in line for line in log.splitlines()) == 1, log


def test_doctor_explains_a_missing_provider(guest):
    scrape, doctor = confined(guest, "-m", "mount -t tmpfs none /etc/libibverbs.d")
    assert scrape.has("rdma_device_resources") and not scrape.has("rdma_device_resource_limit")
    assert "install ibverbs-providers" in doctor


def test_doctor_says_what_is_lost_without_libibverbs(guest):
    hide = "mount --bind /dev/null /usr/lib/x86_64-linux-gnu/libibverbs.so.1"
    scrape, doctor = confined(guest, "-m", hide)
    assert scrape.has("rdma_device_resources") and not scrape.has("rdma_device_resource_limit")
    assert "libibverbs.so.1" in doctor and "only rdma_device_resource_limit is missing" in doctor


@pytest.mark.parametrize(
    "unshare, set_up, fix",
    [
        ("--pid --fork --mount-proc", "true", "hostPID"),
        ("-m", "mount -t proc -o hidepid=invisible proc /proc", "hidepid"),
    ],
    ids=["pid-namespace", "hidepid"],
)
def test_owners_that_cannot_be_seen_are_unknown_and_doctor_says_why(guest, unshare, set_up, fix):
    with holder(guest, f"rxe0 2 {MIB}"):
        scrape, doctor = confined(guest, unshare, set_up)
    assert registered(scrape) == {("unknown", None): MIB, ("kernel", None): 0}
    assert_totals_add_up(scrape)
    assert fix in doctor


def test_another_network_namespace_costs_only_the_ethernet_series(guest):
    scrape, doctor = confined(guest, "-m --net", "mount -t sysfs sysfs /sys")
    assert scrape.by("type", "rdma_device_resources") == iproute2_counts(guest)
    assert not scrape.has("rdma_ethernet_up")
    assert "hostNetwork" in doctor
