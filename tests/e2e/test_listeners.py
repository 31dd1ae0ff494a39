"""Addresses, IPv6, and bodies that arrive in chunks or are never wanted."""

import http.client
import json
import re
import select
import socket
import time

import pytest

from harness import fetch, free_port, run, run_exporter, wait_until
from harness.admin import FAULT, TOKEN, write_token
from harness.certificates import make_authority
from harness.exporter import BINARY
from harness.tools import PATIENCE_SECONDS, unavailable

# Run in a network namespace, where a listener on every address still reaches nothing but loopback.
ALONE = """
ip link set lo up
eval "$1"
"$2" "${@:4}" & trap 'kill $!; wait' EXIT
for _ in $(seq 600); do [ -z "$(ss -Hltn)" ] || break; sleep 0.1; done
for host in $3; do
  curl --noproxy '*' -sf -o /dev/null "http://$host:9791/metrics" && echo "$host"
done
"""


@pytest.fixture
def ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        unavailable("loopback has no IPv6 address")


@pytest.mark.parametrize(
    ("addresses", "setup", "answering"),
    [
        ([], "", "127.0.0.1 127.0.0.2 [::1]"),
        ([], "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6", "127.0.0.1 127.0.0.2"),
        (["0.0.0.0:9791"], "", "127.0.0.1 127.0.0.2"),
        (["[::]:9791"], "", "127.0.0.1 127.0.0.2 [::1]"),
        (["[::]:9791", "127.0.0.2:9791"], "", "127.0.0.2 [::1]"),
    ],
)
def test_which_addresses_answer(host, ipv6, addresses, setup, answering):
    alone = ["unshare", "--map-root-user", "--net"]
    if run(*alone, "true").returncode != 0:
        unavailable("a network namespace")
    flags = [f"--web.listen-address={address}" for address in addresses]
    flags += [f"--path.sysfs={host.sysfs}", "--log.level=debug"]
    result = run(
        *alone, "bash", "-c", ALONE, "-", setup, BINARY, "127.0.0.1 127.0.0.2 [::1]", *flags
    )
    assert result.stdout.split() == answering.split(), result.stderr
    assert "peer=127.0.0." in result.stderr and "::ffff:" not in result.stderr


def test_several_addresses_and_the_admin_api_on_ipv6(host, start_exporter, ipv6, tmp_path):
    exporter = start_exporter(
        host,
        "--web.listen-address=[::1]:0",
        "--admin.listen-address=[0:0:0:0:0:0:0:1]:0",
        f"--admin.token-file={write_token(tmp_path / 'token')}",
    )
    wait_until(lambda: exporter.log.count("address=") == 3)
    admin, first, second = re.findall(r'address="?([^ "]+)', exporter.log)
    assert first == exporter.address and second.startswith("[::1]:")
    assert fetch(f"http://{second}/metrics").status == exporter.get("/metrics").status == 200
    assert fetch(f"http://{admin}/admin/reset").status == 401


def test_a_list_in_the_file_and_an_address_that_is_in_the_way(host, tmp_path):
    port = free_port()
    settings = tmp_path / "settings.yml"
    with socket.create_server(("127.0.0.2", port)):
        settings.write_text(f"web:\n  listen_address:\n  - 127.0.0.1:0\n  - 127.0.0.2:{port}\n")
        result = run_exporter(f"--config.file={settings}", f"--path.sysfs={host.sysfs}")
    assert result.returncode == 1
    assert f"127.0.0.2:{port}: Address already in use" in result.stderr


@pytest.mark.parametrize("address", [":9792", "[::]:9792", "[2001:db8::1]:9792"])
def test_the_admin_api_needs_tls_beyond_loopback(address, tmp_path):
    token = f"--admin.token-file={write_token(tmp_path / 'token')}"
    result = run_exporter("check-config", token, f"--admin.listen-address={address}")
    assert result.returncode == 2 and "needs TLS" in result.stderr


def post_in_chunks(admin, chunks, token=TOKEN, path="/admin/fault", **headers):
    """As Python's requests does: it sends everything, and only then reads."""

    def slowly():
        for chunk in chunks:
            time.sleep(0.02)
            yield chunk.encode()

    where = {"host": "127.0.0.1", "port": admin.port, "timeout": PATIENCE_SECONDS}
    if admin.tls:
        link = http.client.HTTPSConnection(**where, context=admin.tls)
    else:
        link = http.client.HTTPConnection(**where)
    link.request("POST", path, slowly(), {"Authorization": f"Bearer {token}", **headers})
    with link.getresponse() as reply:
        assert json.load(reply)
        return reply.status


@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
def test_chunks_are_accepted_and_every_refusal_arrives(
    fault, fuse_host, start_admin, tmp_path, secure
):
    authority = make_authority(tmp_path)
    authority.issue("server")
    tls = "tls_server_config: {cert_file: server.crt, key_file: server.key}"
    (tmp_path / "web.yml").write_text(tls if secure else "")
    admin = start_admin(fuse_host, f"--web.config.file={tmp_path}/web.yml")
    admin.tls = authority.client() if secure else None

    body = json.dumps(FAULT).ljust(65536)
    chunks = [body[:5], body[5:20], body[20:]]
    assert post_in_chunks(admin, chunks, token="wrong") == 401
    assert post_in_chunks(admin, chunks, path="/nowhere") == 404
    assert post_in_chunks(admin, chunks, Large="x" * 20_000) == 400
    assert post_in_chunks(admin, [*chunks, " "]) == post_in_chunks(admin, chunks * 3) == 413
    assert not fuse_host.writes()
    assert post_in_chunks(admin, chunks) == 200


def test_a_body_that_never_ends_is_refused_wherever_it_trickles(fault, fuse_host, start_admin):
    admin = start_admin(fuse_host)
    head = f"POST /admin/fault HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n"
    body = json.dumps(FAULT)
    starts = ["ffff\r\n", "1;extension=", f"{len(body):x}\r\n{body}\r\n0\r\nTrailer: "]
    waiting = [socket.create_connection(("127.0.0.1", admin.port)) for _ in starts]
    for link, start in zip(waiting, starts, strict=True):
        link.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\n{start}".encode())

    give_up = time.monotonic() + PATIENCE_SECONDS
    while waiting and time.monotonic() < give_up:
        for link in waiting:
            link.sendall(b"x")
        for link in select.select(waiting, [], [], 0.2)[0]:
            waiting.remove(link)
            with link, link.makefile("rb") as reply:
                assert b"the body came too slowly" in reply.read()
    assert not waiting and not fuse_host.writes()
