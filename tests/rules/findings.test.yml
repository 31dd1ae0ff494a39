rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: an adapter whose state cannot be read, or that hangs, fires once; a hung debug file is only its collector
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_finding{instance="a", check="state_unreadable", severity="critical", device="mlx5_0", port="1"}', values: _x5 1x9 stale}
      - {series: 'rdma_finding{instance="a", check="adapter_hung", severity="critical", device="hung"}', values: _x6 1x8 stale}
      - {series: 'hca_exporter_collector_success{instance="a", device="hung", collector="ports"}', values: 1x4 0x9 1x15}
      - {series: 'hca_exporter_collector_success{instance="a", device="hung", collector="counters"}', values: 1x4 0x9 1x15}
      - {series: 'hca_exporter_collector_success{instance="a", device="hung", collector="pcie"}', values: 1x4 0x9 1x15}
      - {series: 'rdma_finding{instance="a", check="read_slow", severity="warning", device="debug"}', values: _x6 1x18 stale}
      - {series: 'hca_exporter_collector_success{instance="a", device="debug", collector="mlx5_resources"}', values: 1x4 0x19 1x5}
    alert_rule_test:
      - {eval_time: 8m, alertname: RdmaAdapterUnreadable, exp_alerts: []}
      - eval_time: 14m
        alertname: RdmaAdapterUnreadable
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0}
            exp_annotations:
              summary: mlx5_0 on a hangs or does not give the state of its ports
              description: Host a, adapter mlx5_0.
              runbook: docs/alerts.md#rdmaadapterunreadable
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadapterunreadable
          - exp_labels: {severity: critical, instance: a, device: hung}
            exp_annotations:
              summary: hung on a hangs or does not give the state of its ports
              description: Host a, adapter hung.
              runbook: docs/alerts.md#rdmaadapterunreadable
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadapterunreadable
    promql_expr_test:
      - eval_time: 30m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[30m]))
        exp_samples:
          - {labels: '{alertname="RdmaAdapterUnreadable", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="RdmaAdapterUnreadable", device="hung"}', value: 1}
          - {labels: '{alertname="HcaExporterCollectorFailing", device="debug"}', value: 1}

  - name: counters that cannot be read fire once, whether or not their collector fails
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="counters_unreadable", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="counters_unreadable", severity="warning", device="failing", port="1"}', values: 1x20}
      - {series: 'hca_exporter_collector_success{instance="a", device="failing", collector="counters"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaWarningFinding, exp_alerts: []}
      - eval_time: 15m
        alertname: RdmaWarningFinding
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, check: counters_unreadable}
            exp_annotations:
              summary: a fails the check counters_unreadable on mlx5_0
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmawarningfinding
              runbook_url: http://localhost:9090/user/alerts.html#rdmawarningfinding
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[20m]))
        exp_samples:
          - {labels: '{alertname="RdmaWarningFinding", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="HcaExporterCollectorFailing", device="failing"}', value: 1}

  - name: a finding fires through a restart of the exporter, unless its port is retired
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="lanes_lost", severity="critical", device="mlx5_0", port="1"}', values: 1x13 stale 1x5}
      - {series: 'rdma_finding{instance="b", check="expect_ports", severity="critical"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="lanes_lost", severity="critical", device="retired", port="1"}', values: 1x20}
      - {series: 'rdma:retired{instance="a", device="retired", port="1"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaCriticalFinding, exp_alerts: []}
      - eval_time: 16m
        alertname: RdmaCriticalFinding
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, port: 1, check: lanes_lost}
            exp_annotations:
              summary: a fails the check lanes_lost on mlx5_0
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmacriticalfinding
              runbook_url: http://localhost:9090/user/alerts.html#rdmacriticalfinding
          - exp_labels: {severity: critical, instance: b, check: expect_ports}
            exp_annotations:
              summary: b fails the check expect_ports
              description: Host b.
              runbook: docs/alerts.md#rdmacriticalfinding
              runbook_url: http://localhost:9090/user/alerts.html#rdmacriticalfinding

  - name: findings that count from boot, or that may be by design, never alert
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="link_losses", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="link_recoveries", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="link_errors", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="pcie_fatal_error", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="port_down", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="bond_member_down", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_finding{instance="a", check="no_adapters", severity="warning", device="mlx5_0", port="1"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 20m, expr: 'count_over_time(ALERTS[20m])', exp_samples: []}

  - name: a fault that both the exporter and the rules see raises one alert
    interval: 1m
    input_series:
      - {series: 'up{instance="narrow", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="narrow"}', values: 1x30}
      - {series: 'rdma_findings{instance="narrow", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="narrow", device="mlx5_0", board_id="narrow"}', values: 1x30}
      - {series: 'rdma_port_up{instance="narrow", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_port_width_lanes{instance="narrow", device="mlx5_0", port="1"}', values: 4x9 1x20}
      - {series: 'rdma_finding{instance="narrow", check="lanes_lost", severity="critical", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'rdma_finding{instance="narrow", check="expect_rate", severity="critical", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'up{instance="down", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="down"}', values: 1x30}
      - {series: 'rdma_findings{instance="down", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="down", device="mlx5_0", board_id="down"}', values: 1x30}
      - {series: 'rdma_port_up{instance="down", device="mlx5_0", port="1"}', values: 1x9 0x20}
      - {series: 'rdma_finding{instance="down", check="port_down", severity="warning", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'rdma_finding{instance="down", check="expect_ports", severity="critical"}', values: _x10 1x20}
      - {series: 'up{instance="init", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="init"}', values: 1x30}
      - {series: 'rdma_findings{instance="init", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="init", device="mlx5_0", board_id="init"}', values: 1x30}
      - {series: 'rdma_port_up{instance="init", device="mlx5_0", port="1"}', values: 1x9 0x20}
      - {series: 'rdma_port_state{instance="init", device="mlx5_0", port="1"}', values: 4x9 2x20}
      - {series: 'rdma_finding{instance="init", check="link_not_active", severity="critical", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'up{instance="pcie", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="pcie"}', values: 1x30}
      - {series: 'rdma_findings{instance="pcie", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="pcie", device="mlx5_0", board_id="pcie"}', values: 1x30}
      - {series: 'rdma_pcie_link_width_lanes{instance="pcie", device="mlx5_0"}', values: 8x30}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="pcie", device="mlx5_0"}', values: 16x30}
      - {series: 'rdma_finding{instance="pcie", check="pcie_downgraded", severity="warning", device="mlx5_0"}', values: 1x30}
      - {series: 'rdma_finding{instance="pcie", check="pcie_path_degraded", severity="warning", device="mlx5_0"}', values: 1x30}
      - {series: 'up{instance="bond", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="bond"}', values: 1x30}
      - {series: 'rdma_findings{instance="bond", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="bond", device="mlx5_0", board_id="bond"}', values: 1x30}
      - {series: 'rdma_port_up{instance="bond", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_port_rate_bytes_per_second{instance="bond", device="mlx5_0", port="1"}', values: 50e9x9 25e9x20}
      - {series: 'rdma_ethernet_up{instance="bond", device="mlx5_0", port="1", interface="eth2"}', values: 1x9 0x20}
      - {series: 'rdma_finding{instance="bond", check="bond_member_down", severity="warning", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'rdma_finding{instance="bond", check="rate_low", severity="warning", device="mlx5_0", port="1"}', values: _x10 1x20}
      - {series: 'up{instance="fault", job="hca-exporter"}', values: 1x30}
      - {series: 'rdma_devices{instance="fault"}', values: 1x30}
      - {series: 'rdma_findings{instance="fault", severity="warning"}', values: 1x30}
      - {series: 'rdma_device_info{instance="fault", device="mlx5_0", board_id="fault"}', values: 1x30}
      - {series: 'rdma_hfi1_fault_armed{instance="fault", device="hfi1_0"}', values: 1x30}
      - {series: 'rdma_finding{instance="fault", check="fault_without_lease", severity="critical", device="hfi1_0"}', values: 1x30}
    promql_expr_test:
      - eval_time: 30m
        expr: count by (alertname, instance) (last_over_time(ALERTS{alertstate="firing"}[30m]))
        exp_samples:
          - {labels: '{alertname="RdmaPortDegraded", instance="narrow"}', value: 1}
          - {labels: '{alertname="RdmaPortDown", instance="down"}', value: 1}
          - {labels: '{alertname="RdmaPortStuckInInit", instance="init"}', value: 1}
          - {labels: '{alertname="RdmaPcieDowngraded", instance="pcie"}', value: 1}
          - {labels: '{alertname="RdmaBondMemberDown", instance="bond"}', value: 1}
          - {labels: '{alertname="RdmaFaultUnattended", instance="fault"}', value: 1}

  - name: an alert keeps firing while its host is upgraded from 0.1.0, and then obeys check.ignore
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_findings{instance="a", severity="critical"}', values: _x15 1x10}
      - {series: 'rdma_port_state{instance="a", device="mlx5_0", port="1"}', values: 2x25}
      - {series: 'rdma_finding{instance="a", check="link_not_active", severity="critical", device="mlx5_0", port="1"}', values: _x15 1x10}
      - {series: 'rdma_port_state{instance="a", device="ignored", port="1"}', values: 2x25}
    promql_expr_test:
      - eval_time: 25m
        expr: count by (device) (count_over_time(ALERTS{alertstate="firing"}[11m30s]) == 12)
        exp_samples:
          - {labels: '{device="mlx5_0"}', value: 1}
      - eval_time: 25m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortStuckInInit", device="mlx5_0"}', value: 1}
