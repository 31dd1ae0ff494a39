"""A low descriptor limit, and descriptors that run out while the daemon runs."""

import contextlib
import errno
import json
import resource
import socket
import time

import bcrypt
import pytest

from harness import Scrape, usage, wait_until
from harness.clients import Listener, crowd
from harness.exporter import built_with_asan
from simulator.debugfs import Hfi1Debug, Mlx4Diag, Mlx5Debug

RECEIVED = "rdma_port_receive_bytes_total"


def limited_to(descriptors):
    return {"wrapper": ["prlimit", f"--nofile={descriptors}"]}


@contextlib.contextmanager
def no_descriptors(exporter):
    if built_with_asan():
        pytest.skip("UBSan needs a pipe to check an object's type, and aborts without one")
    pid = exporter.process.pid
    before = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, before)


def scrape_with_no_descriptors(exporter, meanwhile=lambda: None):
    pid = exporter.process.pid
    exporter.get("/-/healthy")  # so that no earlier connection is still to be accepted
    wait_until(lambda: len(usage.sockets(pid)) == 1, "the listener's socket alone")
    with socket.create_connection(("127.0.0.1", exporter.port), timeout=60) as link:
        wait_until(lambda: len(usage.sockets(pid)) == 2, "the connection to be accepted")
        with no_descriptors(exporter), link.makefile("rb") as reply:
            meanwhile()
            link.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            head, _, body = reply.read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200"), head
    return Scrape(body.decode())


def assert_only_loses(starved, whole):
    """What is left is right, and the host gets a warning, but no adapter gets the blame."""
    assert {line for line in starved.adapter_lines if not line.startswith("rdma_finding")} < whole
    assert [sample.labels for sample in starved.select("rdma_finding")] == [
        {"check": "counters_unreadable", "severity": "warning", "device": "", "port": ""}
    ]


@pytest.mark.parametrize("limit", [64, 1024])
def test_a_low_limit_costs_no_series(host, start_exporter, scrape_once, limit):
    for _ in range(16):
        host.add("mlx5")
    whole = scrape_once(host).adapter_lines
    exporter = start_exporter(host, **limited_to(limit))
    for _ in range(5):
        scrape = exporter.scrape()
        assert scrape.value("process_max_fds") == limit and scrape.adapter_lines == whole


def test_clients_cannot_take_the_descriptors_that_a_disarm_needs(
    fuse_host, start_admin, expires_on_time
):
    admin = start_admin(fuse_host, **limited_to(64))
    idlers = crowd(Listener(admin.exporter.port, b""), [Listener.idle], 100)
    with contextlib.ExitStack() as stack:
        expires_on_time(admin, meanwhile=lambda: stack.enter_context(idlers))
        assert admin.audit(1, action="expire")[0]["result"] == "ok"
    assert admin.exporter.scrape().has("rdma_port_up")


def test_the_listener_rests_until_there_are_descriptors(host, start_exporter):
    exporter = start_exporter(host)
    exporter.scrape()
    with socket.socket() as waiting:
        with no_descriptors(exporter):
            waiting.connect(("127.0.0.1", exporter.port))
            waiting.sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
            before = usage.cpu_seconds(exporter.process.pid)
            time.sleep(1)
            assert usage.cpu_seconds(exporter.process.pid) - before < 0.03
        waiting.settimeout(60)
        assert waiting.recv(12) == b"HTTP/1.1 200"


def test_a_fault_ends_once_there_are_descriptors_again(fault, fuse_host, start_admin):
    admin = start_admin(fuse_host)
    assert admin.arm(duration="2s").status == 200
    with no_descriptors(admin.exporter):
        admin.audit(1, action="expire", result="kernel_refused")
    admin.audit(1, action="expire", result="ok")
    assert not fault["enable"]


@pytest.mark.parametrize("warm", [False, True], ids=["at_the_first_scrape", "later"])
def test_running_out_invents_nothing_and_loses_nothing(host, start_exporter, scrape_once, warm):
    Mlx5Debug(host.add("mlx5"))
    Hfi1Debug(host.add("hfi1"))
    host.add("mlx5-roce")
    whole = scrape_once(host).adapter_lines
    exporter = start_exporter(host, "--collector.hfi1_counters.min-interval=0s")
    if warm:
        exporter.scrape()
    starved = scrape_with_no_descriptors(exporter)
    assert_only_loses(starved, whole)
    assert not starved.has("hca_exporter_collector_unavailable")
    assert 0 in [sample.value for sample in starved.select("hca_exporter_collector_success")]
    assert exporter.scrape().adapter_lines == whole


@pytest.mark.parametrize(
    "kind, files",
    [
        ("bnxt_re", "ports/1/counters"),
        ("mlx5-switchdev", "ports/*/link_layer"),
        ("mlx5-switchdev", "ports/*/gid_attrs/ndevs/0"),
        ("mlx5-roce", "ports/1/gid_attrs"),
    ],
)
def test_running_out_halfway_settles_no_choice(fuse_host, start_exporter, scrape_once, kind, files):
    adapter = fuse_host.add(kind)
    if kind == "bnxt_re":  # gets a second source for its traffic, which counts differently
        adapter.set("ports/1/counters/port_rcv_data", 7)
    if kind == "mlx5-switchdev":  # gets a known uplink
        adapter.set("ports/3/gid_attrs/ndevs/0", adapter.port(3).netdev)
    whole = scrape_once(fuse_host).adapter_lines
    exporter = start_exporter(fuse_host, "--collector.addresses.min-interval=0s")
    with fuse_host.fail(adapter.path(files), errno.EMFILE, on="open") as shortage:
        assert_only_loses(exporter.scrape(), whole)
    assert shortage.hits
    assert exporter.scrape().adapter_lines == whole


def run_out_for_a_while(exporter):
    for _ in range(3):
        assert not scrape_with_no_descriptors(exporter).has(RECEIVED)


@pytest.mark.parametrize(
    "kind, files, on",
    [("bnxt_re", "ports/1/counters", "read"), ("mlx4-ext", "ports/*/counters_ext", "list")],
)
def test_running_out_unsettles_no_choice(fuse_host, start_exporter, kind, files, on):
    adapter = fuse_host.add(kind)
    adapter.set("ports/1/counters/port_rcv_data", 7)  # unlike the port's other source
    exporter = start_exporter(fuse_host, "--scrape.max-open-files=0")
    before = exporter.scrape().by("port", RECEIVED)
    run_out_for_a_while(exporter)
    with fuse_host.fail(adapter.path(files), errno.EINVAL, on):
        assert exporter.scrape().by("port", RECEIVED).items() <= before.items()
    assert before and exporter.scrape().by("port", RECEIVED) == before


def test_running_out_lets_no_made_up_zero_through(fuse_host, start_exporter):
    mlx4, hfi1 = fuse_host.add("mlx4-diag", ports=1), fuse_host.add("hfi1")
    Mlx4Diag(mlx4)
    doubted = [
        (mlx4, "ports/1/counters/port_rcv_data", RECEIVED),
        (mlx4, "diag_counters/rq_num_oos", "rdma_device_hw_rq_num_oos_total"),
        (hfi1, "hw_counters/DcTxReplay", "rdma_device_hw_dc_tx_replay_total"),
    ]
    at_once = [f"--collector.{name}.min-interval=0s" for name in ("mlx4_diag", "hfi1_counters")]
    exporter = start_exporter(fuse_host, "--scrape.max-open-files=0", *at_once)

    def shown_at(value):
        for adapter, file, _ in doubted:
            adapter.set(file, value)
        scrape = exporter.scrape()
        return [scrape.has(name, device=adapter.name) for adapter, _, name in doubted]

    assert all(shown_at(5))
    run_out_for_a_while(exporter)
    assert not any(shown_at(0))
    assert all(shown_at(0))


def test_a_change_of_passwords_is_not_missed(host, start_exporter, tmp_path):
    settings = tmp_path / "web.yml"
    settings.write_text("{}")
    exporter = start_exporter(host, f"--web.config.file={settings}")
    exporter.scrape()
    hashed = bcrypt.hashpw(b"not-a-secret", bcrypt.gensalt(4)).decode()
    changed = json.dumps({"basic_auth_users": {"prometheus": hashed}})
    scrape_with_no_descriptors(exporter, meanwhile=lambda: settings.write_text(changed))
    wait_until(lambda: exporter.get("/metrics").status == 401, "the file to be read again")
