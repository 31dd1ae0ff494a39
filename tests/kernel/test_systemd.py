"""The Debian package, installed under systemd on a real kernel. One boot serves every test."""

import json
import shlex

import pytest
import yaml

from harness import PROJECT, Scrape, require_tool, wait_until
from kernel.guest import REPLY_SECONDS, Guest
from kernel.service import DROP_INS, SETTINGS, Service
from kernel.standins import loaded
from package.building import build_package
from simulator import modules
from simulator.debugfs import Hfi1Debug, Hfi1Fault

SLOW = "scrape: {timeout: 2m}\n"
AS_A_USER = "setpriv --reuid=1234 --regid=1234 --clear-groups env -i /usr/bin/hca-exporter"
TOKEN = "a-token-for-the-guest-only"
HFI1 = "/sys/kernel/debug/hfi1"
FAULT = f"{HFI1}/hfi1_0/fault"

pytestmark = pytest.mark.xdist_group("systemd")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    for tool in ("qemu-system-x86_64", "systemctl", "curl", "openssl"):
        require_tool(tool)
    package = build_package(tmp_path_factory.mktemp("package"))
    with Guest("6.1", systemd=True) as guest:
        service = Service(guest)
        service.install(package)
        assert (service.show("ActiveState"), service.show("UnitFileState")) == ("active", "enabled")
        # With no adapter, the driver still makes its host-wide debug files.
        guest.run("modprobe hfi1")
        yield service


@pytest.fixture
def service(installed):
    installed.run(f"rm -rf {DROP_INS} /etc/hca-exporter/*")
    installed.write(SETTINGS, SLOW)
    return installed


@pytest.fixture
def admin(service):
    service.write("/etc/hca-exporter/admin-token", TOKEN, 0o600)
    service.run(f"install -D -m 644 /usr/share/hca-exporter/admin.conf {DROP_INS}/admin.conf")
    yield service
    service.run(f"! mountpoint -q {HFI1} || umount {HFI1}")


def test_it_serves_soft_roce_and_real_debug_files_without_being_root(service):
    service.write(SETTINGS, SLOW + "collector: {workloads: {enabled: true}}")
    service.restart()
    with service.guest.running("exec stdbuf -oL ibv_rc_pingpong -d rxe0 -g 1", "local address"):
        scrape = service.scrape()
    assert scrape.value("rdma_port_up", device="rxe0") == 1
    assert scrape.value("rdma_hfi1_driver_kern_intr_total") == 0
    assert scrape.value("rdma_device_resource_limit", type="qp") > 0
    assert scrape.value("rdma_workload_resources", workload="vm-run.service", type="mr") == 1
    assert all(sample.value == 1 for sample in scrape.select("hca_exporter_collector_success"))
    assert not scrape.has("hca_exporter_collector_unavailable")

    text = service.run(f"cat /proc/{service.show('MainPID')}/status")
    status = dict(line.split(":\t", 1) for line in text.splitlines())
    assert "0" not in status["Uid"].split()
    assert int(status["CapEff"], 16) == int(status["CapBnd"], 16) == 1 << 2  # DAC_READ_SEARCH
    service.run("systemd-analyze security --threshold=20 hca-exporter")


def test_any_user_reads_the_history_with_no_flags_but_cannot_change_it(admin):
    admin.write(f"{DROP_INS}/admin-as-in-0.2.0.conf", "[Service]\nStateDirectoryMode=0700\n")
    admin.restart()
    for state in ("up", "down", "up"):
        admin.run(f"ip link set dummy0 {state}")
        wait_until(lambda: admin.scrape().value("rdma_port_up", device="rxe0") == (state == "up"))
    admin.restart()
    events = json.loads(admin.run(f"{AS_A_USER} events --format=json"))["events"]
    assert {"port_down", "port_up"} <= {each["event"] for each in events}
    assert admin.guest.attempt(f"{AS_A_USER} repaired rxe0")[0] != 0
    admin.run("hca-exporter repaired rxe0")
    wait_until(lambda: "repaired" in admin.run(f"{AS_A_USER} events"))


def test_the_journal_of_a_dynamic_user_moves_into_the_open(service):
    service.run(
        """
        systemctl stop hca-exporter
        cd /var/lib
        install -d -m 700 private
        mv hca-exporter private
        ln -s private/hca-exporter .
        touch hca-exporter/kept
        systemctl start hca-exporter-setup
        test ! -L hca-exporter
        rm hca-exporter/kept
        """
    )


def test_it_needs_no_settings_file_and_no_capability(service):
    service.run("rm -r /etc/hca-exporter")
    service.restart("AmbientCapabilities=\nCapabilityBoundingSet=")
    wait_until(lambda: service.scrape().has("rdma_port_up", device="rxe0"), timeout=REPLY_SECONDS)
    assert not service.scrape().has("rdma_hfi1_driver_kern_intr_total")


def test_it_answers_on_ipv6_and_starts_where_that_is_refused(service):
    service.restart()
    assert service.curl("http://[::1]:9791/-/healthy") == "Healthy.\n"
    service.restart("RestrictAddressFamilies=~AF_INET6")
    assert service.guest.attempt("curl --noproxy '*' http://[::1]:9791/-/healthy")[0] == 7
    assert service.scrape().has("rdma_port_up", device="rxe0")


def test_a_drop_in_that_was_copied_from_0_1_0_still_finds_its_files(admin):
    admin.run(
        f"sed -i 's/${{CREDENTIALS_DIRECTORY}}/%d/; /^BindReadOnlyPaths/d' {DROP_INS}/admin.conf"
    )
    admin.restart()
    assert "rxe0" in admin.curl(f"--oauth2-bearer {TOKEN} http://127.0.0.1:9792/admin/reset")


def test_verbs_devices_can_be_opened_when_their_module_comes_after_the_service(service):
    service.run("rdma link delete rxe0; modprobe -r rdma_ucm rdma_rxe; test ! -e /dev/infiniband")
    service.restart()
    service.run("modprobe rdma_rxe; rdma link add rxe0 type rxe netdev dummy0")
    assert service.scrape().value("rdma_device_resource_limit", device="rxe0", type="qp") > 0


def test_each_collectors_drop_in_adds_what_it_needs_and_no_more(service):
    def with_drop_in(name, capability):
        service.run(f"rm -rf {DROP_INS}")
        service.run(f"install -D -m 644 /usr/share/hca-exporter/{name} {DROP_INS}/{name}")
        service.restart()
        status = service.run(f"cat /proc/{service.show('MainPID')}/status")
        assert f"CapEff:\t{1 << 2 | 1 << capability:016x}" in status
        scrape = service.scrape()
        names = ("transceivers", "kernel_log")
        return [scrape.value("hca_exporter_collector_success", collector=name) for name in names]

    def can_open_umad():
        return "/opened" in service.probe("echo /; : <>/dev/infiniband/umad0 && echo /opened")

    on = "collector: {transceivers: {enabled: true}, kernel_log: {enabled: true}}"
    service.write(SETTINGS, SLOW + on + "\ndevice: {include: rxe1}")
    with loaded(service.guest, "cabled"):
        service.guest.write("/sys/bus/platform/devices/0000:5e:00.0/module", modules.sfp().hex())
        service.run("modprobe ib_umad; ip link set cable0 up")
        service.run("rdma link add rxe1 type rxe netdev cable0")
        assert with_drop_in("transceivers.conf", 12) == [1, 0]
        assert "kernel-log.conf" in service.curl("http://127.0.0.1:9791/")
        assert with_drop_in("kernel-log.conf", 34) == [0, 1]
        assert not can_open_umad()
        with_drop_in("neighbors.conf", 1)
        assert can_open_umad()
        service.run("rdma link delete rxe1")


def test_bad_settings_are_named_and_not_retried(service):
    service.write(SETTINGS, "scrape:\n  timeout: soon\n")
    with pytest.raises(AssertionError):
        service.restart()
    service.wait_for("ActiveState", "failed")
    assert service.show("ExecMainStatus") == "2"
    wait_until(lambda: "hca-exporter.yml:2" in service.run("journalctl -o cat -n 30"))


def test_the_capability_reaches_no_secret_but_its_own(service):
    places = "etc root home/ann var/lib run tmp var/tmp dev/shm opt usr/local/etc scratch".split()
    decoys = [f"/{place}/decoy" for place in [*places, "etc/hca-exporter"]]
    service.run(f"for f in {' '.join(decoys)}; do install -D -m 600 /dev/null $f; done")
    paths = " ".join([*decoys, "/proc/1/root/etc/decoy", "/sys/kernel/debug/tracing/trace"])
    readable = service.probe(f"for f in {paths}; do true <$f && echo $f; done 2>/dev/null")
    assert readable == ["/etc/hca-exporter/decoy"]
    allowed_calls = service.show("SystemCallFilter").split()
    assert "openat" in allowed_calls and "open_by_handle_at" not in allowed_calls


def test_it_serves_https_with_a_key_that_only_root_can_read(service):
    service.run(
        """
        cd /etc/hca-exporter
        umask 077
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem \\
          -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1
        echo 'tls_server_config: {cert_file: cert.pem, key_file: key.pem}' >web.yml
        """
    )
    service.write(SETTINGS, SLOW + "web: {config: {file: /etc/hca-exporter/web.yml}}")
    service.restart()
    page = service.curl("--cacert /etc/hca-exporter/cert.pem https://127.0.0.1:9791/metrics")
    assert Scrape(page).value("rdma_port_up", device="rxe0") == 1


def test_the_watchdog_is_fed_and_replaces_a_frozen_daemon(service):
    service.restart("WatchdogSec=12s\nRestartSec=0")
    first, started = service.show("MainPID"), int(service.show("ActiveEnterTimestampMonotonic"))
    wait_until(lambda: int(service.show("WatchdogTimestampMonotonic")) > started + 12_000_000)
    assert service.show("MainPID") == first

    service.run(f"kill -STOP {first}")
    wait_until(lambda: service.show("MainPID") not in (first, "0"), timeout=REPLY_SECONDS)
    service.wait_for("ActiveState", "active")
    wait_until(lambda: "result 'watchdog'" in service.run("journalctl -o cat -u hca-exporter"))


def test_the_drop_in_can_write_to_what_the_controls_need_and_nothing_else(admin):
    # The line for mlx4 is tried on a network device. driver_stats has no write bit, like the file
    # through which an older mlx5 is reset.
    admin.run(f"sed -i 's/^#Read/Read/; s,pci0000.*,virtual/net/dummy0,' {DROP_INS}/admin.conf")
    wanted = ["/debugfs/hfi1/driver_stats", "/var/lib/hca-exporter", "/sys/class/net/dummy0/mtu"]
    others = (
        f"/ /dev /usr/lib {SETTINGS} {HFI1}/driver_stats /sys/class/infiniband/rxe0/node_desc "
        "/sys/fs/cgroup /proc/sys/kernel/hostname /proc/sysrq-trigger /debugfs/tracing/trace"
    )
    script = f"for f in {' '.join(wanted)} {others}; do test -w $f && echo $f; done"
    assert admin.probe(script) == wanted


def test_after_a_driver_reload_a_fault_is_armed_and_kill_9_disarms_it(admin, host):
    admin.restart("RestartSec=1h")  # a new daemon would disarm it too
    daemon = admin.show("MainPID")
    admin.scrape()
    admin.run("rmmod hfi1; modprobe hfi1")
    admin.run(f"true >>/proc/{daemon}/root/debugfs/hfi1/driver_stats")
    assert admin.scrape().has("rdma_hfi1_driver_kern_intr_total")

    # Debian's kernels have no fault injection, so plain files stand in for that directory.
    Hfi1Fault(Hfi1Debug(host.add("hfi1")))
    admin.run(
        f"""
        mount -t tmpfs -o mode=755 tmpfs {HFI1}
        mkdir -p {FAULT}
        install -m 600 {host.sysfs}/kernel/debug/hfi1/hfi1_0/fault/* {FAULT}
        """
    )
    fault = {"device": "hfi1_0", "opcodes": ["RC_SEND_ONLY"], "probability": 10, "duration": "10m"}
    admin.curl(
        f"--oauth2-bearer {TOKEN} --data '{json.dumps(fault)}' http://127.0.0.1:9792/admin/fault"
    )
    knobs = f"cat {FAULT}/enable {FAULT}/probability"
    assert admin.run(knobs).split() == ["Y", "10"]

    admin.run(f"kill -9 {daemon}")
    admin.wait_for("SubState", "auto-restart")
    assert admin.run(knobs).split() == ["N", "0"]
    assert admin.run("ls /var/lib/hca-exporter/").split() == ["history", "journal.lock"]


def test_the_daemon_sets_arguments_work_with_a_containers_privileges(service):
    """As near to the pod as systemd can get: uid 0, no capability, no /dev/infiniband."""
    manifest = yaml.safe_load((PROJECT / "config/kubernetes/daemonset.yml").read_text())
    pod = manifest["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    (volume,) = (each for each in pod["volumes"] if each["name"] == "debugfs")
    (mount,) = (each for each in container["volumeMounts"] if each["name"] == "debugfs")
    sandbox = [
        f"User={container['securityContext']['runAsUser']}",
        "CapabilityBoundingSet=",
        "PrivateDevices=yes",
        "ProtectSystem=strict",
        "ProtectKernelTunables=yes",
        "InaccessiblePaths=/sys/kernel/debug",
        f"BindReadOnlyPaths={volume['hostPath']['path']}:{mount['mountPath']}",
    ]
    command = ["systemd-run", "--wait", "--pipe", *(f"--property={line}" for line in sandbox)]
    command += ["hca-exporter", "scrape", "--scrape.timeout=2m", *container["args"]]
    scrape = Scrape(service.run(shlex.join(command)))
    assert scrape.has("rdma_hfi1_driver_kern_intr_total")
    assert scrape.has("rdma_device_resources") and not scrape.has("rdma_device_resource_limit")
    assert all(sample.value == 1 for sample in scrape.select("hca_exporter_collector_success"))


def test_an_upgrade_keeps_the_settings_and_a_purge_leaves_nothing(admin, tmp_path):
    """Last, because it removes the package."""
    settings = SLOW + "web: {listen_address: '127.0.0.1:9800'}\n"
    admin.write(SETTINGS, settings)
    admin.restart()
    before = admin.show("MainPID")
    admin.install(build_package(tmp_path, "--version", "999"))
    assert admin.run(f"cat {SETTINGS}") == settings
    assert admin.show("MainPID") != before
    assert admin.scrape(9800).has("rdma_port_up", device="rxe0")

    admin.run("rm /etc/hca-exporter/admin-token; dpkg --purge hca-exporter")
    assert admin.show("ActiveState") == "inactive"
    assert admin.run("find /etc /run /var/lib{,/private} -maxdepth 1 -name hca-exporter") == ""
