"""Kernel modules that stand in for hardware. Their sources are in modules/."""

import functools
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import PROJECT
from kernel.guest import Guest


@functools.cache
def build(kernel: str, name: str) -> Path:
    """The directory with the modules of modules/<name>."""
    command = [str(PROJECT / "tests/kernel/build-modules"), kernel, name]
    return Path(subprocess.check_output(command, text=True).strip())


def load(guest: Guest, name: str, parameters: str = "") -> str:
    """Loads the one module of modules/<name>, after those that it needs. Returns its name."""
    (module,) = build(guest.kernel, name).glob("*.ko")
    guest.run(
        f"""
        modinfo -F depends {module} | tr , ' ' | xargs -r modprobe -a
        insmod {module} {parameters}
        """
    )
    return module.stem


@contextmanager
def loaded(guest: Guest, name: str, parameters: str = "") -> Iterator[None]:
    module = load(guest, name, parameters)
    try:
        yield
    finally:
        guest.run(f"rmmod {module}")


@contextmanager
def quiet_log(guest: Guest) -> Iterator[None]:
    """Fails if the kernel logs anything that the caller has not taken with guest.kernel_log()."""
    guest.kernel_log()
    yield
    lines = guest.kernel_log()
    assert not lines, "\n".join(["the kernel logged:", *lines])


@dataclass
class Hfi1:
    """One adapter of modules/hfi1, whose standin.c describes the controls."""

    guest: Guest
    unit: int = 0

    @property
    def address(self) -> str:
        return ("0000:3b:00.0", "0000:af:00.0")[self.unit]

    def receive(self, opcode: int, count: int, context: int = 1) -> int:
        """Returns how many of the packets were dropped."""
        return self._offer("receive", f"{opcode} {count} {context}")

    def transmit(self, opcode: int, count: int) -> int:
        return self._offer("transmit", f"{opcode} {count}")

    def set_link(self, state: str) -> None:
        self.guest.write(self._control("link"), state)

    def rebind(self) -> None:
        for action in ("unbind", "bind"):
            self.guest.write(f"/sys/bus/platform/drivers/hfi1/{action}", self.address)

    def debug_path(self, name: str) -> str:
        return f"/sys/kernel/debug/hfi1/hfi1_{self.unit}/{name}"

    def _offer(self, direction: str, packets: str) -> int:
        before = int(self.guest.read(self._control("dropped")))
        self.guest.write(self._control(direction), packets)
        return int(self.guest.read(self._control("dropped"))) - before

    def _control(self, name: str) -> str:
        return f"/sys/bus/platform/devices/{self.address}/{name}"
