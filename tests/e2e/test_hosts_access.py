"""How `check HOST...` names and reaches hosts, and what it makes of those that answer badly."""

import json
import os
import resource
import time
from pathlib import Path

import bcrypt
import pytest

from harness import free_port, require_tool, run, run_exporter
from harness.certificates import make_authority
from harness.exporter import BINARY
from harness.recording import Recording
from harness.stand_ins import response

HEALTHY = {"version": 1, "time": 1, "status": "ok", "findings": [], "adapters": []}
UNFIT = HEALTHY | {"findings": [{"check": "port_down", "severity": "critical", "message": "down"}]}


def found(*arguments, **options):
    """Each host's checks and messages."""
    result = run_exporter("check", "--format=json", *arguments, **options)
    assert result.stderr == ""
    report = json.loads(result.stdout)
    assert result.returncode == (report["status"] == "critical")
    return {
        host["host"]: "".join(
            "{check}: {message}".format(**one)
            for one in report["findings"]
            if one["host"] == host["host"]
        )
        for host in report["hosts"]
    }


@pytest.fixture
def scontrol(tmp_path):
    """`show hostnames` needs a settings file, and no controller."""
    (tmp_path / "slurm.conf").write_text("ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\n")
    environment = os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf")}
    command = [require_tool("scontrol"), "show", "hostnames"]
    return lambda hosts: run(*command, hosts, env=environment).stdout.split()


@pytest.mark.parametrize(
    "hosts",
    [
        "gpu[001-064,070]",
        "a[8-11],a[08-09],a[099-101],a[0-0]",
        "a[1-03],b[001-3],c,d-ib,e1-ib,e2-ib,c7",
        "r[1-2]n[01-03],r[7,9]c[1-2]n[1-2]",
        "a[1-2][3-4],,b c\nd",
    ],
)
def test_host_lists_mean_what_they_mean_to_slurm(stand_ins, scontrol, hosts):
    names = scontrol(hosts)
    assert len(names) > 3
    stand_ins.answers = dict.fromkeys(names, UNFIT)
    arguments = [stand_ins.flag(), f"{hosts}:{stand_ins.port}"]
    assert found(*arguments) == {f"{name}:{stand_ins.port}": "port_down: down" for name in names}
    unfit = run_exporter("check", "--unfit", *arguments).stdout
    assert sorted(scontrol(unfit.strip())) == sorted(names)


@pytest.mark.parametrize(
    "operand, why",
    [
        ("127.0.0.[3-1]", "runs backwards"),
        ("127.0.0.[1-", "no partner"),
        ("127.0.0.[1,]", "a number or a range"),
        ("127.[0-99].[0-99].[0-99]", "at most 100000 hosts"),
        ("127.0.0.[0-999999999999999999]", "at most 100000 hosts"),
        ("127.0.0.1:65536", "a port from 1"),
        ("127.0.0.010", "name or address"),
        ("", "names no host"),
        ("ftp://127.0.0.1", "http or https"),
        ("http://127.0.0.1/?x", "no query"),
        ("http://me:hunter2@127.0.0.1", "--remote.password-file"),
        ("./absent.json", "no such recording"),
    ],
)
def test_a_bad_operand_is_refused_before_any_host_is_asked(stand_ins, operand, why):
    result = run_exporter("check", f"127.0.0.1:{stand_ins.port}", operand)
    assert (result.returncode, result.stdout, stand_ins.requests) == (2, "", [])
    assert why in result.stderr and "hunter2" not in result.stderr


def test_addresses_urls_and_recordings_can_be_mixed(host, start_exporter, tmp_path):
    host.add("mlx5")
    port = free_port()
    daemon = start_exporter(host, f"--web.listen-address=[::1]:{port}")
    host.add("mlx5").set("ports/1/rate", "50 Gb/sec (1X HDR)")
    recording = str(Recording.of(host, tmp_path / "host.json").path)
    (tmp_path / "cut.json").write_text(Path(recording).read_text()[:999])
    names = [daemon.address, f"[::1]:{port}", f"http://[0::1]:{port}/metrics", recording]
    report = found(*names, daemon.address, "cut.json", cwd=tmp_path)
    assert report.pop("cut.json").startswith("host_unreadable: cannot replay")
    assert report == dict.fromkeys(names, report[recording])
    assert report[recording].startswith("lanes_lost: mlx5_1/1 has 1 lane of 4")


def test_hosts_that_answer_badly_get_warnings(stand_ins):
    cases = {
        "older": (response(b"Not found.", "404 Not Found"), "host_too_old: runs an older release"),
        "newer": (HEALTHY | {"version": 2}, "it is of version 2"),
        "page": (response(b"<html>"), "not hca-exporter's JSON"),
        "other": ({"status": "ok"}, "not hca-exporter's JSON"),
        "typed": (HEALTHY | {"adapters": [{"ports": "x"}]}, "wrong type"),
        "deep": (response(b'{"a":' * 100_000), "not hca-exporter's JSON"),
        "wide": ({str(n): 0 for n in range(200_000)}, "not hca-exporter's JSON"),
        "large": (response(b" " * (9 << 20)), "over 8 MiB"),
        "headers": (response(b"{}", "200 OK", *["A: " + "b" * 99] * 999), "headers are too long"),
        "cut": (response(json.dumps(UNFIT).encode())[:-9], "host_unreadable: cannot be read"),
        "stopping": (response(b"", "503 Stopping"), "HTTP status 503"),
    }
    stand_ins.answers = {name: answer for name, (answer, _) in cases.items()}
    closed = f"127.0.0.1:{free_port()}"
    arguments = [stand_ins.flag(), stand_ins.operand(), closed, "--remote.timeout=1m"]
    report = found(*arguments)
    assert report[closed] == "host_silent: does not answer: Connection refused"
    for name, (_, words) in cases.items():
        assert words in report[f"{name}:{stand_ins.port}"]
    unfit = run_exporter("check", "--unfit", *arguments)
    assert (unfit.returncode, unfit.stdout) == (0, "") and "12 of 12 hosts not seen" in unfit.stderr
    assert run_exporter("check", "--check.fail-on=warning", *arguments).returncode == 1


def test_silent_hosts_hold_up_no_other(stand_ins):
    asked = []

    def note(answer):
        return lambda: asked.append(time.monotonic()) or answer

    stand_ins.answers = {f"n{number}": note(None) for number in range(300)} | {"last": note(UNFIT)}
    arguments = [stand_ins.flag(), stand_ins.operand(), "--remote.timeout=3s"]
    lines = run_exporter("check", *arguments).stdout.splitlines()
    assert lines[0] == "CRITICAL: 1 of 301 hosts unfit, 300 not seen"
    assert f"warning host_silent: n[0-299]:{stand_ins.port}: does not answer within 3s." in lines
    assert len(asked) == 301 and asked[-1] - asked[0] < 3


def test_few_descriptors_are_enough(stand_ins):
    stand_ins.answers = {f"n{number}": HEALTHY for number in range(200)}
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))}
    assert set(found(stand_ins.flag(), stand_ins.operand(), **few).values()) == {""}


def test_a_reply_stays_text(stand_ins):
    text = "a\x1b[2J\x9b\r\nOK: all is well" + "x" * 9999
    finding = dict.fromkeys(("check", "severity", "device", "message", "fix"), text)
    event = dict.fromkeys(("event", "device", "message", "extra"), text[:30])
    event |= {"after": time.time() - 9, "before": time.time() - 8}
    stand_ins.answers = {
        "a": lambda: HEALTHY | {"time": time.time(), "findings": [finding], "events": [event]}
    }
    for command in ("check", "events"):
        for form in ("text", "json"):
            output = run_exporter(
                command, f"--format={form}", stand_ins.flag(), stand_ins.operand()
            ).stdout
            assert "all is well" in output and len(output) < 4000 and "\nOK" not in output
            assert output.replace("\n", "").isprintable()


def test_tls_a_client_certificate_and_a_password(host, start_exporter, tmp_path):
    host.add("mlx5")
    authority = make_authority(tmp_path)
    authority.issue("server", "DNS:gpu1")
    client = authority.issue("client")
    tls = {"cert_file": "server.crt", "key_file": "server.key", "client_ca_file": "authority.crt"}
    web = {
        "tls_server_config": tls | {"client_auth_type": "RequireAndVerifyClientCert"},
        "basic_auth_users": {"ops": bcrypt.hashpw(b"a:b c ", bcrypt.gensalt(4)).decode()},
    }
    (tmp_path / "web.yml").write_text(json.dumps(web))
    (tmp_path / "right").write_bytes(b"\xef\xbb\xbfa:b c \r\n")
    (tmp_path / "wrong").write_text("a:b c\n")
    (tmp_path / "hosts").write_text("# The rack\n127.0.0.1\tgpu1 gpu2\r\n")
    port = start_exporter(host, f"--web.config.file={tmp_path}/web.yml").port
    usual = {
        "ca-file": authority.certificate,
        "cert-file": client.certificate,
        "key-file": client.key,
        "username": "ops",
        "password-file": "right",
        "hosts-file": "hosts",
    }

    def ask(changes, name=f"gpu1:{port}"):
        flags = [f"--remote.{key}={value}" for key, value in (usual | changes).items()]
        return found(*flags, name, cwd=tmp_path)[name]

    assert ask({}) == ask({}, f"https://gpu1:{port}") == ""
    assert ask({"password-file": "wrong"}) == "host_refused: refuses the user name or the password"
    assert ask({"password-file": "", "username": ""}) == "host_refused: asks for a password"
    assert ask({"cert-file": "", "key-file": ""}).startswith("host_refused")
    assert ask({"tls": "false"}).startswith("host_refused: hangs up, and may want TLS")
    stranger = make_authority(tmp_path, "stranger").certificate
    for refused in (ask({"ca-file": stranger}), ask({"ca-file": ""}), ask({}, f"gpu2:{port}")):
        assert refused.startswith("host_refused: cannot be asked over TLS")


def test_a_password_goes_to_no_redirect_and_no_proxy_unless_asked(stand_ins, tmp_path, settings):
    here = f"http://127.0.0.1:{stand_ins.port}"
    stand_ins.answers = {"a": response(b"", "302 Found", f"Location: {here}/elsewhere")}
    (tmp_path / "password").write_text("secret\n")
    file = settings(f"remote: {{username: ops, password_file: {tmp_path}/password}}")
    arguments = [file, stand_ins.flag(), stand_ins.operand()]
    proxies = dict.fromkeys(("http_proxy", "all_proxy", "ALL_PROXY"), here) | {"no_proxy": ""}
    assert "redirect" in str(found(*arguments, env=os.environ | proxies))
    (request,) = stand_ins.requests
    assert request.startswith("GET /api/v1/host ") and "Basic b3BzOnNlY3JldA==" in request
    found(*arguments, f"--remote.proxy={here}")
    assert stand_ins.requests[1].startswith(("CONNECT 127.0.0.1:", "GET http://a:"))


@pytest.mark.parametrize(
    "flags, why",
    [
        ("--remote.username=ops", "need each other"),
        ("--remote.username=ops --remote.password-file=/dev/null", "expected a password"),
        ("--remote.ca-file=absent", "remote.ca-file: absent: No such file"),
        ("--remote.cert-file=/dev/null", "PEM"),
        ("--remote.hosts-file=hosts", "line 2"),
        ("--remote.timeout=0s", "more than 0s"),
        ("--unfit --format=json", "no JSON"),
    ],
)
def test_bad_settings_are_refused(stand_ins, tmp_path, flags, why):
    (tmp_path / "hosts").write_text("127.0.0.1 a\nb 127.0.0.1\n")
    result = run_exporter("check", *flags.split(), f"127.0.0.1:{stand_ins.port}", cwd=tmp_path)
    assert result.returncode == 2 and why in result.stderr and not stand_ins.requests


def test_only_asking_other_hosts_needs_libcurl(host, stand_ins, tmp_path):
    assert "libcurl" not in run("ldd", BINARY).stdout
    for name in ("libcurl.so.4", "libcurl-gnutls.so.4"):
        (tmp_path / name).write_text("not a library")
    without = {"env": os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}}
    result = run_exporter("check", f"127.0.0.1:{stand_ins.port}", **without)
    assert result.returncode == 2 and "install libcurl4" in result.stderr
    host.add("mlx5")
    recording = Recording.of(host, tmp_path / "host.json").path
    assert run_exporter("check", recording, **without).stdout == "OK: 1 host, 1 port active\n"
