"""Who may use the admin API, and what is recorded of it."""

import json
import os
import socket
import time

import pytest

from harness import fetch, free_port, run_exporter, wait_until
from harness.admin import FAULT, TOKEN, ok, refusal, write_token


def connect(port, text=""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(text.encode())
    return connection


def status_of(admin, *headers, body="", token=TOKEN):
    """Of a POST that is sent just as it is given."""
    lines = ["POST /admin/fault HTTP/1.1", "Host: x", f"Authorization: Bearer {token}", *headers]
    with connect(admin.port, "\r\n".join([*lines, "", body])) as connection:
        return int(connection.makefile("rb").readline().split()[1])


def test_there_is_no_listener_without_a_token_file(host, start_exporter, tmp_path):
    port = free_port()
    exporter = start_exporter(
        host, f"--admin.listen-address=127.0.0.1:{port}", "--admin.allow=fault"
    )
    with pytest.raises(ConnectionRefusedError):
        connect(port)
    wait_until(lambda: "no effect without admin.token-file" in exporter.log)
    assert not (tmp_path / "state").exists()


def test_the_listeners_share_no_route(admin):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    for method in ("GET", "POST", "DELETE"):
        assert fetch(f"{admin.exporter.url}/admin/fault", method, headers).status == 404
    for path in ("/metrics", "/", "/admin", "/admin/fault/x", "/admin/faults", "/ADMIN/FAULT"):
        refusal(admin.request("GET", path), 404)


@pytest.mark.parametrize("allow", ["", "reset", "fault"])
def test_resets_and_faults_are_allowed_separately(fault, fuse_host, start_admin, allow):
    admin = start_admin(fuse_host, allow=allow)
    replies = {
        "fault": [admin.arm(), admin.disarm(), admin.request("DELETE", "/admin/fault")],
        "reset": [admin.reset("hfi1_0", "baseline")],
    }
    for kind, group in replies.items():
        for reply in [*group, admin.request("GET", f"/admin/{kind}")]:
            assert reply.status == (200 if kind == allow else 403)
    assert bool(fuse_host.writes()) == (allow == "fault")


def test_other_methods_get_405(admin):
    for method in ("PUT", "PATCH", "OPTIONS"):
        reply = admin.request(method, "/admin/fault")
        refusal(reply, 405)
        assert reply.headers["Allow"] == "GET, POST, DELETE"
        assert "Access-Control-Allow-Origin" not in reply.headers
    refusal(admin.request("DELETE", "/admin/reset"), 405)


def test_wrong_tokens_get_401_then_429_and_never_lock_out_the_right_one(admin, fuse_host):
    wrong = [None, "", TOKEN[:-1], TOKEN + "x", TOKEN.upper(), f"{TOKEN} {TOKEN}"]
    for token in wrong:
        reply = admin.request("POST", "/admin/fault", FAULT, token)
        refusal(reply, 401)
        assert reply.headers["WWW-Authenticate"] == "Bearer"
    for header in (TOKEN, f"Basic {TOKEN}"):
        refusal(fetch(f"{admin.url}/admin/fault", headers={"Authorization": header}), 401)
    refusal(admin.request("GET", f"/admin/fault?token={TOKEN}", token=None), 401)
    refusal(admin.request("GET", "/nowhere", token=None), 401)
    refusal(admin.request("GET", "/admin/fault", token="eleventh"), 429)
    assert not fuse_host.writes()

    ok(fetch(f"{admin.url}/admin/fault", headers={"authorization": f"bearer  {TOKEN}"}))
    ok(admin.arm())
    assert len(admin.audit(13)) == 13 and TOKEN[:-1] not in admin.exporter.log
    requests = admin.exporter.scrape().by(
        "result", "hca_exporter_admin_requests_total", action="arm"
    )
    assert requests == {"unauthorized": len(wrong), "ok": 1}


def test_the_token_is_checked_before_the_body_is_read(admin):
    assert status_of(admin, "Content-Length: 100", "Expect: 100-continue", token="wrong") == 401
    assert status_of(admin, "Content-Length: 10000000000", token="wrong") == 401
    assert status_of(admin, "Content-Length: 100", "Expect: 100-continue") == 100


def test_the_token_can_be_replaced_and_revoked(admin, tmp_path):
    new = "another-token-0123456789"
    write_token(tmp_path / "next", new).rename(admin.token_file)
    refusal(admin.request("GET", "/admin/fault"), 401)
    ok(admin.request("GET", "/admin/fault", token=new))
    write_token(admin.token_file, "")
    refusal(admin.request("GET", "/admin/fault", token=""), 401)
    write_token(admin.token_file, new, 0o644)
    for _ in range(12):
        message = refusal(admin.request("GET", "/admin/fault", token=new), 401)
        assert "no token works" in message and "admin.token-file" in message
    assert "others can read" in admin.audit(15)[-1]["detail"]


def test_a_token_file_as_people_save_it(host, start_admin, tmp_path):
    write_token(tmp_path / "token", f"\ufeff {TOKEN}\r\n\r\n", 0o400)
    ok(start_admin(host).request("GET", "/admin/reset"))


def test_no_group_but_roots_may_read_the_token(tmp_path):
    def accepted(group, mode):
        os.chown(write_token(tmp_path / "token", mode=mode), -1, group)
        return run_exporter("check-config", f"--admin.token-file={tmp_path}/token").returncode == 0

    group = os.getgid() or 100
    assert accepted(group, 0o600) and not accepted(group, 0o640) and not accepted(group, 0o620)
    if os.geteuid() == 0:
        assert not accepted(0, 0o660)
        assert accepted(0, 0o440)  # as LoadCredential leaves it


@pytest.mark.parametrize("command", ["serve", "check-config"])
def test_unfit_settings_are_refused_at_the_start(host, tmp_path, command):
    def complaint(token_file, *flags):
        places = [f"--path.sysfs={host.sysfs}", f"--path.state={tmp_path}/state"]
        addresses = ["--web.listen-address=127.0.0.1:0", *flags]
        result = run_exporter(command, f"--admin.token-file={token_file}", *places, *addresses)
        assert result.returncode == 2 and TOKEN not in result.stderr
        return result.stderr

    path, anywhere = tmp_path / "token", "--admin.listen-address=127.0.0.1:0"
    assert "No such file" in complaint(path, anywhere)
    assert "not a regular file" in complaint(tmp_path, anywhere)
    assert "at least 16" in complaint(write_token(path, "123456789012345\n"), anywhere)
    assert "others can read" in complaint(write_token(path, mode=0o604), anywhere)
    assert "one line" in complaint(write_token(path, f"{TOKEN}\n{TOKEN}\n"), anywhere)
    assert "UTF-8" in complaint(write_token(path, TOKEN.encode("utf-16")), anywhere)
    assert "needs TLS" in complaint(write_token(path), "--admin.listen-address=:0")


def test_malformed_bodies_get_400(admin, fuse_host):
    good = json.dumps(FAULT)
    for body, words in {
        "": "expected a JSON object",
        "[]": "expected a JSON object",
        "device=hfi1_0": "not valid JSON",
        good[:-1]: "not valid JSON",
        good + good: "not valid JSON",
        good + "\0x": "NUL",
        good[:-1] + ', "probability": 100}': "'probability' is given twice",
        good[:-1] + ', "times": 1e999}': "not valid JSON",
        '{"reason": ' + '{"a":' * 10_000: "no field takes an object",
        '{"opcodes": ' + "[" * 60_000: "only strings",
        b'{"reason": "\xff"}': "UTF-8",
        '{"device": "hfi1_0", "enable": false, "times": 5}': "'times' is not a field",
    }.items():
        assert words in refusal(admin.request("POST", "/admin/fault", body), 400)
    refusal(admin.request("POST", "/admin/fault?dry_run=true", FAULT), 400)
    refusal(admin.request("DELETE", "/admin/fault", {"device": "hfi1_0"}), 400)
    chunked = f"{len(good):x}\r\n{good}\r\n0\r\n\r\n"
    assert status_of(admin, "Transfer-Encoding: chunked", "Content-Length: 3", body=chunked) == 400
    assert not fuse_host.writes()
    ok(admin.request("POST", "/admin/fault", f"\ufeff{good}\r\n".encode()))


def test_the_body_limit_is_64_kib(admin):
    ok(admin.request("POST", "/admin/fault", json.dumps(FAULT).ljust(65536)))
    assert status_of(admin, "Content-Length: 65537") == 413
    for size in (65537, 8_000_000):
        refusal(admin.request("POST", "/admin/fault", " " * size), 413)


def test_every_request_has_one_audit_line_at_any_log_level(fault, fuse_host, start_admin):
    admin = start_admin(fuse_host, "--log.level=error")
    ok(admin.arm(reason="ticket 7"))
    refusal(admin.arm(), 409)
    ok(admin.disarm(dry_run=True))
    ok(admin.disarm())
    refusal(admin.reset("hfi1_0", "port_all"), 422)
    refusal(admin.request("GET", "/x", token=None), 401)
    lines = admin.audit(6)
    assert [(line["action"], line["result"], line["status"]) for line in lines] == [
        ("arm", "ok", "200"),
        ("arm", "conflict", "409"),
        ("disarm", "dry_run", "200"),
        ("disarm", "ok", "200"),
        ("reset", "unsupported", "422"),
        ("unknown", "unauthorized", "401"),
    ]
    assert all(line["time"] and line["peer"] == "127.0.0.1" for line in lines)
    assert (json.loads(lines[0]["parameters"]), lines[0]["reason"]) == (FAULT, "ticket 7")


def test_what_is_not_even_http_is_audited(admin):
    assert status_of(admin, "X-Padding: " + "x" * 17_000) >= 400
    for line in ("HELLO", "OPTIONS * HTTP/1.1", "POST http://127.0.0.1:1/admin/fault HTTP/1.1"):
        connect(admin.port).close()  # is no request
        with connect(admin.port, f"{line}\r\nHost: x\r\n\r\n") as connection:
            head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 400 ") and json.loads(body)["error"]
    admin.exporter.stop()
    assert len(admin.audit(4, action="unknown", result="malformed", peer="127.0.0.1")) == 4


def test_a_whole_url_as_target_needs_the_token_too(admin):
    request = f"GET http://127.0.0.1:{admin.port}/admin/fault HTTP/1.1\r\nHost: x\r\n"
    for header, status in (("", b" 401"), (f"Authorization: Bearer {TOKEN}\r\n", b" 200")):
        with connect(admin.port, f"{request}{header}\r\n") as connection:
            assert connection.recv(12).endswith(status)


def test_a_callers_text_cannot_forge_a_line(host, start_exporter, tmp_path):
    port, token_file = free_port(), write_token(tmp_path / "token")
    flags = [f"--admin.token-file={token_file}", f"--admin.listen-address=127.0.0.1:{port}"]
    exporter = start_exporter(host, *flags, "--log.level=error")
    forged = '"\ntime=now msg=audit result=ok\r\u2028\x1b[2K' + "x" * 5000
    body = json.dumps({"device": forged, "reason": forged, forged: 1})
    fetch(
        f"http://127.0.0.1:{port}/admin/fault", "POST", {"Authorization": f"Bearer {TOKEN}"}, body
    )
    fetch(f"http://127.0.0.1:{port}/%0Atime=now%20result=ok%ff")
    exporter.stop()
    lines = exporter.log.splitlines()
    assert len(lines) == 2 and all(line.isprintable() and len(line) < 5000 for line in lines)


def test_a_flooded_scrape_listener_cannot_delay_a_disarm(admin, fault, fuse_host):
    ok(admin.arm())
    with fuse_host.hang("*/opcode_stats") as stuck:
        crowd = [connect(admin.exporter.port, "GET /metrics HTTP/1.0\r\n\r\n") for _ in range(100)]
        assert stuck.reached.wait(60)
        ok(admin.disarm())
        assert not fault["enable"]
        crowd[0].setblocking(False)
        with pytest.raises(BlockingIOError):
            crowd[0].recv(1)
        assert admin.exporter.stop() == 0
    for connection in crowd:
        connection.close()


def test_a_scrape_cut_short_by_a_stop_gets_503(admin, fuse_host):
    with fuse_host.hang("*/opcode_stats") as stuck:
        with connect(admin.exporter.port, "GET /metrics HTTP/1.0\r\n\r\n") as scrape:
            assert stuck.reached.wait(60)
            assert admin.exporter.stop() == 0
            assert scrape.recv(12) == b"HTTP/1.1 503"


def test_a_trickled_body_is_given_up_on(admin):
    head = f"POST /admin/fault HTTP/1.0\r\nAuthorization: Bearer {TOKEN}\r\n"
    with connect(admin.port, head + "Content-Length: 999\r\n\r\n") as connection:
        while not admin.audit():
            connection.send(b" ")
            time.sleep(0.5)
    assert admin.audit()[0]["status"] == "400"
