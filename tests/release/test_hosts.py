"""The image under crun, and the service under other versions of systemd. They share one boot, and
run in this order, since each systemd replaces the one before."""

import json
from pathlib import Path

import pytest

from harness import Scrape, run, wait_until
from kernel.guest import REPLY_SECONDS, Guest
from kernel.service import DROP_INS, SETTINGS, Service
from package.chart import pod_of, render
from package.systemds import NEWER_THAN_239, systemd_247, systemd_257

TOKEN = "a-token-for-the-guest-only"
RPM = "rpm --dbpath /run/rpm --nodeps"


@pytest.fixture(scope="module")
def bundle(released, tmp_path_factory):
    """The image, with what a runtime would make of the chart's DaemonSet."""
    directory = tmp_path_factory.mktemp("image")
    unpack = 'mkdir oci; tar -xf "$0" -C oci; umoci unpack --rootless --image "oci:$1" bundle'
    pod = pod_of(render(released("hca-exporter-*.tgz")))
    (container,) = pod["containers"]
    image = released("*.linux-amd64.oci.tar")
    run("bash", "-ec", unpack, image, container["image"], cwd=directory, check=True)

    rules = container["securityContext"]
    assert pod["hostNetwork"] and rules["capabilities"] == {"drop": ["ALL"]}
    volumes = {volume["name"]: volume["hostPath"]["path"] for volume in pod["volumes"]}
    mounts = [("proc", "proc", "/proc", []), ("tmpfs", "tmpfs", "/dev", [])]
    mounts += [("sysfs", "sysfs", "/sys", ["ro"])]
    for mount in container["volumeMounts"]:
        access = "ro" if mount["readOnly"] else "rw"
        mounts += [("bind", volumes[mount["name"]], mount["mountPath"], ["rbind", access])]
    seccomp = json.loads(Path("/usr/share/containers/seccomp.json").read_text())
    seccomp["syscalls"] = [
        call
        for call in seccomp["syscalls"]
        if "caps" not in call["includes"] and "amd64" in call["includes"].get("arches", ["amd64"])
    ]

    path = directory / "bundle/config.json"
    config = json.loads(path.read_text())
    config["root"]["readonly"] = rules["readOnlyRootFilesystem"]
    config["mounts"] = [dict(zip(("type", "source", "destination", "options"), m)) for m in mounts]
    config["linux"] = {
        "namespaces": [{"type": kind} for kind in ("mount", "pid", "ipc", "uts")],
        "seccomp": seccomp,
    }
    config["process"] |= {
        "terminal": False,
        "args": [*config["process"]["args"], *container["args"], "--scrape.timeout=2m"],
        "user": {"uid": rules["runAsUser"], "gid": 0},
        "capabilities": {kind: [] for kind in config["process"]["capabilities"]},
        "noNewPrivileges": not rules["allowPrivilegeEscalation"],
    }
    path.write_text(json.dumps(config))
    return path.parent


@pytest.fixture(scope="module")
def service(bundle):
    # The guest sees only the files that were there when it started.
    systemd_247(), systemd_257()
    with Guest("6.1", systemd=True) as guest:
        guest.run("modprobe hfi1")
        yield Service(guest)


def assert_it_serves(scrape):
    assert scrape.value("rdma_port_up", device="rxe0") == 1
    assert scrape.has("rdma_hfi1_driver_kern_intr_total") and scrape.has("rdma_device_resources")
    assert all(sample.value == 1 for sample in scrape.select("hca_exporter_collector_success"))


def test_the_image_reports_rxe0_with_the_daemon_sets_privileges(service, bundle):
    service.run("mkdir -p /var/lib/hca-exporter")
    with service.guest.running(f"exec crun run --bundle {bundle} pod", until="listening"):
        for address in ("127.0.0.1", "[::1]"):
            assert_it_serves(Scrape(service.curl(f"http://{address}:9791/metrics")))
        status = service.run("cat /proc/$(cat /sys/fs/cgroup/{,*/}pod/cgroup.procs 2>&-)/status")
        assert "CapBnd:\t0000000000000000" in status and "Seccomp:\t2" in status


def test_the_rpms_scriptlets_restart_and_stop_the_service(service, released):
    package = released("*.x86_64.rpm")
    service.run(f"{RPM} --install {package}; systemctl start hca-exporter")
    first = service.show("MainPID")
    service.run(f"{RPM} --reinstall {package}")
    assert service.show("MainPID") not in (first, "0")
    service.run(f"{RPM} --erase hca-exporter")
    assert service.show("ActiveState") == "inactive"


def assert_it_works_with_and_without_the_admin_api(service):
    service.run(f"rm -rf {DROP_INS}")
    service.write(SETTINGS, "scrape: {timeout: 2m}\nweb: {listen_address: ':9800'}\n", 0o600)
    service.restart()
    scrape = Scrape(service.curl("http://[::1]:9800/metrics"))
    assert_it_serves(scrape)
    assert scrape.value("rdma_device_resource_limit", type="qp") > 0
    service.run(f"test ! -e /proc/{service.show('MainPID')}/root/etc/shadow")

    service.write("/etc/hca-exporter/admin-token", TOKEN, 0o600)
    service.run(f"install -m 644 /usr/local/share/hca-exporter/admin.conf {DROP_INS}")
    service.restart()
    assert "rxe0" in service.curl(f"--oauth2-bearer {TOKEN} http://127.0.0.1:9792/admin/reset")
    service.run("systemctl stop hca-exporter")
    assert service.show("Result") == "success"


def become(service, version):
    service.run("systemctl daemon-reexec")
    running = "systemctl show --property=Version --value"
    wait_until(
        lambda: service.guest.attempt(running)[1].startswith(version), version, REPLY_SECONDS
    )


@pytest.fixture
def from_the_archive(service, released):
    archive = released("*.linux-amd64.tar.gz")
    service.run(f"tar -xf {archive} -C /usr/local --strip-components=1 --keep-directory-symlink")
    return service


def test_systemd_247(from_the_archive):
    service, root = from_the_archive, systemd_247()
    service.run(f"cp --remove-destination {root}/lib/systemd/{{systemd,*.so}} /lib/systemd")
    service.run(f"cp -an {root}/usr/lib/x86_64-linux-gnu/libip4tc* /usr/lib/x86_64-linux-gnu")
    become(service, "247")
    assert_it_works_with_and_without_the_admin_api(service)


def test_systemd_247_without_the_settings_that_239_lacks(from_the_archive):
    newer = "|".join(NEWER_THAN_239)
    units = "/usr/local/{lib/systemd/system/hca-exporter.service,share/hca-exporter/admin.conf}"
    from_the_archive.run(f"sed -Ei '/^({newer})=/d' {units}")
    assert_it_works_with_and_without_the_admin_api(from_the_archive)


def test_systemd_257(from_the_archive):
    service, root = from_the_archive, systemd_257()
    service.run(
        f"""
        cd {root}
        cp -a --remove-destination --parents usr/lib/x86_64-linux-gnu/{{*.so*,systemd}} \\
          usr/lib/systemd/systemd{{,-executor}} /
        """
    )
    become(service, "257")
    assert_it_works_with_and_without_the_admin_api(service)
