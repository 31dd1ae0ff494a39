"""What end-to-end tests share: the daemon, a strict scrape parser, Prometheus and small tools."""

from harness.exporter import Exporter, doctor, run_exporter
from harness.prometheus import Prometheus
from harness.scrape import Sample, Scrape
from harness.tools import PROJECT, Response, fetch, free_port, require_tool, run, wait_until

__all__ = [
    "PROJECT",
    "Exporter",
    "Prometheus",
    "Response",
    "Sample",
    "Scrape",
    "doctor",
    "fetch",
    "free_port",
    "require_tool",
    "run",
    "run_exporter",
    "wait_until",
]
