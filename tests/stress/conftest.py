"""What the stress tests share. HCA_STRESS=short makes them smaller, for CI."""

import os
import time

import pytest

from harness import wait_until
from harness.admin import ok

# Room for a busy machine. An expiry that queued behind clients would be later than this.
LATE_SECONDS = 2


@pytest.fixture(scope="session")
def scale():
    """scale(short=..., full=...) picks one."""
    return lambda short, full: short if os.environ.get("HCA_STRESS") == "short" else full


@pytest.fixture
def expires_on_time(fault):
    """Arms a fault, runs `meanwhile`, and watches the simulated driver until the fault ends."""

    def check(admin, seconds=1, meanwhile=lambda: None):
        asked = time.monotonic()
        ok(admin.arm(duration=f"{seconds}s"))
        armed = time.monotonic()
        meanwhile()
        wait_until(lambda: not fault["enable"], "the fault to end")
        assert asked + seconds <= time.monotonic() <= armed + seconds + LATE_SECONDS

    return check
