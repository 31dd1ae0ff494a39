"""A child process that listens on loopback."""

import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from harness.tools import PATIENCE_SECONDS, is_listening, wait_until


class Server:
    def __init__(self, command: Sequence[str | Path], port: int, log: Path, **options: Any):
        """Returns once the port is open. `options` go to subprocess.Popen."""
        self.port = port
        self.address = f"127.0.0.1:{port}"
        self.url = f"http://{self.address}"
        self._log = log
        with log.open("wb") as output:
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options}
            self.process = subprocess.Popen(command, **options)
        try:
            wait_until(lambda: self._is_ready() or self.process.poll() is not None, str(command))
            assert self.process.poll() is None, f"{command[0]} ended at once:\n{self.log}"
        except BaseException:
            self.stop(signal.SIGKILL)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def log(self) -> str:
        """Everything it has printed so far."""
        return self._log.read_text(errors="backslashreplace")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Returns its exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def _is_ready(self) -> bool:
        return is_listening(self.port)
