import pytest

from rules.cases import Case


@pytest.fixture
def case(tmp_path):
    """Give it series and expectations, and call check()."""
    return Case(tmp_path)
