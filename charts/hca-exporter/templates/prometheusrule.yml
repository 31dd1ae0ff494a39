{{- $values := .Values.prometheusRule }}
{{- if $values.enabled }}
{{- $groups := (.Files.Get "files/prometheus/hca-exporter.rules.yml" | fromYaml).groups }}
{{- $unused := deepCopy $values.thresholds }}
{{- range $groups }}
{{- range $rule := .rules }}
{{- if and (eq (get $rule "record") "rdma:threshold") (hasKey $values.thresholds (dig "labels" "name" "" $rule)) }}
{{- $_ := set $rule "expr" (get $values.thresholds $rule.labels.name | toString) }}
{{- $_ = unset $unused $rule.labels.name }}
{{- else if and (eq (get $rule "record") "rdma:runbook") $values.runbookUrl }}
{{- $_ := set $rule.labels "url" $values.runbookUrl }}
{{- end }}
{{- end }}
{{- end }}
{{- with keys $unused }}
{{- fail (printf "prometheusRule.thresholds: there is no threshold %s. Those of findings are the exporter's check.* settings" (join ", " .)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: hca-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{- include "hca-exporter.labels" $values.labels | nindent 4 }}
spec:
  groups: {{- concat $groups $values.extraGroups | toYaml | nindent 4 }}
{{- end }}
