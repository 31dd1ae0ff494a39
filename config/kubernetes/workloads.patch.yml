# Generated from charts/hca-exporter/ by scripts/generate-kubernetes.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hca-exporter
  labels:
    app.kubernetes.io/name: hca-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: hca-exporter
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hca-exporter
    spec:
      # In any other network namespace, sysfs has no counters and the interfaces are out of sight.
      hostNetwork: true
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      containers:
        - name: hca-exporter
          image: hca-exporter:0.3.0
          args:
            - --web.listen-address=:9791
            - --path.debugfs=/host/debugfs
            - --collector.workloads
          ports:
            - name: metrics
              containerPort: 9791
          # The kubelet has no password or client certificate, so the probes only connect.
          readinessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: metrics}
            timeoutSeconds: 5
            periodSeconds: 30
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            # debugfs belongs to uid 0, which therefore needs no capability to read it.
            runAsUser: 0
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: state, mountPath: /var/lib/hca-exporter, readOnly: false}
            - name: debugfs
              mountPath: /host/debugfs
              readOnly: true
              # tracefs is mounted inside it.
              recursiveReadOnly: IfPossible
      volumes:
        - name: state
          hostPath: {path: /var/lib/hca-exporter, type: DirectoryOrCreate}
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
