"""The program under test."""

import os
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.scrape import Scrape
from harness.server import Server
from harness.tools import PROJECT, Response, fetch, free_port, run, wait_until
from harness.usage import is_at_rest

BINARY = Path(os.environ.get("HCA_EXPORTER", PROJECT / "build/hca-exporter")).resolve()

# This machine's own settings and state stay out of whatever is started from here.
os.environ.update(HCA_SETTINGS="/dev/null", STATE_DIRECTORY="/dev/null")

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")


def built_with_asan() -> bool:
    return b"__asan_init" in BINARY.read_bytes()


def reject_sanitizer_report(log: str) -> None:
    assert not _SANITIZER_REPORT.search(log), f"a sanitizer reported:\n{log}"


def run_exporter(*arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command that ends by itself, such as `scrape` or `check-config`."""
    result = run(BINARY, *arguments, **options)
    reject_sanitizer_report(result.stderr)
    return result


def doctor(host: Any) -> str:
    """What `hca-exporter doctor` says of a simulated host."""
    result = run_exporter("doctor", f"--path.sysfs={host.sysfs}", "--scrape.timeout=30s")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Exporter(Server):
    """The daemon, on a free loopback port."""

    def __init__(
        self,
        flags: Sequence[str],
        log: Path,
        wrapper: Sequence[str] = (),
        port: int = 0,
        **options: Any,
    ) -> None:
        """`wrapper` is a command that prepares the process and then becomes the daemon."""
        port = port or free_port()
        command = [*wrapper, str(BINARY), f"--web.listen-address=127.0.0.1:{port}", *flags]
        super().__init__(command, port, log, **options)

    def __exit__(self, *_: object) -> None:
        """Fails if the daemon crashed or a sanitizer spoke, unless the test had ended it."""
        ended_by_test = self.process.returncode is not None
        status = self.stop()
        reject_sanitizer_report(self.log)
        assert ended_by_test or status in (0, -9), f"exit status {status}:\n{self.log}"

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Response:
        return fetch(self.url + path, headers=headers)

    def scrape(self, query: str = "", headers: Mapping[str, str] | None = None) -> Scrape:
        response = self.get(f"/metrics?{query}" if query else "/metrics", headers)
        assert response.status == 200, response.text
        return Scrape(response.text)

    def scrape_until(self, condition: Callable[[Scrape], object]) -> Scrape:
        """For a daemon with a short deadline, which a busy machine misses now and then."""
        return wait_until(lambda: scrape if condition(scrape := self.scrape()) else None)

    def finish_writing(self) -> None:
        """A reply waits only briefly for the history's file, and not at all for the log."""
        wait_until(lambda: is_at_rest(self.process.pid), "the daemon to come to rest")
