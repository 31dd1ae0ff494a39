apiVersion: v1
kind: Namespace
metadata:
  name: hca-exporter
  labels:
    # The other levels forbid the host's network and host paths.
    pod-security.kubernetes.io/enforce: privileged
