{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/rdma-*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hca-exporter-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "hca-exporter.labels" $.Values.dashboards.labels | nindent 4 }}
  annotations: {{- toYaml $.Values.dashboards.annotations | nindent 4 }}
data:
  {{ base $path }}: {{ $.Files.Get $path | toJson }}
{{- end }}
{{- end }}
