"""Fixtures for the tests of the admin API."""

import pytest

from harness import free_port
from harness.admin import Admin, write_token
from simulator.debugfs import Hfi1Debug, Hfi1Fault


@pytest.fixture
def start_admin(start_exporter, tmp_path):
    """As start_exporter, with the admin listener on. It logs JSON."""

    def start(host, *flags, allow="reset,fault", **options):
        token_file, port = tmp_path / "token", free_port()
        if not token_file.exists():
            write_token(token_file)
        own = [f"--admin.token-file={token_file}", f"--admin.listen-address=127.0.0.1:{port}"]
        own += [f"--admin.allow={allow}"] if allow else []
        exporter = start_exporter(host, *own, "--log.format=json", *flags, **options)
        return Admin(exporter, port, token_file)

    return start


@pytest.fixture
def add_fault(fuse_host):
    """Plugs an hfi1 adapter with fault injection into fuse_host, and returns its fault/."""
    yield lambda: Hfi1Fault(Hfi1Debug(fuse_host.add("hfi1")))
    assert not fuse_host.reads("*/fault/opcodes")
    assert not fuse_host.kernel_log


@pytest.fixture
def fault(add_fault):
    """The fault/ directory of hfi1_0."""
    return add_fault()
