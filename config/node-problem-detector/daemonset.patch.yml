# Adds the check to node-problem-detector's own DaemonSet. In this folder:
#
#   kubectl -n kube-system create configmap hca-check --from-file=hca-check --from-file=monitor.json
#   kubectl -n kube-system patch daemonset node-problem-detector --patch-file=daemonset.patch.yml
#
# Each node needs the release's program, and the detector's image its libraries, libmnl and libcrypt.
spec:
  template:
    spec:
      # In any other network namespace, sysfs shows no counters or interfaces.
      hostNetwork: true
      containers:
        - name: node-problem-detector
          args: [--config.custom-plugin-monitor=/config/hca/monitor.json]
          volumeMounts:
            - {name: hca-check, mountPath: /config/hca, readOnly: true}
            - {name: hca-program, mountPath: /usr/local/bin/hca-exporter, readOnly: true}
            - {name: hca-settings, mountPath: /etc/hca-exporter, readOnly: true}
            - {name: hca-state, mountPath: /var/lib/hca-exporter, readOnly: true}
      volumes:
        - name: hca-check
          configMap: {name: hca-check, defaultMode: 0755}
        - name: hca-program
          hostPath: {path: /usr/bin/hca-exporter, type: File}
        # With the daemon's settings, history and leases, the two give the same verdict.
        - name: hca-settings
          hostPath: {path: /etc/hca-exporter, type: DirectoryOrCreate}
        - name: hca-state
          hostPath: {path: /var/lib/hca-exporter, type: DirectoryOrCreate}
