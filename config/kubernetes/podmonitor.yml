# Generated from charts/hca-exporter/ by scripts/generate-kubernetes.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: hca-exporter
  labels:
    app.kubernetes.io/name: hca-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: hca-exporter
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
      # Series belong to the node, so that a rollout starts no new ones. The rules expect this job.
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
        - targetLabel: job
          replacement: hca-exporter
        - action: labeldrop
          regex: namespace|pod|container|endpoint
