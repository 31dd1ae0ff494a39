"""Prints a guest's scrape with a job, a pod and a unit at work, for the dashboards' tests:

    PYTHONPATH=tests python3 -m kernel.record_scrape >tests/kernel/recorded/scrape.txt
"""

from kernel.daemon import exporter, holder, prepare
from kernel.guest import Guest

POD = "pod0f3c5b1e_7a42_4d0b_9c57_2e6f8a1d4b93"


def main() -> None:
    with Guest("6.12") as guest:
        prepare(guest)
        with (
            holder(guest, "rxe0 16 8388608", "v2/system.slice/slurmstepd.scope/job_4711/step_0"),
            holder(guest, "rxe0 8 4194304", f"v2/kubepods.slice/kubepods-{POD}.slice"),
            holder(guest, "rxe0 2 1048576", "v2/system.slice/storage.service"),
            exporter(guest, "--collector.workloads --collector.workloads.max-qps=100") as daemon,
        ):
            print(daemon.scrape().text, end="")


if __name__ == "__main__":
    main()
