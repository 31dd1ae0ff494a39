"""Port resets through the real libibmad, on a fabric of ibsim and opensm."""

import os
import re

import pytest

from harness import PROJECT, run, wait_until
from harness.admin import ok, refusal
from harness.fabric import Fabric
from simulator.debugfs import Mlx5Debug

TOPOLOGY = """
Switch 8 "S"
[1] "Own"[1]
[2] "Other"[1]

Hca 1 "Own"
[1] "S"[1]

Hca 1 "Other"
[1] "S"[2]
"""
# A file of counters/, with its attribute and field for ibsim and perfquery.
COUNTERS = {
    "symbol_error": ("PortCounters", "SymbolErrorCounter"),
    "link_downed": ("PortCounters", "LinkDownedCounter"),
    "VL15_dropped": ("PortCounters", "VL15Dropped"),
    "port_xmit_wait": ("PortCounters", "PortXmitWait"),
    "port_xmit_data": ("PortCountersExtended", "PortXmitData"),
}
START = dict(zip(COUNTERS, (42, 3, 5, 7, 10**9)))
ERRORS = {"symbol_error", "link_downed", "VL15_dropped"}


class CountingFabric(Fabric):
    def bring_up(self):
        self.tool("Own", "opensm", "-o", "-f", self.directory / "opensm.log")
        for node in ("Own", "Other"):
            for name, (attribute, field) in COUNTERS.items():
                self.command(f'PerformanceSet "{node}"[1] {attribute}.{field}={START[name]}')
        wait_until(lambda: self.log.read_text().count("has been set") == 2 * len(COUNTERS))

    def counter(self, node, name):
        attribute, field = COUNTERS[name]
        text = self.tool(node, "perfquery", *["-x"] * attribute.endswith("Extended"))
        return int(re.search(rf"^{field}:\.*(\d+)", text, re.MULTILINE)[1])

    def cleared(self, node):
        return {name for name in COUNTERS if self.counter(node, name) < START[name]}


@pytest.fixture
def fabric(tmp_path):
    with CountingFabric(tmp_path, TOPOLOGY) as made:
        made.bring_up()
        yield made


@pytest.fixture
def adapter(fabric, fuse_host):
    """The fabric's node Own in sysfs, where each read of a counter asks the port."""
    adapter = fuse_host.add("mlx5", "ibsim0")
    adapter.delete("ports/1/counters")
    adapter.set("ports/1/lid", hex(fabric.lid("Own")))
    adapter.set("ports/1/gids/0", fabric.gid("Own"))
    for name in COUNTERS:
        adapter.set(f"ports/1/counters/{name}", lambda name=name: fabric.counter("Own", name))
    return adapter


@pytest.fixture
def admin(fabric, adapter, fuse_host, start_admin, tmp_path):
    environment = fabric.environment("Own")
    return start_admin(fuse_host, "--scrape.min-interval=1h", env=environment, cwd=tmp_path)


@pytest.mark.parametrize(
    "target, expected",
    [("port_errors", ERRORS), ("port_wait", {"port_xmit_wait"}), ("port_all", set(COUNTERS))],
)
def test_a_target_clears_its_counters_on_our_port_alone(fabric, admin, target, expected):
    assert admin.exporter.scrape().value("rdma_port_symbol_errors_total") == 42
    assert len(ok(admin.reset("ibsim0", target, dry_run=True))["writes"]) == 1
    assert not fabric.cleared("Own")

    reply = ok(admin.reset("ibsim0", target, port=1))
    assert (fabric.cleared("Own"), fabric.cleared("Other")) == (expected, set())
    assert reply["cleared"] and set(reply["after"]) == {f"ports/1/counters/{n}" for n in expected}
    assert all(reply["before"][f"ports/1/counters/{name}"] >= START[name] for name in expected)
    scrape = admin.exporter.scrape()
    assert scrape.value("rdma_port_symbol_errors_total") == (42 if target == "port_wait" else 0)
    assert scrape.has("hca_exporter_reset_timestamp_seconds", port=1, target=target)


def test_a_counter_that_the_driver_keeps_elsewhere_is_reported(admin, adapter):
    adapter.set("ports/1/counters/port_xmit_data", 10**9)
    reply = ok(admin.reset("ibsim0", "port_all"))
    assert (reply["cleared"], reply["ignored"]) == (False, ["ports/1/counters/port_xmit_data"])


def test_nothing_is_sent_to_a_lid_that_is_not_ours(fabric, admin, adapter):
    adapter.set("ports/1/lid", hex(fabric.lid("Other")))
    assert "LID is now" in refusal(admin.reset("ibsim0", "port_all"), 502)
    for lid in ("0x0", "0xc000", "0xffff"):
        adapter.set("ports/1/lid", lid)
        assert "have a LID" in refusal(admin.reset("ibsim0", "port_all"), 422)
    refusal(admin.reset("ibsim0", "port_all", port=255), 404)
    refusal(admin.reset("ibsim0", "port_all", port=0), 400)
    refusal(admin.reset("ibsim0", "port_all", lid=2), 400)
    assert not fabric.cleared("Own") and not fabric.cleared("Other")


def test_another_hosts_tree_resets_nothing_here(fabric, admin, adapter):
    """Its port has the name and the LID of ours, as the demo's can."""
    adapter.set("ports/1/gids/0", fabric.gid("Other"))
    assert "GUIDs differ" in refusal(admin.reset("ibsim0", "port_all"), 502)
    assert not fabric.cleared("Own")


def test_a_port_that_is_down_or_unknown_to_libibumad(admin, adapter, fuse_host):
    fuse_host.add("mlx5", "absent0")
    assert "does not find" in refusal(admin.reset("absent0", "port_errors", dry_run=True), 502)
    adapter.port(1).set_link("down")
    assert "must be active" in refusal(admin.reset("ibsim0", "port_errors"), 422)


def test_the_manuals_curl_examples_work(admin, fault, fabric, fuse_host, tmp_path):
    """Here because one of them resets a port."""
    Mlx5Debug(fuse_host.add("mlx5", "mlx5_0"), commands=["CREATE_QP"])
    manual = (PROJECT / "docs/admin.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
    script = "".join(block for block in blocks if ".hca-admin" in block or "curl" in block)
    for ours, theirs in {
        "127.0.0.1:9792": f"127.0.0.1:{admin.port}",
        "127.0.0.1:9791": admin.exporter.address,
        "sudo cat /etc/hca-exporter/admin-token": f"cat {admin.token_file}",
        "mlx5_1": "ibsim0",
    }.items():
        script = script.replace(ours, theirs)
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    result = run("bash", "-eo", "pipefail", "-c", script, env=environment)
    assert result.returncode == 0, result.stderr
    lines = admin.audit(script.count("/admin/"))
    assert len(lines) >= 8 and {line["status"] for line in lines} == {"200"}
    assert fault.opcodes and not fault["enable"] and fabric.cleared("Own") == ERRORS
