"""The simulator keeps the kernel's rules, so that tests built on it mean something."""

import errno
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Scrape, free_port, wait_until
from simulator import MODELS, FuseHost


@pytest.fixture(params=["host", "fuse_host"])
def any_host(request):
    return request.getfixturevalue(request.param)


def read(host, path):
    return (host.sysfs / path).read_text().strip()


def errno_of(action, *arguments):
    with pytest.raises(OSError) as raised:
        action(*arguments)
    return raised.value.errno


def test_every_model_is_laid_out_like_sysfs(any_host):
    parent = any_host.add("mlx5-roce")
    for kind, model in MODELS.items():
        device = any_host.sysfs / "class/infiniband" / any_host.add(kind, parent=parent).name
        assert device.is_symlink()
        assert (device / "ports/1/state").read_text().strip() == "4: ACTIVE"
        if model.pci_driver:
            assert (device / "device").readlink().name == (device / "device").resolve().name
            assert (device / "device/driver").resolve(True).name.startswith(model.pci_driver)


def test_an_mlx5_port_has_21_standard_and_29_hardware_counters(host):
    port = host.sysfs / host.add("mlx5").path("ports/1")
    assert len(os.listdir(port / "counters")) == 21
    assert len(set(os.listdir(port / "hw_counters")) - {"lifespan"}) == 29


def test_held_descriptors_follow_traffic_and_survive_a_rename(any_host):
    adapter = any_host.add("mlx5")
    directory = os.open(any_host.sysfs / "class/infiniband/mlx5_0", os.O_RDONLY)
    file = os.open("ports/1/counters/port_xmit_data", os.O_RDONLY, dir_fd=directory)
    before = int(os.pread(file, 64, 0))
    adapter.rename("ibp16s0")
    any_host.advance(2)
    assert (int(os.pread(file, 64, 0)) - before) * 4 == 2 * adapter.port().transmitted.rate
    assert os.listdir(any_host.sysfs / "class/infiniband") == ["ibp16s0"]
    assert os.fstat(directory).st_ino == (any_host.sysfs / "class/infiniband/ibp16s0").stat().st_ino
    os.close(file)
    os.close(directory)


def test_a_moving_plain_file_is_never_empty_and_never_falls(host):
    adapter = host.add("mlx5")
    adapter.set("moving", host.rising(10**9))
    host.start_traffic()
    with open(host.sysfs / adapter.path("moving"), "rb") as file:
        values = [0]
        while len(values) < 6:
            value = int(os.pread(file.fileno(), 64, 0))
            assert value >= values[-1]
            values += [value] if value > values[-1] else []


def test_a_removed_device_gives_enodev_even_once_its_name_is_back(fuse_host):
    adapter = fuse_host.add("mlx5")
    with open(fuse_host.sysfs / adapter.path("ports/1/state"), "rb") as file:
        assert fuse_host.open_files() == [adapter.path("ports/1/state")]
        adapter.remove()
        fuse_host.add("mlx5")
        assert errno_of(os.pread, file.fileno(), 64, 0) == errno.ENODEV
    wait_until(lambda: not fuse_host.open_files())


def test_errors_and_scripts(fuse_host):
    rate = fuse_host.add("mlx5").path("ports/1/rate")
    with fuse_host.fail("class/infiniband/mlx5_0/ports/*/rate", errno.EINVAL):
        assert errno_of(read, fuse_host, rate) == errno.EINVAL
    fuse_host.script(rate, [1, OSError(errno.EIO, ""), 2])
    assert read(fuse_host, rate) == "1"
    assert errno_of(read, fuse_host, rate) == errno.EIO
    assert [read(fuse_host, rate), read(fuse_host, rate)] == ["2", "2"]
    assert len(fuse_host.opens(rate)) == 5


@pytest.mark.parametrize("key_first, commands", [(True, 3), (False, 87)])
def test_mlx5_caches_only_after_rx_write_requests(fuse_host, key_first, commands):
    folder = fuse_host.add("mlx5").path("ports/1/hw_counters")
    for _ in range(2):
        fuse_host.forget()
        for name in sorted(MODELS["mlx5"].port_hw, reverse=key_first):
            read(fuse_host, f"{folder}/{name}")
        assert fuse_host.firmware_commands() == commands


def test_a_hung_reader_can_be_killed_and_does_not_keep_the_mount(fuse_host, tmp_path):
    with FuseHost(tmp_path / "second") as host:
        state = host.add("mlx5").path("ports/1/state")
        hang = host.hang(state)
        killed, left = (subprocess.Popen(["cat", host.sysfs / state]) for _ in range(2))
        wait_until(lambda: hang.hits == 2)
        killed.kill()
        assert killed.wait(30) == -9
        assert left.poll() is None
    left.wait(30)
    assert not host.sysfs.exists()


def test_it_unmounts_while_many_reads_are_ending(fuse_host, tmp_path):
    for _ in range(15):
        with ThreadPoolExecutor(24) as pool, FuseHost(tmp_path / "busy") as host:
            state = host.add("qib").path("ports/1/state")
            hang = host.hang(state)
            for _ in range(24):
                pool.submit(read, host, state)
            wait_until(lambda: hang.hits == 24)
        assert not host.sysfs.exists()


@pytest.mark.parametrize(
    "text",
    [
        '# TYPE a gauge\na{x="1",y="2"} 1\na{y="2",x="1"} 2\n',
        '# TYPE a gauge\na{x=""} 1\na 2\n',
        "# TYPE a gauge\n# TYPE b gauge\na 1\n",
        '# TYPE a gauge\na{x="\\t"} 1\n',
        "# TYPE a gauge\na Nan\n",
        "# TYPE a gauge\na 1",
    ],
)
def test_the_scrape_parser_rejects(text):
    with pytest.raises(AssertionError):
        Scrape(text)


def test_the_scrape_parser_is_exact():
    scrape = Scrape('# TYPE a counter\na_total{x="\\"\\n\\\\n"} 18446744073709551615\n# EOF\n')
    assert scrape.value("a_total", x='"\n\\n') == 2**64 - 1


def test_a_free_port_is_handed_out_once_and_can_be_listened_on():
    ports = [free_port() for _ in range(500)]
    assert len(set(ports)) == len(ports)
    socket.create_server(("127.0.0.1", ports[-1])).close()
