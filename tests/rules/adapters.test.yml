rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: one uncorrectable PCIe error fires, and correctable ones only in numbers
    interval: 1m
    input_series:
      - {series: 'rdma_pcie_errors_total{instance="a", device="mlx5_0", class="nonfatal"}', values: 0x9 1x9}
      - {series: 'rdma_pcie_errors_total{instance="a", device="mlx5_0", class="correctable"}', values: 0+1x19}
      - {series: 'rdma_pcie_errors_total{instance="b", device="mlx5_0", class="correctable"}', values: 0x9 100x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaPcieErrors, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaPcieErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, class: nonfatal}
            exp_annotations:
              summary: mlx5_0 on a had 1 nonfatal PCIe errors in an hour
              description: Host a, adapter mlx5_0.
              runbook: docs/alerts.md#rdmapcieerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmapcieerrors
          - exp_labels: {severity: warning, instance: b, device: mlx5_0, class: correctable}
            exp_annotations:
              summary: mlx5_0 on b had 100 correctable PCIe errors in an hour
              description: Host b, adapter mlx5_0.
              runbook: docs/alerts.md#rdmapcieerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmapcieerrors

  - name: heat is judged against the sensor's own limit where it has one
    interval: 1m
    input_series:
      - {series: 'rdma_device_temperature_celsius{instance="a", device="mlx5_0", sensor="asic"}', values: 60x9 72x10}
      - {series: 'rdma_device_temperature_critical_celsius{instance="a", device="mlx5_0", sensor="asic"}', values: 80x20}
      - {series: 'rdma_device_temperature_celsius{instance="b", device="mlx5_0", sensor="asic"}', values: 60x9 96x10}
      - {series: 'rdma_device_temperature_celsius{instance="hardy", device="mlx5_0", sensor="asic"}', values: 96x20}
      - {series: 'rdma_device_temperature_critical_celsius{instance="hardy", device="mlx5_0", sensor="asic"}', values: 120x20}
    alert_rule_test:
      - {eval_time: 12m, alertname: RdmaAdapterHot, exp_alerts: []}
      - eval_time: 18m
        alertname: RdmaAdapterHot
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, sensor: asic}
            exp_annotations:
              summary: Sensor asic of mlx5_0 on a reads 72 °C
              runbook: docs/alerts.md#rdmaadapterhot
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadapterhot
          - exp_labels: {severity: critical, instance: b, device: mlx5_0, sensor: asic}
            exp_annotations:
              summary: Sensor asic of mlx5_0 on b reads 96 °C
              runbook: docs/alerts.md#rdmaadapterhot
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadapterhot

  - name: a command that keeps failing fires; rare refusals and a burst at driver load do not
    interval: 1m
    input_series:
      - {series: 'rdma_mlx5_command_failures_total{instance="a", device="mlx5_0", command="CREATE_QP"}', values: 0+2x40}
      - {series: 'rdma_mlx5_commands_total{instance="a", device="mlx5_0", command="CREATE_QP"}', values: 0+4x40}
      - {series: 'rdma_mlx5_command_failures_total{instance="a", device="mlx5_0", command="ACCESS_REG"}', values: 0+2x40}
      - {series: 'rdma_mlx5_commands_total{instance="a", device="mlx5_0", command="ACCESS_REG"}', values: 0+400x40}
      - {series: 'rdma_mlx5_command_failures_total{instance="a", device="mlx5_0", command="QUERY_HCA_CAP"}', values: 0x9 30x30}
    alert_rule_test:
      - {eval_time: 15m, alertname: RdmaFirmwareCommandsFailing, exp_alerts: []}
      - eval_time: 24m
        alertname: RdmaFirmwareCommandsFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, command: CREATE_QP}
            exp_annotations:
              summary: Firmware command CREATE_QP keeps failing on mlx5_0 of a
              runbook: docs/alerts.md#rdmafirmwarecommandsfailing
              runbook_url: http://localhost:9090/user/alerts.html#rdmafirmwarecommandsfailing

  - name: resources fire at nine tenths of a known limit
    interval: 1m
    input_series:
      - {series: 'rdma_device_resources{instance="a", device="mlx5_0", type="qp"}', values: 899x14 950x15}
      - {series: 'rdma_device_resource_limit{instance="a", device="mlx5_0", type="qp"}', values: 1000x30}
      - {series: 'rdma_device_resources{instance="a", device="mlx5_0", type="srq"}', values: 5x30}
      - {series: 'rdma_device_resource_limit{instance="a", device="mlx5_0", type="srq"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaResourcesNearLimit, exp_alerts: []}
      - eval_time: 28m
        alertname: RdmaResourcesNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, type: qp}
            exp_annotations:
              summary: mlx5_0 on a uses 95% of its qp limit
              runbook: docs/alerts.md#rdmaresourcesnearlimit
              runbook_url: http://localhost:9090/user/alerts.html#rdmaresourcesnearlimit

  - name: a fault fires with no lease or past it, and not within one
    interval: 1m
    input_series:
      - {series: 'rdma_hfi1_fault_armed{instance="manual", device="hfi1_0"}', values: 0x9 1x10}
      - {series: 'rdma_hfi1_fault_armed{instance="overdue", device="hfi1_0"}', values: 1x20}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="overdue", device="hfi1_0"}', values: 600x20}
      - {series: 'rdma_hfi1_fault_armed{instance="leased", device="hfi1_0"}', values: 1x10 0x9}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="leased", device="hfi1_0"}', values: 600x10 stale}
    alert_rule_test:
      - {eval_time: 11m, alertname: RdmaFaultUnattended, exp_alerts: []}
      - eval_time: 13m
        alertname: RdmaFaultUnattended
        exp_alerts:
          - exp_labels: {severity: critical, instance: manual, device: hfi1_0}
            exp_annotations:
              summary: hfi1_0 on manual drops packets on purpose, with no lease or past its end
              runbook: docs/alerts.md#rdmafaultunattended
              runbook_url: http://localhost:9090/user/alerts.html#rdmafaultunattended
          - exp_labels: {severity: critical, instance: overdue, device: hfi1_0}
            exp_annotations:
              summary: hfi1_0 on overdue drops packets on purpose, with no lease or past its end
              runbook: docs/alerts.md#rdmafaultunattended
              runbook_url: http://localhost:9090/user/alerts.html#rdmafaultunattended

  - name: a collector that keeps failing fires, and one late read does not
    interval: 1m
    input_series:
      - {series: 'hca_exporter_collector_success{instance="a", device="mlx5_0", collector="counters"}', values: 1 0 1x7 0x10}
      - {series: 'hca_exporter_collector_success{instance="a", collector="hfi1_driver"}', values: 1x9 0x10}
    alert_rule_test:
      - {eval_time: 8m, alertname: HcaExporterCollectorFailing, exp_alerts: []}
      - eval_time: 16m
        alertname: HcaExporterCollectorFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, collector: counters}
            exp_annotations:
              summary: Collector counters fails on a for mlx5_0
              runbook: docs/alerts.md#hcaexportercollectorfailing
              runbook_url: http://localhost:9090/user/alerts.html#hcaexportercollectorfailing
          - exp_labels: {severity: warning, instance: a, collector: hfi1_driver}
            exp_annotations:
              summary: Collector hfi1_driver fails on a
              runbook: docs/alerts.md#hcaexportercollectorfailing
              runbook_url: http://localhost:9090/user/alerts.html#hcaexportercollectorfailing

  - name: a stuck listing fires, and a stuck read is left to its collector's alert
    interval: 1m
    input_series:
      - {series: 'hca_exporter_stuck_reads{instance="a"}', values: 0x4 1x10}
      - {series: 'hca_exporter_stuck_reads{instance="b"}', values: 0x4 1x10}
      - {series: 'hca_exporter_collector_success{instance="b", device="mlx5_0", collector="counters"}', values: 1x4 0x10}
    alert_rule_test:
      - {eval_time: 8m, alertname: HcaExporterListingStuck, exp_alerts: []}
      - eval_time: 12m
        alertname: HcaExporterListingStuck
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: hca-exporter on a is stuck listing the devices
              runbook: docs/alerts.md#hcaexporterlistingstuck
              runbook_url: http://localhost:9090/user/alerts.html#hcaexporterlistingstuck

  - name: an unprivileged host is silent
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x40}
      - {series: 'rdma_devices{instance="a"}', values: 1x40}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x40}
      - {series: 'hca_exporter_collector_unavailable{instance="a", device="mlx5_0", collector="mlx5_commands", reason="not_permitted"}', values: 1x40}
    promql_expr_test:
      - eval_time: 40m
        expr: count_over_time(ALERTS[40m])
        exp_samples: []

  - name: an exporter that stays down fires, and a reboot or another job does not
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x9 0x20}
      - {series: 'up{job="hca-exporter", instance="rebooted"}', values: 1 0x11 1x17}
      - {series: 'up{job="node", instance="a"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: HcaExporterDown, exp_alerts: []}
      - eval_time: 27m
        alertname: HcaExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: hca-exporter, instance: a}
            exp_annotations:
              summary: Prometheus cannot scrape hca-exporter on a
              runbook: docs/alerts.md#hcaexporterdown
              runbook_url: http://localhost:9090/user/alerts.html#hcaexporterdown

  - name: a job with no targets fires
    interval: 1m
    input_series:
      - {series: 'up{job="node", instance="a"}', values: 1x20}
    alert_rule_test:
      - eval_time: 16m
        alertname: HcaExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: hca-exporter}
            exp_annotations:
              summary: Prometheus cannot scrape hca-exporter on any host
              runbook: docs/alerts.md#hcaexporterdown
              runbook_url: http://localhost:9090/user/alerts.html#hcaexporterdown

  - name: a host's traffic is summed, and utilisation follows the busier direction
    interval: 1m
    input_series:
      - {series: 'rdma_port_receive_bytes_total{instance="a", device="mlx5_0", port="1"}', values: 0+6000x10}
      - {series: 'rdma_port_transmit_bytes_total{instance="a", device="mlx5_0", port="1"}', values: 0+600x10}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 400x10}
      - {series: 'rdma_port_receive_bytes_total{instance="a", device="mlx5_1", port="1"}', values: 0+1200x10}
    promql_expr_test:
      - eval_time: 10m
        expr: sum(instance:rdma_receive_bytes:rate5m)
        exp_samples:
          - {labels: '{}', value: 120}
      - eval_time: 10m
        expr: sum(instance:rdma_transmit_bytes:rate5m)
        exp_samples:
          - {labels: '{}', value: 10}
      - eval_time: 10m
        expr: sum(port:rdma_utilisation:ratio_rate5m)
        exp_samples:
          - {labels: '{}', value: 0.25}

  - name: a narrow PCIe link counts as degraded once for its card, and not when it is so by design
    interval: 1m
    input_series:
      - {series: 'rdma_pcie_link_width_lanes{instance="a", device="card"}', values: 8x2}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="a", device="card"}', values: 16x2}
      - {series: 'rdma_pcie_link_width_lanes{instance="a", device="vf"}', values: 8x2}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="a", device="vf"}', values: 16x2}
      - {series: 'rdma_device_info{instance="a", device="vf", parent_pci_address="0000:3b:00.0"}', values: 1x2}
      - {series: 'rdma_pcie_link_width_lanes{instance="a", device="accepted"}', values: 8x2}
      - {series: 'rdma_pcie_link_max_width_lanes{instance="a", device="accepted"}', values: 16x2}
      - {series: 'rdma:retired{instance="a", device="accepted", port="pcie"}', values: 1x2}
    promql_expr_test:
      - eval_time: 2m
        expr: sum by (device, port, measure) (link:rdma_degraded:ratio)
        exp_samples: [{labels: '{device="card", port="pcie", measure="width"}', value: 0.5}]

  - name: a fault that was armed when the exporter fell silent fires from the end of its lease, until it is seen disarmed
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x4 0x24 1x5}
      - {series: 'rdma_hfi1_fault_armed{instance="a", device="hfi1_0"}', values: 1x4 stale _x24 0x5}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="a", device="hfi1_0"}', values: 600x4 stale}
      - {series: 'up{instance="blind", job="hca-exporter"}', values: 1x35}
      - {series: 'rdma_hfi1_fault_armed{instance="blind", device="hfi1_0"}', values: 1x4 stale}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="blind", device="hfi1_0"}', values: 600x4 stale}
      - {series: 'hca_exporter_collector_success{instance="blind", device="hfi1_0", collector="hfi1_fault"}', values: 1x4 0x30}
      - {series: 'up{instance="disarmed", job="hca-exporter"}', values: 1x4 0x30}
      - {series: 'rdma_hfi1_fault_armed{instance="disarmed", device="hfi1_0"}', values: 1x3 0 stale}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="disarmed", device="hfi1_0"}', values: 600x3 stale}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaFaultUnattended, exp_alerts: []}
    promql_expr_test:
      - eval_time: 28m
        expr: count by (instance) (ALERTS{alertname="RdmaFaultUnattended", alertstate="firing"})
        exp_samples:
          - {labels: '{instance="a"}', value: 1}
          - {labels: '{instance="blind"}', value: 1}
      - {eval_time: 33m, expr: 'ALERTS{alertname="RdmaFaultUnattended", instance="a"}', exp_samples: []}

  - name: a collector that fails 9 scrapes in 10 fires, and one that fails 1 in 10 or for a few minutes does not
    interval: 30s
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x30}
      - {series: 'hca_exporter_collector_success{instance="a", device="mostly", collector="counters"}', values: 0x8 1 0x8 1 0x8 1 0x8 1 0x8 1}
      - {series: 'hca_exporter_collector_success{instance="a", device="seldom", collector="counters"}', values: 1x8 0 1x8 0 1x8 0 1x8 0 1x8 0}
      - {series: 'hca_exporter_collector_success{instance="a", device="briefly", collector="counters"}', values: 1x19 0x6 1x22}
    promql_expr_test:
      - eval_time: 24m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[24m]))
        exp_samples:
          - {labels: '{alertname="HcaExporterCollectorFailing", device="mostly"}', value: 1}
      - eval_time: 24m
        expr: count(count_over_time(ALERTS{alertstate="firing"}[9m30s]) == 10)
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a virtual function whose reads failed as it was removed raises nothing
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x12}
      - {series: 'hca_exporter_collector_success{instance="a", device="mlx5_9", collector="counters"}', values: _ 0 stale}
    promql_expr_test:
      - {eval_time: 12m, expr: 'count_over_time(ALERTS{alertstate="firing"}[12m])', exp_samples: []}

  - name: a first listing that hangs raises one alert
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x8}
      - {series: 'hca_exporter_stuck_reads{instance="a"}', values: 1x8}
      - {series: 'rdma_finding{instance="a", check="adapter_hung", severity="critical"}', values: 1x8}
    promql_expr_test:
      - eval_time: 8m
        expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing"}[8m]))
        exp_samples: [{labels: '{alertname="RdmaAdapterUnreadable"}', value: 1}]
