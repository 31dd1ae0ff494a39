"""Real verbs traffic, shared out among the jobs in whose cgroups it ran."""

import json

from harness import wait_until
from kernel.daemon import AS_NOBODY, exporter

JOBS = {
    ("slurm", "4711"): "v2/system.slice/slurmstepd.scope/job_4711/step_0",
    ("pbs", "102.server"): "v2/pbs_jobs.service/jobid/102.server",
}
STATE = "--path.state=/run/jobs"
SENT = "rdma_workload_transmit_packets_total"


def test_each_job_gets_its_packets_and_its_events(guest, spare):
    def port_total(scrape):
        return scrape.value("rdma_port_transmit_packets_total", device="rxe0")

    with exporter(guest, f"--collector.workloads {STATE}", wrapper="") as daemon:
        first = daemon.scrape()
        for (kind, name), cgroup in JOBS.items():
            folder = f"/run/cgroup/{cgroup}"
            job = f"mkdir -p {folder}; echo $$ >{folder}/cgroup.procs; exec ibv_rc_pingpong -g 1"
            with guest.running(f"{job} -d rxe0 -n 50") as server:
                server.wait_for(lambda: ":18515" in guest.run("ss -ltn"))
                before = daemon.scrape()
                guest.run(f"bash -c '{job} -d rxe0 -n 50 127.0.0.1'")
                wait_until(lambda: server.status() is not None)
            guest.run("sleep 0.1")  # the kernel caches counters for 10 ms
            after = daemon.scrape()
            sent = after.value(SENT, device="rxe0", kind=kind, workload=name)
            assert sent == port_total(after) - port_total(before) >= 400
        shares = [sample.value for sample in after.select(SENT, device="rxe0")]
        assert sum(shares) == port_total(after) - port_total(first)

        with guest.running(f"{job} -d rxe1") as server:
            server.wait_for(lambda: ":18515" in guest.run("ss -ltn"))
            daemon.scrape()
            guest.run("ip link set veth0 down")
            wait_until(lambda: daemon.scrape().value("rdma_port_up", device="rxe1") == 0)
        of_hosts = guest.run("hca-exporter events --job=102.server --format=json 127.0.0.1")
        [fall] = [
            event for event in json.loads(of_hosts)["events"] if event["event"] == "port_down"
        ]
        assert fall["workloads"] == [{"kind": "pbs", "workload": "102.server"}]

    def events(job, user=""):
        command = f"{user} hca-exporter events --format=json --scrape.timeout=2m {STATE}"
        return json.loads(guest.run(f"{command} --job={job}"))

    [fall] = [event for event in events("102")["events"] if event["event"] == "port_down"]
    assert fall["workloads"] == [{"kind": "pbs", "workload": "102.server"}]
    assert "port_down" not in [event["event"] for event in events("4711")["events"]]
    assert "was not seen" in events("5")["note"]
    assert "Only the daemon's user" in events("102", AS_NOBODY)["note"]
    assert "102.server" not in guest.run("cat /run/jobs/history/events.log; rm -r /run/jobs")
