"""The chart and the manifests, before a real API server and a real Prometheus."""

import json
import re
import secrets
import shutil

import pytest
import yaml

from harness import PROJECT, free_port, require_tool, run, run_exporter, wait_until
from harness.server import Server
from package.chart import CHART, conda_tools, pod_of, render

MANIFESTS = PROJECT / "config/kubernetes"
STATE = "/var/lib/hca-exporter"
EVERYTHING = {
    "workloads": True,
    "transceivers": True,
    "webConfigSecret": "web",
    "priorityClassName": "system-node-critical",
    "podAnnotations": {"example.org/owner": "fabric"},
    "args": ["--device.exclude=^mlx5_[4-9]$"],
    "podMonitor": {"enabled": True, "labels": {"release": "x"}, "endpoint": {"scheme": "https"}},
    "prometheusRule": {"enabled": True},
    "dashboards": {"enabled": True},
}


def manifest(name):
    return yaml.safe_load((MANIFESTS / name).read_text())


@pytest.fixture
def kubectl(tmp_path):
    """Talks to a control plane on loopback that has no nodes."""
    programs = conda_tools("kubernetes")
    store_port, api_port, token = free_port(), free_port(), secrets.token_hex()
    store, peer = f"http://127.0.0.1:{store_port}", f"http://127.0.0.1:{free_port()}"
    (tmp_path / "tokens").write_text(f"{token},test,test,system:masters\n")
    (tmp_path / "kubeconfig").touch()
    run(require_tool("openssl"), "genrsa", "-out", "key", cwd=tmp_path, check=True)
    etcd = f"""--unsafe-no-fsync --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
        --initial-cluster=default={peer}"""
    api = f"""--etcd-servers={store} --bind-address=127.0.0.1 --secure-port={api_port}
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certificates
        --token-auth-file=tokens --service-account-issuer=test --service-account-key-file=key
        --service-account-signing-key-file=key --service-cluster-ip-range=192.0.2.0/24"""
    client = f"""--server=https://127.0.0.1:{api_port} --token={token} --kubeconfig=kubeconfig
        --certificate-authority=certificates/apiserver.crt --cache-dir=cache"""

    def start(name, flags, port):
        command = [programs / name, *flags.split()]
        return Server(command, port, tmp_path / f"{name}.log", cwd=tmp_path)

    def call(*arguments, **options):
        return run(programs / "kubectl", *client.split(), *arguments, cwd=tmp_path, **options)

    with start("etcd", etcd, store_port), start("kube-apiserver", api, api_port) as server:
        wait_until(lambda: call("get", "--raw=/readyz").returncode == 0, "the API", timeout=180)
        call.helm_flags = f"""--kube-apiserver=https://127.0.0.1:{api_port} --kube-token={token}
            --kube-ca-file={tmp_path}/certificates/apiserver.crt
            --kubeconfig={tmp_path}/kubeconfig""".split()
        yield call
        server.process.kill()


def test_an_api_server_accepts_the_daemon_set_with_and_without_workloads(kubectl, tmp_path):
    def apply(directory):
        built = kubectl("kustomize", directory, check=True).stdout
        # The PodMonitor's definition comes with the Prometheus Operator.
        objects = [item for item in yaml.safe_load_all(built) if item["kind"] != "PodMonitor"]
        strictly = ["--validate=strict", "--warnings-as-errors"]
        result = kubectl("apply", *strictly, "-f-", input=yaml.dump_all(objects))
        assert result.returncode == 0, result.stderr
        stored = kubectl("get", "-ojson", "-nhca-exporter", "daemonset/hca-exporter").stdout
        pod = json.loads(stored)["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        assert run_exporter("check-config", *container["args"]).returncode == 0
        assert container["image"].endswith(":" + run_exporter("--version").stdout.split()[1])
        return {key for key in pod if key.startswith("host")}, container["args"]

    namespaces, arguments = apply(MANIFESTS)
    assert namespaces == {"hostNetwork"}

    copy = shutil.copytree(MANIFESTS, tmp_path / "manifests")
    text = (copy / "kustomization.yml").read_text()
    (copy / "kustomization.yml").write_text(re.sub(r"# (patches:|  - path)", r"\1", text))
    assert apply(copy) == ({"hostNetwork", "hostPID"}, [*arguments, "--collector.workloads"])


def operator_kind(kind):
    """Stands in for the Prometheus Operator's definition, without its schema."""
    plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def test_helm_installs_and_upgrades_the_packaged_chart(kubectl, tmp_path):
    helm = conda_tools("helm") / "helm"
    run(helm, "lint", "--strict", CHART, check=True)
    run(helm, "package", CHART, cwd=tmp_path, check=True)
    (chart,) = tmp_path.glob(f"hca-exporter-{run_exporter('--version').stdout.split()[1]}.tgz")
    assert chart.stat().st_size < 200_000
    kinds = yaml.dump_all(map(operator_kind, ["PodMonitor", "PrometheusRule"]))
    kubectl("apply", "-f-", input=kinds, check=True)
    kubectl("wait", "--for=condition=Established", "crd", "--all", check=True)

    for values in ({}, {"debugfs": False, "keepHistory": False}, EVERYTHING):
        objects = render(chart, **values)
        strictly = ["--validate=strict", "--warnings-as-errors", "--dry-run=server"]
        result = kubectl(
            "apply",
            "--server-side",
            "--force-conflicts",
            *strictly,
            "-f-",
            input=yaml.dump_all(objects.values()),
        )
        assert result.returncode == 0, result.stderr
        upgrade = [helm, "upgrade", "--install", "--reset-values", "rdma", chart, "-f-"]
        result = run(*upgrade, *kubectl.helm_flags, input=json.dumps(values))
        assert result.returncode == 0, result.stderr

    stored = json.loads(kubectl("get", "configmaps", "-lgrafana_dashboard=1", "-ojson").stdout)
    assert {name: text for item in stored["items"] for name, text in item["data"].items()} == {
        path.name: path.read_text() for path in PROJECT.glob("dashboards/rdma-*.json")
    }
    assert len(kubectl("get", "podmonitors,prometheusrules", "-oname").stdout.split()) == 2


def test_the_manifests_are_those_of_the_chart(tmp_path):
    conda_tools("helm")
    run(PROJECT / "scripts/generate-kubernetes", tmp_path, check=True)
    generated = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert "daemonset.yml" in generated
    assert generated == {name: (MANIFESTS / name).read_text() for name in generated}


def test_the_charts_rules_are_the_shipped_ones_with_the_sites_values():
    def rules(**values):
        objects = render(prometheusRule={"enabled": True, **values})
        return objects["PrometheusRule/hca-exporter"]["spec"]

    def changed(**values):
        before, after = (
            sum((g["rules"] for g in r["groups"]), []) for r in (shipped, rules(**values))
        )
        return [rule for rule in after if rule not in before]

    shipped = yaml.safe_load((PROJECT / "config/prometheus/hca-exporter.rules.yml").read_text())
    assert rules() == shipped
    (threshold,) = changed(thresholds={"fewest_fellows": 5})
    assert (threshold["labels"]["name"], threshold["expr"]) == ("fewest_fellows", "5")
    if "rdma:runbook" in str(shipped):
        (runbook,) = changed(runbookUrl="https://wiki.example/rdma")
        assert runbook["labels"]["url"] == "https://wiki.example/rdma"
    with pytest.raises(AssertionError, match="there is no threshold flaps"):
        rules(thresholds={"flaps": 5})


@pytest.mark.parametrize(
    "value, collector, capabilities, needs_device",
    [
        ("transceivers", "transceivers", ["NET_ADMIN"], False),
        ("neighbors", "neighbors", [], True),
        ("phy", "phy", [], True),
        ("kernelLog", "kernel_log", ["SYSLOG"], True),
    ],
)
def test_a_collectors_value_grants_what_it_needs(value, collector, capabilities, needs_device):
    def container(**more):
        return pod_of(render(debugfs=False, **{value: True}, **more))["containers"][0]

    assert container()["securityContext"].get("privileged", False) == needs_device
    plugged = container(devicePlugin=True)
    assert plugged["args"][1:] == [f"--collector.{collector}"]
    granted = plugged["securityContext"]
    assert "privileged" not in granted and granted["runAsUser"] == 0
    assert granted["capabilities"].get("add", []) == capabilities


@pytest.mark.parametrize("keep", [True, False])
def test_the_history_has_a_folder_that_the_pod_can_write(keep):
    pod = pod_of(render(debugfs=False, keepHistory=keep))
    (container,), (volume,) = pod["containers"], pod["volumes"]
    (mount,) = container["volumeMounts"]
    assert mount == {"name": volume["name"], "mountPath": STATE, "readOnly": False}
    if keep:
        assert volume["hostPath"] == {"path": STATE, "type": "DirectoryOrCreate"}
        assert container["securityContext"]["runAsUser"] == 0
    else:
        assert "emptyDir" in volume and container["securityContext"]["runAsNonRoot"]


def test_the_probes_need_no_password_and_no_certificate():
    (container,) = pod_of(render(**EVERYTHING))["containers"]
    (port,) = container["ports"]
    for probe in ("readinessProbe", "livenessProbe"):
        assert container[probe]["tcpSocket"] == {"port": port["name"]}


def test_the_pod_monitor_selects_the_daemon_sets_port():
    monitor, pod = manifest("podmonitor.yml")["spec"], manifest("daemonset.yml")["spec"]["template"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    (container,) = pod["spec"]["containers"]
    (port,) = container["ports"]
    assert monitor["podMetricsEndpoints"][0]["port"] == port["name"]
    assert f"--web.listen-address=:{port['containerPort']}" in container["args"]


def test_series_are_labelled_by_node_and_by_nothing_of_the_pod(
    host, start_exporter, start_prometheus
):
    host.add("mlx5")
    (endpoint,) = manifest("podmonitor.yml")["spec"]["podMetricsEndpoints"]
    spelling = {"sourceLabels": "source_labels", "targetLabel": "target_label"}
    rules = [{spelling.get(k, k): v for k, v in rule.items()} for rule in endpoint["relabelings"]]
    # What discovery and the Operator's own rules have put on a target by then.
    labels = {
        "__meta_kubernetes_pod_node_name": "node-7",
        "job": "hca-exporter/hca-exporter",
        "namespace": "hca-exporter",
        "pod": "hca-exporter-x7k2p",
        "container": "hca-exporter",
        "endpoint": "metrics",
    }
    targets = {start_exporter(host).address: labels}
    (sample,) = start_prometheus(targets, job={"relabel_configs": rules}).wait_for("rdma_devices")
    assert sample.labels == {"job": "hca-exporter", "instance": "node-7"}
