# Turns on the workloads collector, which has to see the processes that own verbs objects.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hca-exporter
spec:
  template:
    spec:
      hostPID: true
      containers:
        - name: hca-exporter
          args:
            - --web.listen-address=:9791
            - --path.debugfs=/host/debugfs
            - --collector.workloads
