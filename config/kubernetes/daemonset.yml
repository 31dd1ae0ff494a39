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
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # GPU nodes are usually tainted, and so is a node that was drained for a bad link.
      tolerations:
        - operator: Exists
      containers:
        - name: hca-exporter
          image: hca-exporter
          args:
            - --web.listen-address=:9791
            - --path.debugfs=/host/debugfs
          ports:
            - name: metrics
              containerPort: 9791
          readinessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            timeoutSeconds: 5
            periodSeconds: 30
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            # Each sysfs file that is held open counts for a page; see scrape.max-open-files.
            limits: {memory: 256Mi}
          securityContext:
            # debugfs belongs to uid 0, which therefore needs no capability to read it.
            runAsUser: 0
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - name: debugfs
              mountPath: /host/debugfs
              readOnly: true
              # tracefs is mounted inside it.
              recursiveReadOnly: IfPossible
      volumes:
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
