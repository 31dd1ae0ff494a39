rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: links that bounce while the host boots are no flaps, and later ones are
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="hca-exporter", instance="a"}', values: 0x9 stale _x4 890x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 stale _x4 0 1x24}
      - {series: 'rdma_ethernet_link_downed_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0x9 stale _x4 2 3x13 4x4 5x5}
    promql_expr_test:
      - {eval_time: 34m, expr: 'count_over_time(ALERTS{alertname="RdmaPortFlapping"}[34m])', exp_samples: []}
      - {eval_time: 36m, expr: 'count(ALERTS{alertname="RdmaPortFlapping"})', exp_samples: [{labels: '{}', value: 1}]}

  - name: a restart of the exporter neither forgets flaps nor brings back those before a baseline
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="hca-exporter", instance="a"}', values: 0x19 stale _ 1310x18}
      - {series: 'rdma_port_up{instance="a", device="flapped", port="1"}', values: 1x19 stale _ 1x18}
      - {series: 'rdma_ethernet_link_downed_total{instance="a", device="flapped", port="1", interface="eth2"}', values: 1x9 4x9 stale _ 4x18}
      - {series: 'rdma_port_up{instance="a", device="mended", port="1"}', values: 1x19 stale _ 1x18}
      - {series: 'rdma_ethernet_link_downed_total{instance="a", device="mended", port="1", interface="eth3"}', values: 1x9 4x9 stale _ 4x18}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mended", target="baseline"}', values: _x15 890x4 stale}
    promql_expr_test:
      - eval_time: 40m
        expr: sum by (device) (port:rdma_flaps:increase1d)
        exp_samples: [{labels: '{device="flapped"}', value: 3}]

  - name: a bond's member that dies fires until it is retired; an uncabled one, or a port that is down as a whole, does not
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x45}
      - {series: 'rdma_port_up{instance="a", device="mlx5_bond_0", port="1"}', values: 1x45}
      - {series: 'rdma_ethernet_up{instance="a", device="mlx5_bond_0", port="1", interface="working"}', values: 1x45}
      - {series: 'rdma_ethernet_up{instance="a", device="mlx5_bond_0", port="1", interface="cut"}', values: 1x4 0x40}
      - {series: 'rdma_ethernet_up{instance="a", device="mlx5_bond_0", port="1", interface="uncabled"}', values: 0x45}
      - {series: 'rdma:retired{instance="a", device="mlx5_bond_0", port="1"}', values: _x25 1x2 stale}
      - {series: 'rdma_port_up{instance="a", device="mlx5_2", port="1"}', values: 1x4 0x40}
      - {series: 'rdma_ethernet_up{instance="a", device="mlx5_2", port="1", interface="alone"}', values: 1x4 0x40}
    alert_rule_test:
      - {eval_time: 12m, alertname: RdmaBondMemberDown, exp_alerts: []}
      - eval_time: 20m
        alertname: RdmaBondMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_bond_0, port: 1, interface: cut}
            exp_annotations:
              summary: cut under mlx5_bond_0 on a was up and is down
              description: Host a, adapter mlx5_bond_0, port 1.
              runbook: docs/alerts.md#rdmabondmemberdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmabondmemberdown
      - {eval_time: 45m, alertname: RdmaBondMemberDown, exp_alerts: []}

  - name: an iWARP port in INIT is silent if it never had an address, and down if it lost one
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_devices{instance="a"}', values: 2x30}
      - {series: 'rdma_port_info{instance="a", device="unused", port="1", link_layer="Ethernet"}', values: 1x30}
      - {series: 'rdma_port_state{instance="a", device="unused", port="1"}', values: 2x30}
      - {series: 'rdma_port_up{instance="a", device="unused", port="1"}', values: 0x30}
      - {series: 'rdma_port_info{instance="a", device="lost", port="1", link_layer="Ethernet"}', values: 1x30}
      - {series: 'rdma_port_state{instance="a", device="lost", port="1"}', values: 4x9 2x20}
      - {series: 'rdma_port_up{instance="a", device="lost", port="1"}', values: 1x9 0x20}
    promql_expr_test:
      - eval_time: 30m
        expr: count by (alertname, device) (ALERTS)
        exp_samples: [{labels: '{alertname="RdmaPortDown", device="lost"}', value: 1}]
