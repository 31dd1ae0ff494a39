"""Clients that hold connections or send rubbish, beside a real Prometheus."""

import base64
import json
import secrets
import time

import bcrypt
import pytest

from harness import usage, wait_until
from harness.admin import TOKEN
from harness.certificates import make_authority
from harness.clients import Listener, crowd
from harness.exporter import built_with_asan

# The numbers in docs/limits.md.
SCRAPE_CROWD = 60
ADMIN_CROWD = 14

PASSWORD = "not-a-secret"
GET = b"GET /metrics HTTP/1.1\r\n"
POST = f"POST /admin/fault HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n".encode()


def basic(password):
    return "Basic " + base64.b64encode(f"prometheus:{password}".encode()).decode()


def wrong_password(listener):
    return listener.authorize(basic(secrets.token_hex()))


def wrong_token(listener):
    return listener.authorize(f"Bearer {secrets.token_hex()}")


HOLDING = [Listener.idle, Listener.trickle_headers, Listener.half_a_handshake]
BRIEF = [Listener.half_close, Listener.hang_up, Listener.huge_header, Listener.huge_body]
BRIEF += [Listener.garbage, Listener.distrust]
AT_SCRAPE = [*HOLDING, *BRIEF, Listener.never_read, wrong_password]
AT_ADMIN = [*HOLDING, *BRIEF, Listener.trickle_body, wrong_token]


@pytest.fixture
def guarded(tmp_path):
    """The flag for TLS and a password, a client's context, and Prometheus's side of both."""
    authority = make_authority(tmp_path)
    authority.issue("server")
    hashed = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(10)).decode()
    settings = {
        "tls_server_config": {"cert_file": "server.crt", "key_file": "server.key"},
        "basic_auth_users": {"prometheus": hashed},
    }
    (tmp_path / "web.yml").write_text(json.dumps(settings))
    job = {
        "scheme": "https",
        "tls_config": {"ca_file": str(authority.certificate)},
        "basic_auth": {"username": "prometheus", "password": PASSWORD},
    }
    return [f"--web.config.file={tmp_path}/web.yml"], authority.client(), job


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_prometheus_misses_nothing_and_faults_expire(
    secure, guarded, host, fuse_host, start_admin, start_prometheus, expires_on_time, scale
):
    flags, tls, job = guarded if secure else ([], None, {})
    # A page that is larger than the kernel buffers for a client that does not read.
    host.add("mlx5", "x" * 200, ports=16)
    # Only the fault is behind FUSE, whose server competes with the crowd for this interpreter.
    flags += [f"--path.debugfs={fuse_host.debugfs}", "--no-collector.hfi1_counters"]
    admin = start_admin(host, *flags)
    admin.tls, pid = tls, admin.exporter.process.pid
    job["params"] = {"collect[]": ["device", "ports", "counters"]}
    prometheus = start_prometheus([admin.exporter.address], interval="2s", job=job)
    prometheus.wait_for("up == 1")
    descriptors, memory = usage.descriptors(pid), usage.status(pid, "VmRSS")
    scrapers = Listener(
        admin.exporter.port,
        b"GET /metrics?collect[]=counters HTTP/1.1\r\nAuthorization: %b\r\n"
        % basic(PASSWORD).encode(),
        tls,
    )

    started = time.monotonic()
    with crowd(Listener(admin.port, POST, tls), AT_ADMIN, ADMIN_CROWD) as at_admin:
        for kinds in (AT_SCRAPE, HOLDING):
            with crowd(scrapers, kinds, SCRAPE_CROWD) as answers:
                until = time.monotonic() + scale(short=4, full=45)
                while time.monotonic() < until:
                    expires_on_time(admin)
                wait_until(lambda: all(answers[kind] for kind in HOLDING), "slow ones to be cut")
            assert 200 not in answers.get(Listener.huge_header, ())
            if secure and wrong_password in kinds:
                assert 401 in answers[wrong_password] and 200 not in answers[wrong_password]
        wait_until(lambda: all(at_admin.values()), "every kind to be sent away")
    seconds = int(time.monotonic() - started)

    assert not any(200 in statuses for statuses in at_admin.values())
    assert prometheus.query(f"min_over_time(up[{seconds}s])")[0].value == 1
    (scrapes,) = prometheus.query(f"count_over_time(up[{seconds}s])")
    errors = "rdma_port_symbol_errors_total{port='1'}"
    (values,) = prometheus.query(f"count_over_time({errors}[{seconds}s])")
    assert min(scrapes.value, values.value) >= seconds // 2 - 1
    wait_until(lambda: usage.descriptors(pid) <= descriptors, f"{descriptors} descriptors")
    if not built_with_asan():  # which holds on to freed memory, and looks for leaks at exit
        assert usage.status(pid, "VmRSS") - memory < 32 * 1024


def test_beyond_the_limit_scrapes_wait_and_faults_still_expire(
    fuse_host, start_admin, expires_on_time
):
    admin = start_admin(fuse_host)
    admin.exporter.get("/-/healthy")  # by now it has all its threads
    threads = usage.threads(admin.exporter.process.pid)
    with crowd(Listener(admin.exporter.port, GET), [Listener.idle], 2 * SCRAPE_CROWD):
        expires_on_time(admin)
        assert usage.threads(admin.exporter.process.pid) <= threads + 1  # the lease's
        assert admin.exporter.get("/-/healthy").status == 200


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_waiting_for_clients_takes_no_cpu(secure, guarded, host, start_exporter):
    flags, tls, _ = guarded if secure else ([], None, {})
    exporter = start_exporter(host, *flags)
    kinds = [*HOLDING, Listener.half_close, Listener.garbage]
    with crowd(Listener(exporter.port, GET, tls), kinds, len(kinds)) as answers:
        wait_until(lambda: answers[Listener.half_close])
        before = usage.cpu_seconds(exporter.process.pid)
        time.sleep(1)
        assert usage.cpu_seconds(exporter.process.pid) - before < 0.1


def test_headers_are_limited_to_16_kib(host, start_exporter):
    listener = Listener(start_exporter(host).port, GET)
    assert listener.authorize("x" * 16_000) == 200
    assert listener.authorize("x" * 16_384) == 400


def test_a_client_that_does_not_read_a_large_page_is_cut_off(host, start_exporter):
    host.add("mlx5", "x" * 200, ports=32)
    exporter = start_exporter(host)
    pid = exporter.process.pid
    page = exporter.get("/metrics").body
    with Listener(exporter.port, GET).connect() as deaf, deaf.makefile("rb") as reply:
        deaf.sendall(GET + b"\r\n")
        assert reply.read(12) == b"HTTP/1.1 200"
        assert exporter.get("/-/healthy").status == 200
        wait_until(lambda: len(usage.sockets(pid)) == 1, "the listener's socket alone")
        assert len(reply.read()) < len(page) / 2


def test_a_client_that_reads_slowly_is_cut_off(host, start_exporter):
    host.add("mlx5", "x" * 200, ports=128)
    exporter = start_exporter(host)
    page = exporter.get("/metrics").body
    received = 0
    with Listener(exporter.port, GET).connect() as slow:
        slow.sendall(GET + b"\r\n")
        while piece := slow.recv(4096):
            received += len(piece)
            time.sleep(len(piece) / len(page) * 30)
    assert 0 < received < len(page)
