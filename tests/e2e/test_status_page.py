"""The status page as Chromium shows it, and the same findings from `doctor`."""

import errno
import os
import re
from datetime import datetime

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import doctor, require_tool, run_exporter, wait_until
from harness.clock import FakeClock
from harness.findings import HOUR
from harness.remembering import count
from simulator.debugfs import Hfi1Debug, Hfi1Fault, Mlx5Debug, forbid, lock_down

HOSTILE = "</td><img src=x onerror=alert(1)>&lt;\"'"
# The colours of each element that has text of its own, against the first background behind it.
COLOURS = """
    const behind = (element) => {
      const colour = getComputedStyle(element).backgroundColor;
      return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
    };
    return [...document.querySelectorAll("body *")]
      .filter((element) => [...element.childNodes].some((node) => node.nodeValue?.trim()))
      .map((element) => [getComputedStyle(element).color, behind(element)]);
"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = require_tool("chromium")
    flags = "headless disable-gpu disable-quic disable-component-update disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(service=Service(require_tool("chromedriver")), options=options) as driver:
        yield driver


def visit(browser, exporter, scheme="light", width=1280):
    preference = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", preference)
    screen = {"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(exporter.url)


def table(browser, title):
    element = browser.find_element(By.XPATH, f"//h2[.='{title}']/following::table")
    script = "return [...arguments[0].rows].map((row) => [...row.cells].map((c) => c.innerText))"
    columns, *rows = browser.execute_script(script, element)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def moods(browser):
    rows = browser.find_elements(By.XPATH, "//h2[.='Ports']/following::table[1]//tr[@class]")
    return [row.get_attribute("class") for row in rows]


def luminance(colour):
    channels = [int(number) / 255 for number in re.findall(r"\d+", colour)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.fixture
def troubled(host):
    """mlx5_0 and mlx5_3 are well; the others' ports are not."""
    adapters = [host.add("mlx5") for _ in range(5)]
    adapters[1].port(1).set_link("down")
    adapters[2].set("ports/1/counters/symbol_error", 65535)
    adapters[3].set("ports/1/counters/port_xmit_wait", 2**32 - 1)
    adapters[4].port(1).set_link("init")
    adapters[4].set("device/current_link_width", 4)
    return host


def test_what_needs_attention_comes_first(browser, troubled, start_exporter):
    visit(browser, start_exporter(troubled))
    assert [(row["Port"], row["State"]) for row in table(browser, "Ports")] == [
        ("mlx5_1/1", "DOWN"),
        ("mlx5_2/1", "ACTIVE"),
        ("mlx5_4/1", "INIT"),
        ("mlx5_0/1", "ACTIVE"),
        ("mlx5_3/1", "ACTIVE"),
    ]
    assert table(browser, "Ports")[1]["Full counters"] == "symbol_errors"
    first = table(browser, "Adapters")[0]
    assert first["Device"] == "mlx5_4" and first["PCIe link"].startswith("x4 ")


def test_findings_come_first_and_keep_their_since(browser, troubled, start_exporter, tmp_path):
    (tmp_path / "sys/kernel").mkdir(parents=True, exist_ok=True)
    (tmp_path / "sys/kernel/hostname").write_text("gpu001<b>\n")
    clock = FakeClock(tmp_path, monotonic=True)
    exporter = start_exporter(troubled, f"--path.procfs={tmp_path}", env=clock.env)
    exporter.scrape()
    clock.set(3600)
    visit(browser, exporter)
    assert browser.title.startswith("gpu001<b>")
    assert browser.find_element(By.TAG_NAME, "h2").text == "Findings"
    worst = browser.find_element(By.TAG_NAME, "article").text
    assert worst.startswith("mlx5_4/1 is in INIT") and "sminfo" in worst
    times = browser.find_elements(By.TAG_NAME, "time")
    now, since, *_ = (datetime.fromisoformat(time.get_attribute("datetime")) for time in times)
    assert 3600 <= (now - since).total_seconds() < 3900


def test_each_port_shows_its_traffic_and_errors(browser, host, start_exporter):
    adapter = host.add("mlx5")
    adapter.set("ports/1/counters/symbol_error", 7)
    visit(browser, start_exporter(host))
    (row,) = table(browser, "Ports")
    assert (row["Received"], row["Sent"], row["Errors"]) == ("512 GB", "1.02 TB", "symbol 7")
    assert "OK: 1 port active" in browser.find_element(By.TAG_NAME, "body").text


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(browser, troubled, start_exporter, scheme):
    visit(browser, start_exporter(troubled), scheme)
    pairs = browser.execute_script(COLOURS)
    assert len(pairs) > 50
    for text, background in pairs:
        darker, lighter = sorted([luminance(text), luminance(background)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (text, background)  # WCAG AA
        assert (luminance(background) == darker) == (scheme == "dark")


@pytest.mark.parametrize("width", [360, 1366])
def test_nothing_has_to_be_scrolled_sideways(browser, node, width):
    exporter = node.start()
    node.host.adapters[1].port().set_link("down")
    node.wait(30)
    visit(browser, exporter, width=width)
    right_edges = "[...document.querySelectorAll('td')].map((c) => c.getBoundingClientRect().right)"
    assert 200 < max(browser.execute_script(f"return {right_edges}")) <= width
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_link_that_drops_while_the_page_is_open(browser, node):
    visit(browser, node.start())
    assert "OK: 2 ports active" in browser.page_source
    node.host.adapters[1].port().set_link("down")
    wait_until(lambda: "CRITICAL: mlx5_1/1 is down" in browser.page_source, "the next refresh")


def test_the_past_of_each_port_and_of_the_host(browser, node):
    steady, bounced = node.host.adapters
    bounced.rename("mlx5_10")
    gone = node.host.add("mlx5", "mlx5_3")
    node.host.add("mlx5", "mlx5_2")
    exporter = node.start()
    count(steady, "symbol_errors", 50)
    node.wait(60)
    node.wait(2 * HOUR)
    count(steady, "symbol_errors", 3)
    gone.remove()
    for link in ("down", "active"):
        bounced.port().set_link(link)
        node.wait(60)
    node.host.advance(60)
    node.wait(60)
    node.host.advance(60)
    node.daemon = None  # The page is the next to look.
    node.wait(60)
    visit(browser, exporter)
    first, second, last = table(browser, "Ports")
    assert [row["Port"] for row in (first, second, last)] == ["mlx5_0/1", "mlx5_2/1", "mlx5_10/1"]
    assert (first["Errors in the last hour"], first["Errors"]) == ("symbol 3", "symbol 53")
    assert float(second["Sending"].removesuffix(" Gb/s")) == pytest.approx(8.19, rel=0.15)
    assert not first["Last change"] and last["Last change"].startswith("came up at 200 Gb/s")
    assert moods(browser) == ["neutral", "good", "neutral"]
    events = [row["Event"] for row in table(browser, "Latest events")]
    assert events[0] == "port_up" and {"port_down", "adapter_gone"} < set(events)


def test_no_port_is_green_that_top_or_a_finding_blames(browser, host, start_exporter):
    retried, overrun, narrow, unread, _ = (host.add("mlx5") for _ in range(5))
    retried.set("ports/1/hw_counters/req_transport_retries_exceeded", 90_000)
    retried.set("ports/1/hw_counters/req_rnr_retries_exceeded", 0)
    overrun.set("ports/1/hw_counters/out_of_buffer", 200)
    overrun.set("ports/1/counters/excessive_buffer_overrun_errors", 2)
    narrow.set("device/current_link_width", 8)
    for folder in ("counters", "hw_counters"):
        unread.delete(f"ports/1/{folder}")
    visit(browser, start_exporter(host))
    rows = table(browser, "Ports")
    assert [row["Port"] for row in rows] == [f"mlx5_{n}/1" for n in (2, 0, 1, 3, 4)]
    assert moods(browser) == ["warning", "neutral", "neutral", "neutral", "good"]
    assert "retries exceeded 90000" in rows[1]["Errors"] and "overrun" in rows[2]["Errors"]
    assert [row["Errors"] for row in rows[3:]] == ["unknown", "none"]
    assert "of which 1 to look at" in browser.page_source


def test_hostile_device_text_stays_text(browser, host, start_exporter):
    name = "<script>alert(1)<b>"
    adapter = host.add("mlx5", name=name)
    adapter.set("board_id", HOSTILE)
    adapter.set("fw_ver", b"1.2\xff\x1b[2J\n")
    adapter.set("ports/1/counters/symbol_error", "<i>junk")
    visit(browser, start_exporter(host))
    (row,) = table(browser, "Adapters")
    assert (row["Device"], row["Board"]) == (name, HOSTILE)
    assert row["Firmware"].startswith("1.2\ufffd")
    assert "<i>junk" in browser.find_element(By.TAG_NAME, "body").text
    assert not browser.find_elements(By.CSS_SELECTOR, "script, img, i, td *")
    assert "\x1b" not in doctor(host)


def test_an_empty_host_says_so_and_links_to_the_metrics(browser, host, start_exporter):
    visit(browser, start_exporter(host, "--web.telemetry-path=/rdma"))
    assert "No RDMA adapters" in browser.find_element(By.TAG_NAME, "body").text
    browser.find_element(By.LINK_TEXT, "Metrics").click()
    assert "rdma_devices 0" in browser.page_source


def test_doctor_lists_adapters_and_marks_ports(troubled):
    ports, adapters = re.search(
        r"\nPorts\n(.*)\nAdapters\n(.*?)\n\n", doctor(troubled), re.S
    ).groups()
    assert re.findall(r"^! (\S+)", ports, re.M) == ["mlx5_1", "mlx5_2", "mlx5_4"]
    assert re.findall(r"^  (mlx5\S+)", ports, re.M) == ["mlx5_0", "mlx5_3"]
    assert len(re.findall(r"mlx5_\d +mlx5 +0000:", adapters)) == 5


@pytest.mark.parametrize("kind, explained", [("mlx5", True), ("hns", False)])
def test_doctor_explains_missing_counters_where_the_driver_always_has_some(host, kind, explained):
    port = host.add(kind).port()
    for folder in port.directory.children.keys() & {"counters", "hw_counters"}:
        port.adapter.delete(f"ports/1/{folder}")
    assert ("host's network namespace" in doctor(host)) == explained


def test_doctor_does_not_blame_the_driver_for_a_sysfs_that_it_cannot_read(fuse_host, tmp_path):
    assert "set path.sysfs" in run_exporter("doctor", f"--path.sysfs={tmp_path}/typo").stdout
    fuse_host.add("mlx5")
    fuse_host.fail("class/infiniband", errno.EIO, "list")
    assert doctor(fuse_host).startswith("The adapters could not be listed.")


def test_doctor_tells_each_collectors_state(fuse_host):
    well, broken = fuse_host.add("mlx5"), fuse_host.add("mlx5")
    for adapter in (well, broken):
        Mlx5Debug(adapter)
    fuse_host.fail(broken.path("ports/1/counters"), errno.EIO)
    fuse_host.fail(broken.path("ports/1/hw_counters"), errno.EIO)
    text = doctor(fuse_host)
    assert re.search(r"^  mlx5_0 +ok +.*mlx5_commands.*\bcounters\b", text, re.M), text
    assert re.search(r"^! mlx5_1 +failed +counters$", text, re.M), text
    assert re.search(r"^! counters on mlx5_1: .*Input/output error", text, re.M), text


@pytest.mark.parametrize(
    ("obstruct", "cause", "fix"),
    [
        (None, "debugfs is not mounted", "sudo mount -t debugfs debugfs "),
        (forbid, "not permitted to read debugfs", "AmbientCapabilities=CAP_DAC_READ_SEARCH"),
        (lock_down, "the kernel is locked down", "without `lockdown=`"),
    ],
)
def test_both_name_what_closes_debugfs_and_the_fix(
    browser, fuse_host, start_exporter, obstruct, cause, fix
):
    adapter = fuse_host.add("hfi1")
    if obstruct:
        Hfi1Fault(Hfi1Debug(adapter))
        obstruct(fuse_host)
    visit(browser, start_exporter(fuse_host))
    page = browser.find_element(By.TAG_NAME, "body").text
    assert "unavailable" not in page
    browser.find_element(By.LINK_TEXT, "Every collector").click()
    for text in (doctor(fuse_host), page + browser.find_element(By.TAG_NAME, "body").text):
        assert text.count(cause) == 1 and fix in text, text
        assert re.search(r"hfi1_0 +unavailable +.*hfi1_fault", text), text
