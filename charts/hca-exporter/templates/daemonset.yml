{{- /* A volume cannot change its type in a server-side apply, so each type has its own name. */ -}}
{{- $state := ternary "state" "scratch" .Values.keepHistory -}}
{{- $privileged := and (or .Values.neighbors .Values.phy .Values.kernelLog) (not .Values.devicePlugin) -}}
{{- $capabilities := compact (list (ternary "NET_ADMIN" "" .Values.transceivers) (ternary "SYSLOG" "" .Values.kernelLog)) -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hca-exporter
  namespace: {{ .Release.Namespace }}
  labels: {{- include "hca-exporter.labels" dict | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "hca-exporter.labels" dict | nindent 6 }}
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels: {{- include "hca-exporter.labels" dict | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      # In any other network namespace, sysfs has no counters and the interfaces are out of sight.
      hostNetwork: true
      {{- if .Values.workloads }}
      hostPID: true
      {{- end }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "imagePullSecrets" }}
      {{- with get $.Values $key }}
      {{- toYaml (dict $key .) | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: hca-exporter
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          args:
            - --web.listen-address=:{{ .Values.port }}
            {{- if .Values.debugfs }}
            - --path.debugfs=/host/debugfs
            {{- end }}
            {{- if .Values.workloads }}
            - --collector.workloads
            {{- end }}
            {{- range $value, $collector := dict "transceivers" "transceivers" "neighbors" "neighbors" "phy" "phy" "kernelLog" "kernel_log" }}
            {{- if get $.Values $value }}
            - --collector.{{ $collector }}
            {{- end }}
            {{- end }}
            {{- if .Values.webConfigSecret }}
            - --web.config.file=/etc/hca-exporter/web/web.yml
            {{- end }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.port }}
          # The kubelet has no password or client certificate, so the probes only connect.
          readinessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 5
            periodSeconds: 30
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- if or $capabilities .Values.neighbors .Values.phy }}
            # Only uid 0 keeps a capability that a pod is given, and the devices belong to it.
            runAsUser: 0
            {{- else if .Values.debugfs }}
            # debugfs belongs to uid 0, which therefore needs no capability to read it.
            runAsUser: 0
            {{- else if .Values.keepHistory }}
            # The kubelet makes the history's folder for uid 0.
            runAsUser: 0
            {{- else }}
            runAsNonRoot: true
            {{- end }}
            {{- if $privileged }}
            privileged: true
            {{- else }}
            capabilities: {drop: [ALL]{{ with $capabilities }}, add: {{ toJson . }}{{ end }}}
            allowPrivilegeEscalation: false
            {{- end }}
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: {{ $state }}, mountPath: /var/lib/hca-exporter, readOnly: false}
            {{- if .Values.debugfs }}
            - name: debugfs
              mountPath: /host/debugfs
              readOnly: true
              {{- if semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version }}
              # tracefs is mounted inside it.
              recursiveReadOnly: IfPossible
              {{- end }}
            {{- end }}
            {{- if .Values.webConfigSecret }}
            - {name: web, mountPath: /etc/hca-exporter/web, readOnly: true}
            {{- end }}
      volumes:
        - name: {{ $state }}
          {{- if .Values.keepHistory }}
          hostPath: {path: /var/lib/hca-exporter, type: DirectoryOrCreate}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- if .Values.debugfs }}
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
        {{- end }}
        {{- with .Values.webConfigSecret }}
        - name: web
          secret: {secretName: {{ quote . }}}
        {{- end }}
