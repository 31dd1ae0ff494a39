image:
  # There is no public image. Push the release's to your registry, and name it here.
  repository: hca-exporter
  # By default, the chart's appVersion.
  tag: ""
imagePullSecrets: []

# Open on every address of the node, since the pod has the node's network.
port: 9791
# Further flags, such as --device.exclude=^mlx5_[4-9]$
args: []

# Keeps the history on the node, in /var/lib/hca-exporter. The pod then runs as uid 0, with no
# capability. Otherwise each new pod starts with none.
keepHistory: true
# The drivers' debug files. The pod then runs as uid 0, with no capability.
debugfs: true
# Which pods use each adapter. The pod then sees the node's processes.
workloads: false
# The optics in Ethernet ports. The pod then runs as uid 0, with CAP_NET_ADMIN.
transceivers: false
# The switch port of each InfiniBand cable. The pod needs /dev/infiniband/umad*, and runs as uid 0.
neighbors: false
# Bit errors and optics from mlx5's firmware. The pod needs /dev/fwctl/*, and runs as uid 0.
phy: false
# The adapters' events in the kernel log. The pod needs /dev/kmsg, and runs as uid 0 with CAP_SYSLOG.
kernelLog: false
# Kubernetes gives a pod a device only through a device plugin, or if it is privileged. So those three
# make the pod privileged, unless you set this and ask for the plugin's resource under `resources`.
devicePlugin: false

# A Secret for TLS and passwords: web.yml in exporter-toolkit's format, and the files that it names.
webConfigSecret: ""

resources:
  requests: {cpu: 10m, memory: 64Mi}
  # Each sysfs file that is held open counts for a page; see scrape.max-open-files.
  limits: {memory: 256Mi}
nodeSelector:
  kubernetes.io/os: linux
# GPU nodes are usually tainted, and so is a node that was drained for a bad link.
tolerations:
  - operator: Exists
affinity: {}
priorityClassName: ""
podAnnotations: {}

# This and the rules need the Prometheus Operator. Their labels must match your Prometheus's selectors.
podMonitor:
  enabled: false
  labels: {}
  # With webConfigSecret, add scheme, tlsConfig and basicAuth here.
  endpoint:
    interval: 15s

prometheusRule:
  enabled: false
  labels: {}
  # Replaces thresholds of docs/alerts.md by name, such as {fewest_fellows: 5}.
  thresholds: {}
  # Where you serve the runbook, alerts.html.
  runbookUrl: ""
  # Further groups of rules.
  extraGroups: []

# A ConfigMap for each dashboard, labelled for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
