{{/* Names are fixed: a node has one port 9791, and so one exporter. */}}
{{- define "hca-exporter.labels" -}}
{{ toYaml (merge (dict "app.kubernetes.io/name" "hca-exporter") .) }}
{{- end }}
