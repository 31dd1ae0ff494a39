"""web.config.file: HTTPS, client certificates and basic auth."""

import base64
import json
import shutil
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import bcrypt
import pytest

from harness import fetch, require_tool, run, run_exporter, wait_until
from harness.admin import ok, write_token
from harness.certificates import make_authority, make_malformed

SERVER = {"cert_file": "server.crt", "key_file": "server.key"}
MUTUAL = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "authority.crt"}


@pytest.fixture
def authority(tmp_path):
    made = make_authority(tmp_path)
    made.issue("server")
    return made


@pytest.fixture
def configure(tmp_path):
    """Writes web.yml, beside the certificates, and returns the flag that names it."""

    def write(text=None, **sections):
        (tmp_path / "next.yml").write_text(json.dumps(sections) if text is None else text)
        return f"--web.config.file={(tmp_path / 'next.yml').rename(tmp_path / 'web.yml')}"

    return write


@pytest.fixture
def start_https(host, start_exporter, authority, configure):
    return lambda **tls: start_exporter(host, configure(tls_server_config=SERVER | tls))


def curl(server, authority, *arguments, identity=None):
    """Whether it got the metrics."""
    shown = ["--cert", identity.certificate, "--key", identity.key] if identity else []
    options = ["--noproxy", "*", "-sf", "--cacert", authority.certificate, *shown, *arguments]
    result = run(require_tool("curl"), *options, f"https://{server.address}/metrics")
    return result.returncode == 0 and "rdma_devices 0" in result.stdout


def hashed(password, cost=4):
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(cost)).decode()


def login(exporter, credentials, path="/metrics"):
    encoded = base64.b64encode(credentials.encode()).decode()
    return exporter.get(path, {"Authorization": f"Basic {encoded}"}).status


def test_https_survives_clients_that_fail(start_https, authority, tmp_path):
    exporter = start_https()
    assert curl(exporter, authority, "--tlsv1.3") and curl(exporter, authority, "--tls-max", "1.2")
    assert not curl(exporter, authority, "--tls-max", "1.1", "--ciphers", "ALL:@SECLEVEL=0")
    assert not curl(exporter, make_authority(tmp_path, "stranger"))
    with pytest.raises(OSError):
        exporter.get("/metrics")
    with socket.create_connection(("127.0.0.1", exporter.port), timeout=60) as silent:
        silent.sendall(b"\x16\x03\x01\x02\x00\x01")
        assert curl(exporter, authority)
        assert silent.recv(100) == b""
    assert exporter.stop() == 0


def test_version_limits(start_https, authority):
    newest = start_https(min_version="TLS13")
    assert curl(newest, authority) and not curl(newest, authority, "--tls-max", "1.2")
    older = start_https(max_version="TLS12")
    assert curl(older, authority) and not curl(older, authority, "--tlsv1.3")


def handshake(server, *arguments):
    """What openssl says of the session, or nothing if the two could not agree."""
    result = run("openssl", "s_client", "-brief", "-connect", server.address, *arguments, input="")
    return result.stderr if "CONNECTION ESTABLISHED" in result.stderr else ""


@pytest.fixture
def rsa(tmp_path):
    """Only with an RSA key can a cipher lack forward secrecy."""
    request = "req -x509 -newkey rsa:2048 -noenc -subj /CN=test -keyout rsa.key -out rsa.crt"
    run("openssl", *request.split(), cwd=tmp_path, check=True)
    return {"cert_file": "rsa.crt", "key_file": "rsa.key"}


def test_by_default_every_cipher_is_forward_secret_and_authenticated(start_https, rsa):
    exporter = start_https(**rsa)
    assert not handshake(exporter, "-tls1_2", "-cipher", "ALL:!ECDHE+AESGCM:!ECDHE+CHACHA20")
    for cipher in ("AES128-GCM-SHA256", "AES256-GCM-SHA384", "CHACHA20-POLY1305"):
        assert handshake(exporter, "-tls1_2", "-cipher", f"ECDHE-RSA-{cipher}")


@pytest.mark.parametrize("server_first", [True, False])
def test_cipher_suites_and_whose_order_wins(start_https, rsa, server_first):
    suites = ["TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "TLS_RSA_WITH_AES_128_CBC_SHA"]
    exporter = start_https(**rsa, cipher_suites=suites, prefer_server_cipher_suites=server_first)
    ours, theirs = "ECDHE-RSA-AES256-GCM-SHA384", "AES128-SHA"
    session = handshake(exporter, "-tls1_2", "-cipher", f"{theirs}:{ours}")
    assert f"Ciphersuite: {ours if server_first else theirs}\n" in session
    assert not handshake(exporter, "-tls1_2", "-cipher", "ECDHE-RSA-AES128-GCM-SHA256")
    assert handshake(exporter, "-tls1_3")


def test_curves_and_suites_change_without_a_restart(start_https, configure, rsa):
    exporter = start_https(**rsa, curve_preferences=["CurveP384", "CurveP384"])
    for version in ("-tls1_2", "-tls1_3"):
        assert "secp384r1" in handshake(exporter, version)
        assert not handshake(exporter, version, "-groups", "X25519:P-256")
    configure(tls_server_config=rsa | {"cipher_suites": ["TLS_AES_128_GCM_SHA256"]})
    assert handshake(exporter, "-groups", "X25519") and not handshake(exporter, "-tls1_2")


def test_what_does_less_than_it_says_is_logged_once(host, start_exporter, authority, configure):
    tls = {"min_version": "TLS10", "client_auth_type": "RequireAnyClientCert"}
    sections = {
        "tls_server_config": SERVER | tls | {"client_allowed_sans": ["127.0.0.1"]},
        "http_server_config": {"http2": True},
    }
    exporter = start_exporter(host, configure(**sections))
    configure(**sections)
    assert curl(exporter, authority, "--http2", identity=authority.issue("client"))
    assert not curl(exporter, authority, identity=authority.issue("client", "DNS:other.example"))
    exporter.stop()
    assert "web.config.file reloaded" in exporter.log
    for key in ("http2", "min_version", "client_allowed_sans"):
        assert exporter.log.count(f"{key}:") == 1


def test_rate_limit(host, start_exporter, configure):
    exporter = start_exporter(host, configure(rate_limit={"interval": "1.5h", "burst": 3}))
    assert [exporter.get("/metrics").status for _ in range(5)] == [200, 200, 200, 429, 429]
    configure(rate_limit={"interval": "50ms", "burst": 1})
    wait_until(lambda: exporter.get("/metrics").status == 200)


@pytest.mark.parametrize(
    "kind, admitted",
    [
        ("RequestClientCert", ["none", "ours", "foreign"]),
        ("RequireAnyClientCert", ["ours", "foreign"]),
        ("RequireClientCert", ["ours", "foreign"]),
        ("VerifyClientCertIfGiven", ["none", "ours"]),
        ("RequireAndVerifyClientCert", ["ours"]),
    ],
)
def test_client_certificates(start_https, authority, tmp_path, kind, admitted):
    foreign = make_authority(tmp_path, "stranger").issue("foreign")
    clients = {"none": None, "ours": authority.issue("client"), "foreign": foreign}
    exporter = start_https(**MUTUAL | {"client_auth_type": kind})
    for version in ("1.2", "1.3"):
        results = {
            name: curl(exporter, authority, "--tls-max", version, identity=identity)
            for name, identity in clients.items()
        }
        assert [name for name in clients if results[name]] == admitted


def test_allowed_names(start_https, authority):
    allowed = ["prometheus.example", "192.0.2.7", "spiffe://example/prom"]
    exporter = start_https(**MUTUAL, client_allowed_sans=allowed)
    for names, admitted in {
        "DNS:x.example,DNS:prometheus.example": True,
        "IP:192.0.2.7": True,
        "URI:spiffe://example/prom": True,
        "DNS:*.example": False,
        "DNS:prometheus.example.net": False,
    }.items():
        assert curl(exporter, authority, identity=authority.issue("client", names)) == admitted


def test_a_chain_written_inline(host, start_exporter, authority, configure):
    intermediate = authority.intermediate("intermediate")
    leaf = intermediate.issue("leaf")
    chain = leaf.certificate.read_text() + intermediate.certificate.read_text()
    inline = {"cert": "\ufeff" + chain.replace("\n", "\r\n"), "key": leaf.key.read_text()}
    assert curl(start_exporter(host, configure(tls_server_config=inline)), authority)


def test_a_key_that_a_template_left_empty_counts_as_absent(start_https, authority):
    unused = ["cert", "key", "client_ca", "client_ca_file", "client_auth_type"]
    assert curl(start_https(**dict.fromkeys(unused, "")), authority)
    exporter = start_https(**MUTUAL, client_ca="")
    assert curl(exporter, authority, identity=authority.issue("client"))
    assert not curl(exporter, authority)


def test_renewal_needs_no_restart(start_https, authority, configure, tmp_path):
    exporter = start_https()
    successor = make_authority(tmp_path, "successor")
    renewed = successor.issue("renewed")
    shutil.copy(renewed.certificate, tmp_path / "server.crt")
    assert curl(exporter, authority)  # the key does not match yet
    wait_until(lambda: "cannot be used together" in exporter.log)
    shutil.copy(renewed.key, tmp_path / "server.key")
    assert curl(exporter, successor) and not curl(exporter, authority)

    configure(tls_server_config=SERVER | MUTUAL)
    client = authority.issue("client")
    assert curl(exporter, successor, identity=client) and not curl(exporter, successor)
    for broken in ("", "[" * 1000):
        configure(broken)
        assert curl(exporter, successor, identity=client) and not curl(exporter, successor)


def test_a_malformed_certificate_turns_no_client_away(start_https, authority, tmp_path):
    malformed, client = make_malformed(tmp_path), authority.issue("client")
    bundle = (malformed, authority, malformed)
    (tmp_path / "bundle.crt").write_text("".join(one.certificate.read_text() for one in bundle))
    exporter = start_https(**MUTUAL | {"client_ca_file": "bundle.crt"})
    assert curl(exporter, authority, identity=client)
    shutil.copy(malformed.certificate, tmp_path / "server.crt")
    shutil.copy(malformed.key, tmp_path / "server.key")
    assert curl(exporter, authority, identity=client)
    wait_until(lambda: "the certificate has a malformed extension" in exporter.log)


@pytest.mark.parametrize("version", ["TLS12", "TLS13"])
def test_renewals_amid_handshakes_turn_no_client_away(start_https, authority, version):
    """Under TSan this also shows whether handshakes write to the certificates that they share."""
    exporter = start_https(**MUTUAL, client_allowed_sans=["127.0.0.1"], max_version=version)
    tls = authority.client(authority.issue("client"))

    def visit(number):
        if number % 8 == 0:
            authority.certificate.touch()
        return fetch(f"https://{exporter.address}/-/healthy", tls=tls).status

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(visit, range(400))) == {200}
    assert "web.config.file reloaded" in exporter.log


def test_prometheus_scrapes_with_and_without_a_certificate(
    host, start_exporter, start_prometheus, authority, tmp_path
):
    def start(name, **sections):
        (tmp_path / name).write_text(json.dumps(sections))
        return start_exporter(host, f"--web.config.file={tmp_path / name}").address

    users = {"prometheus": hashed("secret")}
    plain = start("plain.yml", tls_server_config=SERVER, basic_auth_users=users)
    mutual = start("mutual.yml", tls_server_config=SERVER | MUTUAL)
    client = authority.issue("client")
    job = {"scheme": "https", "basic_auth": {"username": "prometheus", "password": "secret"}}
    trust = {"ca_file": str(authority.certificate)}
    identity = {"cert_file": str(client.certificate), "key_file": str(client.key)}
    without = start_prometheus([plain, mutual], job=job | {"tls_config": trust})
    known = start_prometheus([mutual], job=job | {"tls_config": trust | identity})
    known.wait_for("rdma_devices")
    without.wait_for(f'rdma_devices{{instance="{plain}"}}')
    without.wait_for(f'up{{instance="{mutual}"}} == 0')
    assert not without.query(f'rdma_devices{{instance="{mutual}"}}')


def test_the_admin_listener_takes_tls_but_not_passwords(host, start_admin, authority, configure):
    flag = configure(tls_server_config=SERVER | MUTUAL, basic_auth_users={"a": hashed("b")})
    admin = start_admin(host, flag)
    for refused in (None, authority.client()):
        admin.tls = refused
        with pytest.raises((ssl.SSLError, ConnectionError)):
            admin.request("GET", "/admin/reset")
    admin.tls = authority.client(authority.issue("client"))
    ok(admin.request("GET", "/admin/reset"))
    assert admin.request("GET", "/admin/reset", token=None).status == 401

    beyond = [f"--admin.token-file={write_token(admin.token_file)}", "--admin.listen-address=:9792"]
    assert run_exporter("check-config", flag, *beyond).returncode == 0


@pytest.mark.parametrize("off", ["false", "False", "no", "off"])
def test_http2_may_be_switched_off_in_any_spelling(tmp_path, off):
    (tmp_path / "web.yml").write_text(f"http_server_config:\n  http2: {off}\n")
    assert run_exporter("check-config", f"--web.config.file={tmp_path}/web.yml").returncode == 0


def test_basic_auth(host, start_exporter, configure):
    users = {"ann": hashed("pä:ss"), "bob": hashed("word").replace("$2b$", "$2y$")}
    headers = {"headers": {"X-Frame-Options": "deny"}, "http2": False}
    exporter = start_exporter(host, configure(basic_auth_users=users, http_server_config=headers))
    for path in ("/metrics", "/", "/-/healthy", "/nowhere"):
        reply = exporter.get(path)
        assert (reply.status, reply.headers["X-Frame-Options"]) == (401, "deny")
        assert reply.headers["WWW-Authenticate"].startswith("Basic")
    for _ in range(2):
        assert login(exporter, "ann:pä:ss") == login(exporter, "bob:word") == 200
        for wrong in ("ann:word", "eve:pä:ss", "bob:", "bob", "bob:word\0x", f"bob:{users['bob']}"):
            assert login(exporter, wrong) == 401

    configure(basic_auth_users={"bob": hashed("new")})
    assert [login(exporter, one) for one in ("bob:new", "bob:word", "ann:pä:ss")] == [200, 401, 401]
    configure("")
    assert exporter.get("/metrics").status == 401


def test_wrong_passwords_do_not_keep_out_a_known_one(host, start_exporter, configure):
    exporter = start_exporter(host, configure(basic_auth_users={"ann": hashed("right", 11)}))
    with ThreadPoolExecutor(24) as pool:
        assert set(pool.map(lambda _: login(exporter, "ann:right"), range(24))) == {200}
        guesses = [pool.submit(login, exporter, f"ann:{n}") for n in range(24)]
        assert login(exporter, "ann:right") == 200
        assert {guess.result() for guess in guesses} == {401, 429}


def test_mistakes_are_named(authority, configure, tmp_path):
    def tls(**keys):
        return {"tls_server_config": SERVER | keys}

    encrypt = [
        "pkey",
        "-aes128",
        "-passout",
        "pass:word",
        "-in",
        "server.key",
        "-out",
        "locked.key",
    ]
    assert run("openssl", *encrypt, cwd=tmp_path).returncode == 0
    make_malformed(tmp_path)
    for sections, words in [
        ({"rate_limit": {"interval": "1s"}}, "burst: expected a number above 0"),
        ({"rate_limit": {"interval": "often", "burst": 1}}, "interval: expected a duration"),
        (tls(cipher_suites=["AES128-SHA"]), "cipher_suites: expected one of: TLS_"),
        (tls(cipher_suites=["TLS_AES_128_GCM_SHA256"], max_version="TLS12"), "no cipher suite"),
        (tls(curve_preferences="X25519"), "curve_preferences: expected a list"),
        ({"http_server_config": {"http2": "maybe"}}, "http2: expected true or false"),
        ({"http_server_config": {"headers": {"Server": "x"}}}, "Server: unknown key"),
        ({"tls_config": SERVER}, "tls_config: unknown key"),
        ({"tls_server_config": ["x"]}, "expected keys and values"),
        ({"tls_server_config": {"cert_file": "server.crt"}}, "key_file: missing"),
        (tls(cert_file="lost.crt"), "lost.crt: No such file"),
        (tls(cert_file="server.key"), "not a series of PEM certificates"),
        (tls(cert="x"), "not both"),
        (tls(key_file="authority.key"), "cannot be used together"),
        (tls(key_file="locked.key"), "without a passphrase"),
        (tls(cert_file="malformed.crt", key_file="malformed.key"), "has a malformed extension"),
        (tls(**MUTUAL | {"client_ca_file": "malformed.crt"}), "client CA has a malformed"),
        (tls(min_version="1.2"), "min_version: expected one of: TLS10"),
        (tls(min_version="TLS10", max_version="TLS11"), "below TLS12"),
        (tls(min_version="TLS13", max_version="TLS12"), "is below min_version"),
        (tls(client_auth_type="Require"), "client_auth_type: expected one of"),
        (tls(client_auth_type=MUTUAL["client_auth_type"]), "client_ca_file: missing"),
        (tls(client_ca_file="authority.crt"), "no effect"),
        (tls(client_allowed_sans=["x"]), "needs client_auth_type"),
        ({"basic_auth_users": {"ann": "hunter2"}}, "ann: expected a bcrypt hash"),
        ({"basic_auth_users": {"ann": None}}, "ann: expected a bcrypt hash"),
        ({"basic_auth_users": ["ann"]}, "expected keys and values"),
    ]:
        result = run_exporter("check-config", configure(**sections))
        assert result.returncode == 2 and "web.yml:1: " in result.stderr, result.stderr
        assert words in result.stderr and "hunter2" not in result.stderr
    for harmless in ("", "# nothing yet\n", "tls_server_config:\nbasic_auth_users: {}\n"):
        assert run_exporter("check-config", configure(harmless)).returncode == 0
