"""These tests look at what scripts/release has left in dist/."""

import pytest

from harness import PROJECT, run


@pytest.fixture(scope="session")
def released():
    """released(pattern) is the one file that matches."""

    def find(pattern):
        (path,) = (PROJECT / "dist").glob(pattern)
        return path

    return find


@pytest.fixture(scope="module", params=["amd64", "arm64"])
def arch(request):
    return request.param


@pytest.fixture(scope="module")
def unpacked(released, arch, tmp_path_factory):
    directory = tmp_path_factory.mktemp(arch)
    archive = released(f"hca-exporter-*.linux-{arch}.tar.gz")
    run("tar", "-xf", archive, "--strip-components=1", cwd=directory, check=True)
    return directory
