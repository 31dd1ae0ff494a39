"""A command that ends by itself gives its status and closes its output, whatever is stuck."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import run, run_exporter, wait_until
from harness.exporter import BINARY
from harness.tools import PATIENCE_SECONDS


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_read_that_not_even_a_kill_can_end_is_not_waited_for(fuse_host):
    expected = {
        "check": (1, "CRITICAL: "),
        "doctor": (0, "mlx5_0"),
        "scrape": (0, "rdma_devices 1"),
        "record --output=-": (0, '"answers"'),
    }
    fuse_host.add("mlx5")
    flags = [f"--path.sysfs={fuse_host.sysfs}", "--scrape.timeout=4s"]
    # Once FUSE has passed a request on, its caller cannot die before the answer.
    with fuse_host.hang("*/ports/1/state"), ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda command: run_exporter(*command.split(), *flags), expected))
    for result, (status, said) in zip(results, expected.values()):
        assert result.returncode == status and said in result.stdout, result


def test_a_command_that_is_itself_stuck_is_given_up_on(tmp_path):
    os.mkfifo(tmp_path / "web.yml")
    result = run_exporter(
        "check-config", f"--web.config.file={tmp_path}/web.yml", "--scrape.timeout=100ms"
    )
    assert result.returncode == 1 and "no answer within 5s100ms" in result.stderr


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killing_it_leaves_nothing_running(tmp_path, how):
    os.mkfifo(tmp_path / "web.yml")
    command = [BINARY, "check-config", f"--web.config.file={tmp_path}/web.yml"]
    with subprocess.Popen([*command, "--scrape.timeout=1h"], stdout=subprocess.PIPE) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        (child,) = wait_until(lambda: children.read_text().split())
        process.send_signal(how)
        process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == -how
    wait_until(lambda: not is_running(child))


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", ">&{closed}"])
def test_output_that_cannot_be_written_is_a_failure(host, redirection):
    host.add("mlx5")
    reader, writer = os.pipe()
    os.close(reader)
    script = f'exec "$0" scrape --path.sysfs="$1" {redirection.format(closed=writer)}'
    result = run("bash", "-c", script, BINARY, host.sysfs, pass_fds=[writer])
    os.close(writer)
    assert result.returncode == 1 and "standard output" in result.stderr
