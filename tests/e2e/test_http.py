"""The scrape listener's routes, negotiation and parameters."""

import gzip
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Scrape, fetch

OPENMETRICS = "application/openmetrics-text"
CLASSIC_TYPE = "text/plain; version=0.0.4; charset=utf-8"
OPENMETRICS_TYPE = f"{OPENMETRICS}; version=1.0.0; charset=utf-8"
PROTOBUF = "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily"


@pytest.fixture
def exporter(host, start_exporter):
    host.add("mlx5")
    return start_exporter(host)


def exchange(exporter, request):
    with socket.create_connection(("127.0.0.1", exporter.port), timeout=30) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_the_format_follows_accept(exporter):
    cases = {
        "": CLASSIC_TYPE,
        "*/*": CLASSIC_TYPE,
        "text/html,image/png": CLASSIC_TYPE,
        ";;,q=,": CLASSIC_TYPE,
        OPENMETRICS: OPENMETRICS_TYPE,
        f"{OPENMETRICS};q=0": CLASSIC_TYPE,
        f"{OPENMETRICS};version=2.0.0": CLASSIC_TYPE,
        f"{OPENMETRICS};version=1.0.0;q=0.3,text/plain;q=0.9": CLASSIC_TYPE,
        # Prometheus 2, then 3 with native histograms.
        f"{OPENMETRICS};version=1.0.0,{OPENMETRICS};version=0.0.1;q=0.75,"
        "text/plain;version=0.0.4;q=0.5,*/*;q=0.1": OPENMETRICS_TYPE,
        f"{PROTOBUF};q=0.7,{OPENMETRICS};version=1.0.0;escaping=allow-utf-8;q=0.6,"
        "text/plain;version=1.0.0;q=0.4,*/*;q=0.2": OPENMETRICS_TYPE,
    }
    for accept, expected in cases.items():
        response = exporter.get("/metrics", {"Accept": accept})
        assert response.headers["Content-Type"] == expected, accept
        assert response.text.endswith("# EOF\n") == (expected == OPENMETRICS_TYPE), accept


@pytest.mark.parametrize("accept", ["text/plain", OPENMETRICS])
def test_gzip_is_used_only_when_accepted(exporter, accept):
    plain = exporter.scrape(headers={"Accept": accept})
    for encoding, packed in {"gzip": True, "br, gzip;q=0.5": True, "gzip;q=0": False}.items():
        response = exporter.get("/metrics", {"Accept": accept, "Accept-Encoding": encoding})
        assert response.headers["Content-Encoding"] == ("gzip" if packed else None)
        text = gzip.decompress(response.body).decode() if packed else response.text
        assert Scrape(text).select(device="mlx5_0") == plain.select(device="mlx5_0")


def test_head_has_headers_and_no_body(exporter):
    for path in (b"/metrics", b"/", b"/-/healthy"):
        reply = exchange(exporter, b"HEAD %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % path)
        head, _, body = reply.partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200") and b"Content-Type: " in head
        assert body == b""


def test_64_bit_values_are_exact(host, start_exporter):
    adapter = host.add("mlx5")
    adapter.set("ports/1/counters/port_rcv_packets", 2**53 + 1)
    adapter.set("ports/1/counters/port_rcv_data", 2**64 - 1)
    adapter.set("ports/1/hw_counters/np_cnp_sent", 2**64 - 1)
    exporter = start_exporter(host)
    for accept in ("text/plain", OPENMETRICS):
        scrape = exporter.scrape(headers={"Accept": accept})
        assert scrape.value("rdma_port_receive_packets_total") == 2**53 + 1
        assert scrape.value("rdma_port_receive_bytes_total") == 4 * (2**64 - 1)
        assert scrape.value("rdma_port_hw_np_cnp_sent_total") == 2**64 - 1


def test_collect_and_exclude_choose_collectors(exporter):
    marks = {"rdma_device_info", "rdma_port_up", "rdma_port_receive_bytes_total"}
    for query, expected in {
        "collect[]=ports": {"rdma_port_up"},
        "collect%5B%5D=ports&collect[]=device": {"rdma_port_up", "rdma_device_info"},
        "collect[]=ports&collect[]=ports": {"rdma_port_up"},
        "exclude[]=ports&exclude[]=device": {"rdma_port_receive_bytes_total"},
        "other=1": marks,
    }.items():
        assert exporter.scrape(query).names & marks == expected, query


def test_a_bad_choice_of_collectors_is_explained(exporter):
    for query, words in {
        "collect[]=nonesuch": "nonesuch",
        "exclude[]=nonesuch": "nonesuch",
        "collect[]=workloads": "--collector.workloads",
        "collect[]=ports&exclude[]=device": "not both",
    }.items():
        response = exporter.get(f"/metrics?{query}")
        assert response.status == 400 and words in response.text, query


def test_an_odd_timeout_header_is_ignored(exporter):
    for value in ("", "soon", "-1", "0", "NaN", "Inf", "1e400"):
        scrape = exporter.scrape(headers={"X-Prometheus-Scrape-Timeout-Seconds": value})
        assert scrape.has("rdma_port_receive_bytes_total"), value


def test_routes_match_exactly(exporter):
    assert exporter.get("/-/healthy").status == 200
    assert "/metrics" in exporter.get("/").text
    for path in ("/METRICS", "/metrics/x", "/metricsfoo", "/admin/fault", "/admin/reset"):
        assert exporter.get(path).status == 404, path
    for method in ("POST", "PUT", "DELETE", "OPTIONS"):
        response = fetch(f"{exporter.url}/metrics", method, {"Origin": "http://localhost"})
        assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")
        assert "Access-Control-Allow-Origin" not in response.headers


def test_the_target_may_be_a_whole_url(exporter):
    reply = exchange(exporter, f"GET {exporter.url}/metrics HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    assert reply.startswith(b"HTTP/1.1 200 ") and b"\nrdma_devices" in reply


def test_the_telemetry_path_can_move(host, start_exporter):
    exporter = start_exporter(host, "--web.telemetry-path=/rdma")
    assert Scrape(exporter.get("/rdma").text).has("rdma_devices")
    assert exporter.get("/metrics").status == 404
    assert "/rdma" in exporter.get("/").text


@pytest.mark.parametrize(
    ("request_text", "status"),
    [
        (b"HELLO\r\n\r\n", 400),
        (b"\x00\xff nonsense\r\n\r\n", 400),
        (b"GET <b>bold</b> HTTP/1.1\r\nHost: x\r\n\r\n", 400),
        (b"OPTIONS * HTTP/1.1\r\nHost: x\r\n\r\n", 400),
        (b"GET http://127.0.0.1:1/metrics HTTP/1.1\r\nHost: x\r\n\r\n", 400),
        (b"GET /metrics HTTP/9.9\r\nHost: x\r\n\r\n", 505),
    ],
)
def test_malformed_requests_at_once_each_get_a_whole_plain_reply(exporter, request_text, status):
    """Many at once, so that ThreadSanitizer sees any state that the refusals share."""
    with ThreadPoolExecutor(8) as clients:
        replies = list(clients.map(exchange, [exporter] * 200, [request_text] * 200))
    for reply in replies:
        head, _, body = reply.decode().partition("\r\n\r\n")
        first, *headers = head.split("\r\n")
        assert first.startswith(f"HTTP/1.1 {status} ") and body.strip()
        assert {f"Content-Length: {len(body)}", "X-Content-Type-Options: nosniff"} <= set(headers)
    assert exporter.scrape().has("rdma_devices")


def test_the_daemon_describes_itself(exporter):
    scrape = exporter.scrape()
    assert scrape.one("hca_exporter_build_info").labels["version"]
    assert scrape.value("process_resident_memory_bytes") > 0
    assert scrape.value("hca_exporter_collector_duration_seconds", collector="counters") > 0
