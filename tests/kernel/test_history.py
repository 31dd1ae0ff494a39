"""The history of a real driver's link."""

import json

from harness import wait_until
from kernel.daemon import AS_NOBODY, exporter


def test_a_link_that_goes_down_and_up_is_in_the_events(guest, spare):
    state = "--path.state=/run/history --scrape.timeout=2m"

    def events():
        report = json.loads(guest.run(f"{AS_NOBODY} hca-exporter events --format=json {state}"))
        return [event["event"] for event in report["events"] if event["device"] == "rxe1"]

    def set_link(daemon, how, is_up):
        guest.run(f"ip link set veth0 {how}")
        wait_until(lambda: daemon.scrape().value("rdma_port_up", device="rxe1") == is_up)

    with exporter(guest, "--path.state=/run/history", wrapper="") as daemon:
        set_link(daemon, "up", 1)
        set_link(daemon, "down", 0)
        set_link(daemon, "up", 1)
    changes = [name for name in events() if name.startswith("port_")]
    guest.run("rm -r /run/history")
    assert changes[-2:] == ["port_down", "port_up"]
