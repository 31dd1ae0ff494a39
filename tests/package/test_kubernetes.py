"""The manifests, before a real API server and a real Prometheus. No pod is ever run."""

import json
import os
import re
import secrets
import shutil
from pathlib import Path

import pytest
import yaml

from harness import PROJECT, free_port, require_tool, run, run_exporter, wait_until
from harness.server import Server

MANIFESTS = PROJECT / "config/kubernetes"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hca-exporter"


def manifest(name):
    return yaml.safe_load((MANIFESTS / name).read_text())


@pytest.fixture(scope="module")
def programs():
    """Debian has no API server, so it comes from conda-forge, once."""
    prefix = CACHE / "kubernetes"
    if not (prefix / "bin").exists():
        packages = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
        create = [require_tool("micromamba"), "create", "-y", "-p", prefix, "-c", "conda-forge"]
        result = run(*create, *packages, timeout=900)
        assert result.returncode == 0, result.stderr
    return prefix / "bin"


@pytest.fixture
def kubectl(programs, tmp_path):
    """Talks to a control plane on loopback that has no nodes."""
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
