rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: two flaps fire, one or old ones do not, and clearing the counters resolves it
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 7x4 8x4 9x9 0x10}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x30}
      - {series: 'rdma_port_link_downed_total{instance="uncabled", device="mlx5_0", port="1"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaPortFlapping, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaPortFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a went down 2 times in a day
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportflapping
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportflapping
      - {eval_time: 21m, alertname: RdmaPortFlapping, exp_alerts: []}

  - name: a RoCE port flaps by its Ethernet counter, and a baseline resolves it until it flaps twice more
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_ethernet_link_downed_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0x4 3x14 4x4 5x5}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mlx5_0", target="baseline"}', values: _x10 590x20}
    alert_rule_test:
      - eval_time: 8m
        alertname: RdmaPortFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a went down 3 times in a day
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportflapping
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportflapping
      - {eval_time: 11m, alertname: RdmaPortFlapping, exp_alerts: []}
      - {eval_time: 22m, alertname: RdmaPortFlapping, exp_alerts: []}
      - eval_time: 26m
        alertname: RdmaPortFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a went down 2 times in a day
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportflapping
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportflapping

  - name: a baseline hides no flaps once the counter has started again from zero
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 3x9 0x4 3x15}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mlx5_0", target="baseline"}', values: 0x9 stale}
    alert_rule_test:
      - eval_time: 20m
        alertname: RdmaPortFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a went down 3 times in a day
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportflapping
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportflapping

  - name: the workloads on a flapping adapter are noted, and not earlier ones or its neighbour's
    interval: 1m
    input_series:
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 1x50}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_0", kind="slurm", workload="41", type="mr"}', values: 8x9 stale}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_0", kind="slurm", workload="40", type="mr"}', values: 8 stale}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_1", kind="slurm", workload="42", type="mr"}', values: 8x60}
    promql_expr_test:
      - eval_time: 1h
        expr: group by (device, kind, workload) (last_over_time(workload:rdma_flap:timestamp[1d]))
        exp_samples:
          - {labels: '{device="mlx5_0", kind="slurm", workload="41"}', value: 1}

  - name: a link that stays in INIT fires as that alone; one that passes through does not
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_devices{instance="a"}', values: 1x30}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x20}
      - {series: 'rdma_port_state{instance="a", device="mlx5_0", port="1"}', values: 4x9 2x20}
      - {series: 'rdma_port_state{instance="booting", device="mlx5_0", port="1"}', values: 1 2x4 3 4x23}
      - {series: 'rdma_port_state{instance="uncabled", device="mlx5_0", port="1"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 15m, alertname: RdmaPortStuckInInit, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaPortStuckInInit
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a has a link that no subnet manager has activated
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportstuckininit
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportstuckininit
      - {eval_time: 25m, alertname: RdmaPortDown, exp_alerts: []}

  - name: a link narrower or slower than it was fires once, until it is retired
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x45}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 25e9x4 12.5e9x40}
      - {series: 'rdma_port_width_lanes{instance="a", device="mlx5_0", port="1"}', values: 4x4 2x40}
      - {series: 'rdma:retired{instance="a", device="mlx5_0", port="1"}', values: _x25 1x2 stale}
      - {series: 'up{job="hca-exporter", instance="b"}', values: 1x45}
      - {series: 'rdma_port_up{instance="b", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="b", device="mlx5_0", port="1"}', values: 25e9x4 12.5e9x19 25e9x20}
      - {series: 'rdma_port_width_lanes{instance="b", device="mlx5_0", port="1"}', values: 4x45}
    alert_rule_test:
      - {eval_time: 10m, alertname: RdmaPortDegraded, exp_alerts: []}
      - eval_time: 20m
        alertname: RdmaPortDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, board_id: MT_1, measure: width}
            exp_annotations:
              summary: mlx5_0 port 1 on a has less width than it had
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportdegraded
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdegraded
          - exp_labels: {severity: warning, instance: b, device: mlx5_0, port: 1, board_id: MT_1, measure: rate}
            exp_annotations:
              summary: mlx5_0 port 1 on b has less rate than it had
              description: Host b, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportdegraded
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdegraded
      - {eval_time: 45m, alertname: RdmaPortDegraded, exp_alerts: []}

  - name: a link that was always slower than its fellows fires, unless it is in a pool of its own
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 12.5e9x45}
      - {series: 'rdma_port_up{instance="b", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="b", device="mlx5_0", port="1"}', values: 25e9x45}
      - {series: 'rdma_port_up{instance="c", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="c", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="c", device="mlx5_0", port="1"}', values: 25e9x45}
      - {series: 'rdma_port_up{instance="d", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="d", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="d", device="mlx5_0", port="1"}', values: 25e9x45}
      - {series: 'rdma_port_up{instance="storage", device="mlx5_0", port="1", pool="storage"}', values: 1x45}
      - {series: 'rdma_device_info{instance="storage", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="storage", device="mlx5_0", port="1", pool="storage"}', values: 12.5e9x45}
    alert_rule_test:
      - {eval_time: 25m, alertname: RdmaPortBelowFellows, exp_alerts: []}
      - eval_time: 35m
        alertname: RdmaPortBelowFellows
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, board_id: MT_1, measure: rate}
            exp_annotations:
              summary: mlx5_0 port 1 on a has less rate than on similar hosts
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportbelowfellows
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportbelowfellows

  - name: two hosts are too few to say which is right
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 12.5e9x45}
      - {series: 'rdma_port_up{instance="b", device="mlx5_0", port="1"}', values: 1x45}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1"}', values: 1x45}
      - {series: 'rdma_port_rate_bytes_per_second{instance="b", device="mlx5_0", port="1"}', values: 25e9x45}
    alert_rule_test:
      - {eval_time: 35m, alertname: RdmaPortBelowFellows, exp_alerts: []}

  - name: a host with a port or a card less than its fellows fires
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="a", device="mlx5_1", port="1"}', values: 0x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="b", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="d", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="d", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="d", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="d", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="e", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="e", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="e", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="e", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="f", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="f", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="f", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="f", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="g", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="g", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="g", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="g", device="mlx5_1", board_id="MT_1"}', values: 1x35}
    alert_rule_test:
      - {eval_time: 25m, alertname: RdmaHostFewerPorts, exp_alerts: []}
      - eval_time: 35m
        alertname: RdmaHostFewerPorts
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, board_id: MT_1}
            exp_annotations:
              summary: a has fewer active ports (1) than similar hosts
              runbook: docs/alerts.md#rdmahostfewerports
              runbook_url: http://localhost:9090/user/alerts.html#rdmahostfewerports
          - exp_labels: {severity: warning, instance: b, board_id: MT_1}
            exp_annotations:
              summary: b has fewer active ports (1) than similar hosts
              runbook: docs/alerts.md#rdmahostfewerports
              runbook_url: http://localhost:9090/user/alerts.html#rdmahostfewerports

  - name: a port left uncabled everywhere, and a login node with one card, are silent
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="a", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="a", device="mlx5_2", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_2", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="a", device="mlx5_3", port="1"}', values: 0x35}
      - {series: 'rdma_device_info{instance="a", device="mlx5_3", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="b", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="b", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="b", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="b", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="b", device="mlx5_2", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="b", device="mlx5_2", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="b", device="mlx5_3", port="1"}', values: 0x35}
      - {series: 'rdma_device_info{instance="b", device="mlx5_3", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_0", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_1", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_1", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_2", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_2", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="c", device="mlx5_3", port="1"}', values: 0x35}
      - {series: 'rdma_device_info{instance="c", device="mlx5_3", board_id="MT_1"}', values: 1x35}
      - {series: 'rdma_port_up{instance="login", device="mlx5_0", port="1"}', values: 1x35}
      - {series: 'rdma_device_info{instance="login", device="mlx5_0", board_id="MT_1"}', values: 1x35}
    alert_rule_test:
      - {eval_time: 35m, alertname: RdmaHostFewerPorts, exp_alerts: []}

  - name: PCIe fires when narrow, slower than it was, or too slow for the port, and not for an older slot that is enough
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="narrow"}', values: 1x30}
      - {series: 'rdma_port_up{instance="narrow", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_device_info{instance="narrow", device="mlx5_0", board_id="MT_1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="narrow", device="mlx5_0", port="1"}', values: 12.5e9x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="narrow", device="mlx5_0"}', values: 8x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="narrow", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="narrow", device="mlx5_0"}', values: 16e9x30}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="narrow", device="mlx5_0"}', values: 16e9x30}
      - {series: 'up{job="hca-exporter", instance="fell"}', values: 1x30}
      - {series: 'rdma_port_up{instance="fell", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_device_info{instance="fell", device="mlx5_0", board_id="MT_1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="fell", device="mlx5_0", port="1"}', values: 12.5e9x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="fell", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="fell", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="fell", device="mlx5_0"}', values: 16e9x4 8e9x25}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="fell", device="mlx5_0"}', values: 16e9x30}
      - {series: 'up{job="hca-exporter", instance="starved"}', values: 1x30}
      - {series: 'rdma_port_up{instance="starved", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_device_info{instance="starved", device="mlx5_0", board_id="MT_1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="starved", device="mlx5_0", port="1"}', values: 25e9x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="starved", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="starved", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="starved", device="mlx5_0"}', values: 8e9x30}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="starved", device="mlx5_0"}', values: 16e9x30}
      - {series: 'up{job="hca-exporter", instance="enough"}', values: 1x30}
      - {series: 'rdma_port_up{instance="enough", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_device_info{instance="enough", device="mlx5_0", board_id="MT_1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="enough", device="mlx5_0", port="1"}', values: 12.5e9x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="enough", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="enough", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="enough", device="mlx5_0"}', values: 8e9x30}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="enough", device="mlx5_0"}', values: 16e9x30}
      - {series: 'up{job="hca-exporter", instance="accepted"}', values: 1x30}
      - {series: 'rdma_port_up{instance="accepted", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_device_info{instance="accepted", device="mlx5_0", board_id="MT_1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="accepted", device="mlx5_0", port="1"}', values: 12.5e9x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="accepted", device="mlx5_0"}', values: 8x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="accepted", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_pcie_link_transfers_per_second{instance="accepted", device="mlx5_0"}', values: 16e9x30}
      - {series: 'rdma_pcie_link_max_transfers_per_second{instance="accepted", device="mlx5_0"}', values: 16e9x30}
      - {series: 'rdma:retired{instance="accepted", device="mlx5_0", port="pcie"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 3m, alertname: RdmaPcieDowngraded, exp_alerts: []}
      - eval_time: 15m
        alertname: RdmaPcieDowngraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: narrow, device: mlx5_0}
            exp_annotations:
              summary: The PCIe link of mlx5_0 on narrow is narrower or slower than it should be
              description: Host narrow, adapter mlx5_0.
              runbook: docs/alerts.md#rdmapciedowngraded
              runbook_url: http://localhost:9090/user/alerts.html#rdmapciedowngraded
          - exp_labels: {severity: warning, instance: fell, device: mlx5_0}
            exp_annotations:
              summary: The PCIe link of mlx5_0 on fell is narrower or slower than it should be
              description: Host fell, adapter mlx5_0.
              runbook: docs/alerts.md#rdmapciedowngraded
              runbook_url: http://localhost:9090/user/alerts.html#rdmapciedowngraded
          - exp_labels: {severity: warning, instance: starved, device: mlx5_0}
            exp_annotations:
              summary: The PCIe link of mlx5_0 on starved is narrower or slower than it should be
              description: Host starved, adapter mlx5_0.
              runbook: docs/alerts.md#rdmapciedowngraded
              runbook_url: http://localhost:9090/user/alerts.html#rdmapciedowngraded
