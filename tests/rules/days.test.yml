rule_files: [../../config/prometheus/hca-exporter.rules.yml]
evaluation_interval: 4m
tests:
  - name: the dead keep firing after the longest window has passed
    interval: 4m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x400}
      - {series: 'rdma_devices{instance="a"}', values: 1x400}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x3 0x396}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", pci_address="0000:3b:00.0"}', values: 1x3 stale}
      - {series: 'rdma_port_up{instance="a", device="mlx5_2", port="1"}', values: 1x400}
      - {series: 'rdma_device_info{instance="a", device="mlx5_2", board_id="MT_1"}', values: 1x400}
      - {series: 'rdma_port_width_lanes{instance="a", device="mlx5_2", port="1"}', values: 4x3 2x396}
    promql_expr_test:
      - eval_time: 26h
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", instance="a"}', value: 1}
          - {labels: '{alertname="RdmaAdapterGone", instance="a"}', value: 1}
          - {labels: '{alertname="RdmaPortDegraded", instance="a"}', value: 1}

  - name: flaps more than a day apart do not add up
    interval: 4m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x400}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x400}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0 1x369 2x29}
    alert_rule_test:
      - {eval_time: 26h, alertname: RdmaPortFlapping, exp_alerts: []}

  - name: the odd firmware of a model is reported, and another model's is not
    interval: 4m
    input_series:
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1", firmware_version="20.31"}', values: 1x100}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1", firmware_version="20.39"}', values: 1x100}
      - {series: 'rdma_device_info{instance="c", device="mlx5_0", board_id="MT_1", firmware_version="20.39"}', values: 1x100}
      - {series: 'rdma_device_info{instance="d", device="mlx5_0", board_id="MT_2", firmware_version="28.1"}', values: 1x100}
    alert_rule_test:
      - {eval_time: 5h, alertname: RdmaFirmwareDiffers, exp_alerts: []}
      - eval_time: 6h20m
        alertname: RdmaFirmwareDiffers
        exp_alerts:
          - exp_labels: {severity: info, instance: a, device: mlx5_0, board_id: MT_1, firmware_version: "20.31"}
            exp_annotations:
              summary: mlx5_0 on a runs firmware 20.31, unlike most of its model
              runbook: docs/alerts.md#rdmafirmwarediffers
              runbook_url: http://localhost:9090/user/alerts.html#rdmafirmwarediffers

  - name: link losses add up though they are cleared every hour
    interval: 4m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x90}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0x6 1x7 0x6 1x7 0x6 1x7 0x6 1x7 0x6 1x7 0x6 1x7}
    promql_expr_test:
      - eval_time: 6h
        expr: count(count_over_time(ALERTS{alertname="RdmaPortFlapping"}[179m]) == 45)
        exp_samples:
          - {labels: '{}', value: 1}
