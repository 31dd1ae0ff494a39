"""`measure` around real verbs traffic."""

import json

from harness import wait_until
from kernel.daemon import AS_NOBODY

PINGPONG = "ibv_rc_pingpong -d rxe0 -g 1 -n 100"


def kernel_counts(guest):
    # The kernel may serve these counters from a cache for 10 ms.
    counters = "/sys/class/infiniband/rxe0/ports/1/hw_counters"
    return [int(n) for n in guest.run(f"sleep 0.1; cat {counters}/{{sent,rcvd}}_pkts").split()]


def test_its_packets_equal_the_kernels_own_count(guest):
    measure = f"{AS_NOBODY} hca-exporter measure --format=json --scrape.timeout=2m --interval=200ms"
    before = kernel_counts(guest)
    # The server is the one to measure, since it is there for the first packet and the last.
    with guest.running(f"exec {measure} -- {PINGPONG} 2>/run/report") as server:
        server.wait_for(lambda: ":18515" in guest.run("ss -ltn"))
        guest.run(f"{PINGPONG} 127.0.0.1")
        wait_until(lambda: server.status() is not None)
        assert server.status() == 0
    sent, received = (now - then for now, then in zip(kernel_counts(guest), before))
    (port,) = json.loads(guest.run("cat /run/report"))["ports"]
    assert (port["transmit_packets"], port["receive_packets"]) == (sent, received)
    assert sent >= 1000 and "may_be_short" not in port
