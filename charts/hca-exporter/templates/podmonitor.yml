{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: hca-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{- include "hca-exporter.labels" .Values.podMonitor.labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "hca-exporter.labels" dict | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      {{- with omit .Values.podMonitor.endpoint "relabelings" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      # Series belong to the node, so that a rollout starts no new ones. The rules expect this job.
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: instance
        - targetLabel: job
          replacement: hca-exporter
        - action: labeldrop
          regex: namespace|pod|container|endpoint
        {{- with .Values.podMonitor.endpoint.relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
