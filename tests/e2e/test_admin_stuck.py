"""A call into the kernel that does not return keeps no other fault armed."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from harness import wait_until
from harness.admin import ok, refusal


def test_disarming_all_ends_ours_before_it_looks_at_others(admin, fault, add_fault, fuse_host):
    other = add_fault()
    ok(admin.arm(times=25))
    fuse_host.advance(1)
    with ThreadPoolExecutor(1) as pool, fuse_host.hang(other.path("enable")) as stuck:
        reply = pool.submit(admin.request, "DELETE", "/admin/fault")
        assert stuck.reached.wait(60)
        wait_until(lambda: not fault["enable"])
    assert [row.get("drops") for row in ok(reply.result())["devices"]] == [25, None]


def test_a_stuck_listing_keeps_no_fault_of_ours_armed(admin, fault, add_fault, fuse_host):
    other = add_fault()
    ok(admin.arm(times=25))
    ok(admin.arm(device="hfi1_1", times=30))
    fuse_host.advance(1)
    refusal(admin.disarm(device=""), 404)
    with fuse_host.hang("kernel/debug", on="list"):
        assert ok(admin.disarm())["drops"] == 25
        assert (fault["enable"], bool(other["enable"])) == (0, True)
        message = refusal(admin.request("DELETE", "/admin/fault"), 502)
        assert "hfi1_1 is disarmed, 30 packets dropped" in message and not other["enable"]
        fault["enable"] = 1
    # This waits behind the abandoned request's listing.
    assert admin.devices()["hfi1_0"]["settings"]["enable"]
    assert admin.exporter.stop() == 0
    assert fault["enable"], "the abandoned request acted late"
    assert any("30 packets dropped" in line.get("detail", "") for line in admin.audit())


def test_a_device_whose_reads_hang_hides_no_other(admin, fault, add_fault, fuse_host):
    other = add_fault()
    other["enable"] = 1
    with fuse_host.hang(fault.path("enable")):
        listed = admin.devices()
        assert "has not returned" in listed["hfi1_0"]["error"]
        assert listed["hfi1_1"]["settings"]["enable"]
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(admin.request, "DELETE", "/admin/fault")
            wait_until(lambda: not other["enable"])
            assert "hfi1_0 may still be armed" in refusal(reply.result(), 502)


def test_requests_that_are_stuck_free_the_listener_and_never_arm(admin, fault, fuse_host):
    with ThreadPoolExecutor(16) as pool, fuse_host.hang(fault.path("enable")):
        for reply in pool.map(lambda _: admin.arm(), range(16)):
            assert "did not answer" in refusal(reply, 502)
        ok(admin.request("GET", "/admin/reset"))
    ok(admin.arm(dry_run=True))
    assert admin.exporter.stop() == 0
    assert not [one for one in fuse_host.opens() if one.flags & os.O_ACCMODE]


def test_an_end_that_comes_after_its_request_gave_up_is_audited(admin, fault, fuse_host):
    ok(admin.arm())
    with fuse_host.hang(fault.path("enable"), on="write"):
        assert "a write has not returned" in refusal(admin.disarm(), 502)
    admin.audit(1, action="retry_disarm", result="ok")
    assert not fault["enable"]


def test_a_stuck_scrape_delays_neither_expiry_nor_disarm_nor_exit(admin, fault, fuse_host):
    with ThreadPoolExecutor(1) as pool, fuse_host.hang("*/hfi1_0/opcode_stats") as stuck:
        pool.submit(admin.exporter.scrape)
        assert stuck.reached.wait(60)
        ok(admin.arm(duration="200ms"))
        admin.audit(1, action="expire", result="ok")
        ok(admin.arm())
        ok(admin.disarm())
        ok(admin.arm())
        assert admin.exporter.stop() == 0
        assert not fault["enable"]


def test_one_stuck_device_does_not_keep_another_armed(admin, fault, add_fault, fuse_host, journal):
    other = add_fault()
    ok(admin.arm())
    ok(admin.arm(device="hfi1_1"))
    fuse_host.hang(fault.path("enable"), on="write")
    assert admin.exporter.stop() == 1
    assert not other["enable"] and "hfi1_0 may still be armed" in admin.exporter.log
    assert [json.loads(path.read_text())["device"] for path in journal()] == ["hfi1_0"]
