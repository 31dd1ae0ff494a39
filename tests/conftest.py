"""Fixtures for every end-to-end test. Whatever they start, they stop."""

import contextlib
import itertools
import os
import signal
import uuid

import pytest

from harness import PROJECT, Exporter, Prometheus, Scrape, free_port, run_exporter
from harness.admin import Admin, write_token
from harness.findings import Checker
from harness.remembering import Remembering
from harness.stand_ins import StandIns
from harness.tools import unavailable
from simulator import FuseHost, PlainHost
from simulator.debugfs import Hfi1Debug, Hfi1Fault


def pytest_configure():
    # Under nohup or in the background some signals are ignored, and the programs under test would
    # inherit that. A handler is not inherited.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def _own_default_state(tmp_path_factory, monkeypatch):
    """A daemon that is given no path.state still gets a folder that no other test shares."""
    folder = tmp_path_factory.getbasetemp() / "default-state" / uuid.uuid4().hex
    monkeypatch.setenv("STATE_DIRECTORY", str(folder))


def _with_defaults(flags, defaults):
    given = {flag.partition("=")[0] for flag in flags}
    added = [f"{name}={value}" for name, value in defaults.items() if name not in given]
    return [*added, *flags]


def _sysfs(host):
    return getattr(host, "sysfs", host)


@pytest.fixture
def host(tmp_path):
    """An empty simulated host, as plain files."""
    with PlainHost(tmp_path / "sys") as simulated:
        yield simulated


@pytest.fixture
def fuse_host(tmp_path):
    """An empty simulated host, through FUSE."""
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        unavailable("/dev/fuse cannot be used")
    with FuseHost(tmp_path / "fuse") as simulated:
        yield simulated


@pytest.fixture
def start_exporter(tmp_path):
    """start_exporter(host or sysfs path, *flags, **Popen options); every scrape reads afresh."""
    numbers = itertools.count()
    with contextlib.ExitStack() as running:

        def start(host, *flags, **options):
            defaults = {
                "--path.sysfs": _sysfs(host),
                "--path.state": tmp_path / "state",
                "--scrape.min-interval": "0s",
                "--scrape.timeout": "30s",
                # Or a busy machine's late reads would cost counters.
                "--scrape.shortest-rate": "1h",
            }
            log = tmp_path / f"exporter-{next(numbers)}.log"
            return running.enter_context(Exporter(_with_defaults(flags, defaults), log, **options))

        yield start


@pytest.fixture
def scrape_once():
    """scrape_once(host or sysfs path, *flags) parses what `hca-exporter scrape` prints."""

    def scrape(host, *flags):
        defaults = {"--path.sysfs": _sysfs(host), "--scrape.timeout": "30s"}
        result = run_exporter("scrape", *_with_defaults(flags, defaults), errors="strict")
        assert result.returncode == 0, result.stderr
        return Scrape(result.stdout)

    return scrape


@pytest.fixture
def checker(host, tmp_path):
    return Checker(host.sysfs, tmp_path)


@pytest.fixture
def settings(tmp_path):
    """settings(text or bytes) writes the settings file, and returns the flag that names it."""

    def write(content):
        path = tmp_path / "settings.yml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return f"--config.file={path}"

    return write


@pytest.fixture
def start_prometheus(tmp_path):
    """start_prometheus([exporter.address], rule_files=..., interval=..., job=...)"""
    numbers = itertools.count()
    with contextlib.ExitStack() as running:

        def start(targets, **options):
            directory = tmp_path / f"prometheus-{next(numbers)}"
            return running.enter_context(Prometheus(directory, targets, **options))

        yield start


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


@pytest.fixture
def admin(fault, fuse_host, start_admin):
    """The admin API of a daemon that can arm that fault."""
    return start_admin(fuse_host)


@pytest.fixture
def journal(tmp_path):
    """journal() lists the files of the fault journal."""
    return lambda: sorted((tmp_path / "state").glob("fault-*"))


@pytest.fixture(scope="session")
def captures():
    """The folder of trees recorded on real hosts, which is kept outside the repository."""
    folder = PROJECT.parent / "shared/captures"
    if not folder.is_dir():
        pytest.skip(f"no recorded trees in {folder}")
    return folder


@pytest.fixture
def node(host, tmp_path, start_exporter):
    """A host with two like mlx5 adapters, up for 90 days, whose time a test can move."""
    host.add("mlx5")
    host.add("mlx5")
    remembering = Remembering(host, tmp_path, start_exporter)
    yield remembering
    if remembering.daemon:
        remembering.stop()


@pytest.fixture
def stand_ins(tmp_path):
    """A server that answers for any number of hosts."""
    with StandIns(tmp_path) as server:
        yield server
