rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: a link alert names the switch port, the cable and the GPUs that are known, and fires once either way
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x15}
      - {series: 'rdma_devices{instance="a"}', values: 3x15}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x6 0x8}
      - {series: 'rdma_port_peer_info{instance="a", device="mlx5_0", port="1", peer_name="leaf-7", peer_guid="0002:c903:0000:0007", peer_port="12"}', values: 1x15}
      - {series: 'rdma_transceiver_info{instance="a", device="mlx5_0", port="1", interface="eth2", serial_number="MT2231"}', values: 1x15}
      - {series: 'rdma_device_gpu_info{instance="a", device="mlx5_0", gpu_pci_address="0000:1b:00.0"}', values: 1x15}
      - {series: 'rdma_device_gpu_info{instance="a", device="mlx5_0", gpu_pci_address="0000:18:00.0", gpu_uuid="GPU-5e1f"}', values: 1x15}
      - {series: 'rdma_port_up{instance="a", device="hfi1_0", port="1"}', values: 1x6 0x8}
      - {series: 'rdma_hfi1_cable_info{instance="a", device="hfi1_0", port="1", serial_number="OP77"}', values: 1x15}
      - {series: 'rdma_port_peer_info{instance="a", device="hfi1_0", port="1", peer_guid="0002:c903:0000:0009", peer_port="3"}', values: 1x15}
      - {series: 'rdma_port_up{instance="a", device="bare", port="1"}', values: 1x6 0x8}
      - {series: 'rdma_transceiver_info{instance="a", device="bare", port="1", interface="eth3", vendor="no serial number"}', values: 1x15}
    alert_rule_test:
      - eval_time: 12m
        alertname: RdmaPortDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a was up and is down
              description: Host a, adapter mlx5_0, port 1, switch leaf-7 port 12, cable MT2231, GPU 0000:18:00.0 (GPU-5e1f), GPU 0000:1b:00.0.
              runbook: docs/alerts.md#rdmaportdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdown
          - exp_labels: {severity: critical, instance: a, device: hfi1_0, port: 1}
            exp_annotations:
              summary: hfi1_0 port 1 on a was up and is down
              description: Host a, adapter hfi1_0, port 1, switch 0002:c903:0000:0009 port 3, cable OP77.
              runbook: docs/alerts.md#rdmaportdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdown
          - exp_labels: {severity: critical, instance: a, device: bare, port: 1}
            exp_annotations:
              summary: bare port 1 on a was up and is down
              description: Host a, adapter bare, port 1.
              runbook: docs/alerts.md#rdmaportdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdown

  - name: an alert for a bond's member names only that member's cable
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x15}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x15}
      - {series: 'rdma_ethernet_up{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 1x2 0x12}
      - {series: 'rdma_transceiver_info{instance="a", device="mlx5_0", port="1", interface="eth2", serial_number="CUT"}', values: 1x15}
      - {series: 'rdma_transceiver_info{instance="a", device="mlx5_0", port="1", interface="eth3", serial_number="GOOD"}', values: 1x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: RdmaBondMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, interface: eth2}
            exp_annotations:
              summary: eth2 under mlx5_0 on a was up and is down
              description: Host a, adapter mlx5_0, port 1, cable CUT.
              runbook: docs/alerts.md#rdmabondmemberdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmabondmemberdown

  - name: the bit error ratio is judged against the line rate, and takes the place of the FEC alert
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x25}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 25e9x25}
      - {series: 'rdma_port_fec_failures_total{instance="a", device="mlx5_0", port="1"}', values: 0+120x25}
      - {series: 'rdma_port_up{instance="a", device="faster", port="1"}', values: 1x25}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="faster", port="1"}', values: 100e9x25}
      - {series: 'rdma_port_fec_failures_total{instance="a", device="faster", port="1"}', values: 0+120x25}
      - {series: 'rdma_port_up{instance="a", device="roce", port="1"}', values: 1x25}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="roce", port="1"}', values: 25e9x25}
      - {series: 'rdma_ethernet_fec_failures_total{instance="a", device="roce", port="1", interface="eth2"}', values: 0+120x25}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaBitErrorRatio, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaBitErrorRatio
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a has a bit error ratio of 1.0e-11 after FEC
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmabiterrorratio
              runbook_url: http://localhost:9090/user/alerts.html#rdmabiterrorratio
          - exp_labels: {severity: warning, instance: a, device: roce, port: 1, interface: eth2}
            exp_annotations:
              summary: roce port 1 on a has a bit error ratio of 1.0e-11 after FEC
              description: Host a, adapter roce, port 1.
              runbook: docs/alerts.md#rdmabiterrorratio
              runbook_url: http://localhost:9090/user/alerts.html#rdmabiterrorratio
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[25m]))
        exp_samples:
          - {labels: '{alertname="RdmaBitErrorRatio", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="RdmaBitErrorRatio", device="roce"}', value: 1}

  - name: a devlink reporter fires when its errors rise and for as long as it is unhealthy; old errors do not
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_device_health_errors_total{instance="a", device="mlx5_0", reporter="tx"}', values: 4x4 5x20}
      - {series: 'rdma_device_health_errors_total{instance="a", device="mlx5_0", reporter="rx"}', values: 9x25}
      - {series: 'rdma_device_health_errors_total{instance="a", device="mlx5_0", reporter="fw"}', values: 0x4 1x20}
      - {series: 'rdma_device_health_up{instance="a", device="mlx5_0", reporter="fw"}', values: 1x4 0x20}
      - {series: 'rdma_finding{instance="a", check="health_reporter", severity="warning", device="mlx5_0"}', values: _x5 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: RdmaDevlinkErrors, exp_alerts: []}
      - eval_time: 6m
        alertname: RdmaDevlinkErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, reporter: fw}
            exp_annotations:
              summary: The fw health reporter of mlx5_0 on a reports errors
              runbook: docs/alerts.md#rdmadevlinkerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmadevlinkerrors
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, reporter: tx}
            exp_annotations:
              summary: The tx health reporter of mlx5_0 on a reports errors
              runbook: docs/alerts.md#rdmadevlinkerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmadevlinkerrors
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname, reporter) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaDevlinkErrors", reporter="fw"}', value: 1}
