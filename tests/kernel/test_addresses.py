"""`addresses` on soft-RoCE, with ibv_devinfo as judge."""

import re

from harness import wait_until
from kernel.daemon import exporter

# As in a pod, there is no verbs device to open.
WITHOUT_VERBS = "unshare -m sh -c 'mount -t tmpfs none /dev/infiniband && exec \"$@\"' -"


def devinfo(guest):
    text = guest.run("ibv_devinfo -v -d rxe1")
    indexes = {}
    for index, address in re.findall(r"GID\[\s*(\d+)\]:\s*(\S+), RoCE v2", text):
        if not address.startswith("fe80"):
            indexes.setdefault("ipv4" if address.startswith("::ffff:") else "ipv6", int(index))
    return indexes, int(re.search(r"active_mtu:\s*(\d+)", text)[1])


def test_the_index_and_the_mtu_follow_the_interface(guest, spare):
    def ours():
        scrape = daemon.scrape("collect[]=addresses")
        indexes = scrape.by("family", "rdma_port_roce_gid_index", device="rxe1")
        return indexes, scrape.value("rdma_port_mtu_bytes", device="rxe1")

    seen = []
    with exporter(guest, "--collector.addresses.min-interval=0s", WITHOUT_VERBS) as daemon:
        for change, families in [
            ("true", 0),
            ("ip addr add 198.51.100.1/24 dev veth0; ip link set veth0 mtu 4175", 1),
            ("ip addr del 198.51.100.1/24 dev veth0; ip link set veth0 mtu 4176", 0),
            ("ip addr add 2001:db8::1/64 dev veth0 nodad", 1),
            ("ip addr add 198.51.100.1/24 dev veth0", 2),
        ]:
            guest.run(change)
            wait_until(lambda: len(ours()[0]) == families, "the GID table to follow", 60)
            assert ours() == devinfo(guest)
            seen.append(ours())
    assert [mtu for _, mtu in seen[:3]] == [1024, 2048, 4096]
    assert seen[1][0]["ipv4"] != seen[4][0]["ipv4"]
