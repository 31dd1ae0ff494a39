rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: a port that was up goes down and recovers; an uncabled one, a virtual function and its representor say nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x40}
      - {series: 'rdma_devices{instance="a"}', values: 1x40}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1", rack="r7"}', values: 1x9 0x19 1x10}
      - {series: 'rdma_port_up{instance="a", device="uncabled", port="1"}', values: 0x40}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="2"}', values: 1x9 0x30}
      - {series: 'rdma_port_representor{instance="a", device="mlx5_0", port="2"}', values: 1x40}
      - {series: 'rdma_port_up{instance="a", device="vf", port="1"}', values: 1x9 0x30}
      - {series: 'rdma_device_info{instance="a", device="vf", parent_pci_address="0000:3b:00.0"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: RdmaPortDown, exp_alerts: []}
      - eval_time: 13m
        alertname: RdmaPortDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, port: 1, rack: r7}
            exp_annotations:
              summary: mlx5_0 port 1 on a was up and is down
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaportdown
              runbook_url: http://localhost:9090/user/alerts.html#rdmaportdown
      - {eval_time: 31m, alertname: RdmaPortDown, exp_alerts: []}

  - name: a reboot, with the port down on the way out and on the way in, fires nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x10 0x8 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 1x10 stale _x8 1x20}
      - {series: 'process_start_time_seconds{job="hca-exporter", instance="a"}', values: 0x10 stale _x8 1190x19}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0 stale _x8 0x3 1x16}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", pci_address="0000:3b:00.0"}', values: 1x10 stale _x10 1x18}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 16m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 20m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 23m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 26m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 39m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: a quick reboot, after which the link trains for four minutes, fires nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x10 0x1 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 1x10 stale _x1 1x20}
      - {series: 'process_start_time_seconds{job="hca-exporter", instance="a"}', values: 0x10 stale _ 770x20}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0 stale _ 0x3 1x16}
    promql_expr_test:
      - eval_time: 30m
        expr: count_over_time(ALERTS{alertname="RdmaPortDown"}[30m])
        exp_samples: []

  - name: a dead port and a dead card fire without a break while the exporter's pod is replaced
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x19 stale _x3 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 1x19 stale _x3 1x20}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x9 stale _x3 0x20}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", pci_address="0000:3b:00.0"}', values: 1x9 stale}
    promql_expr_test:
      - eval_time: 40m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[24m30s]))
        exp_samples:
          - {labels: '{alertname="RdmaPortDown"}', value: 25}
          - {labels: '{alertname="RdmaAdapterGone"}', value: 25}

  - name: three hours with nothing scraped or remembered lose neither the dead nor those that died meanwhile
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x19 stale _x179 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 1x19 stale _x179 1x20}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x9 stale _x179 0x20}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", pci_address="0000:3b:00.0"}', values: 1x19 stale}
    promql_expr_test:
      - eval_time: 150m
        expr: port:rdma_health:remembered or device:rdma_health:remembered
        exp_samples: []
      - eval_time: 200m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", instance="a"}', value: 1}
      - eval_time: 210m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", instance="a"}', value: 1}
          - {labels: '{alertname="RdmaAdapterGone", instance="a"}', value: 1}

  - name: a card goes and returns; a driver reload and a deleted virtual function say nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x40}
      - {series: 'rdma_devices{instance="a"}', values: 1x40}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", pci_address="0000:3b:00.0"}', values: 1x9 stale _x19 1x10}
      - {series: 'rdma_device_info{instance="a", device="reloaded", pci_address="0000:5e:00.0"}', values: 1x9 stale _x2 1x27}
      - {series: 'rdma_device_info{instance="a", device="vf", pci_address="0000:3b:00.2", parent_pci_address="0000:3b:00.0"}', values: 1x9 stale}
    alert_rule_test:
      - {eval_time: 13m, alertname: RdmaAdapterGone, exp_alerts: []}
      - eval_time: 17m
        alertname: RdmaAdapterGone
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, pci_address: "0000:3b:00.0"}
            exp_annotations:
              summary: mlx5_0 has gone from a
              runbook: docs/alerts.md#rdmaadaptergone
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadaptergone
      - {eval_time: 31m, alertname: RdmaAdapterGone, exp_alerts: []}

  - name: a rename, a new bond, new firmware and an unreadable adapter are not a missing card
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_devices{instance="a"}', values: 1x30}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", pci_address="0000:3b:00.0"}', values: 1x9 stale}
      - {series: 'rdma_device_info{instance="a", device="ibp59s0", pci_address="0000:3b:00.0"}', values: _x10 1x20}
      - {series: 'rdma_device_info{instance="a", device="mlx5_2", pci_address="0000:5e:00.0"}', values: 1 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_3", pci_address="0000:5e:00.1"}', values: 1 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_bond_0", pci_address="0000:5e:00.0"}', values: _ 1x29}
      - {series: 'rdma_device_info{instance="a", device="mlx5_4", pci_address="0000:86:00.0", firmware_version="1"}', values: 1x9 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_4", pci_address="0000:86:00.0", firmware_version="2"}', values: _x10 1x20}
      - {series: 'rdma_device_info{instance="a", device="mlx5_5", pci_address="0000:af:00.0"}', values: 1x9 stale}
      - {series: 'hca_exporter_collector_success{instance="a", device="mlx5_5", collector="device"}', values: 1x9 0x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: RdmaAdapterGone, exp_alerts: []}

  - name: a card is missed even when its neighbour inherits its name
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_devices{instance="a"}', values: 1x30}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", pci_address="0000:3b:00.0"}', values: 1x9 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", pci_address="0000:5e:00.0"}', values: 1x9 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", pci_address="0000:5e:00.0"}', values: _x10 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: RdmaAdapterGone
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: mlx5_0, pci_address: "0000:3b:00.0"}
            exp_annotations:
              summary: mlx5_0 has gone from a
              runbook: docs/alerts.md#rdmaadaptergone
              runbook_url: http://localhost:9090/user/alerts.html#rdmaadaptergone

  - name: retiring a port or a card lasts after the entry is removed, until it is next up
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x70}
      - {series: 'rdma_devices{instance="a"}', values: 1x70}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x39 1x4 0x15}
      - {series: 'rdma:retired{instance="a", device="mlx5_0", port="1"}', values: _x20 1x4 stale}
      - {series: 'rdma_device_info{instance="a", device="mlx5_1", pci_address="0000:3b:00.0"}', values: 1x9 stale}
      - {series: 'rdma_port_up{instance="a", device="mlx5_1", port="1"}', values: 1x5 0x3 stale}
      - {series: 'rdma:retired{instance="a", device="mlx5_1"}', values: _x20 1x4 stale}
    promql_expr_test:
      - eval_time: 19m
        expr: count(ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{}', value: 3}
      - eval_time: 21m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 45m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 60m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", instance="a"}', value: 1}

  - name: a host taken out of service discovery is dropped
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x19 stale}
      - {series: 'up{job="hca-exporter", instance="b"}', values: 1x40}
      - {series: 'rdma_devices{instance="a"}', values: 1x19 stale}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x9 stale}
    promql_expr_test:
      - eval_time: 19m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", instance="a"}', value: 1}
      - eval_time: 40m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: []

  - name: a link's best width and a bond's members are remembered through an outage
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x4 stale _x39 1x15}
      - {series: 'rdma_device_info{instance="a", device="mlx5_0", board_id="MT_1"}', values: 1x4 stale _x39 1x15}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x4 stale _x39 1x15}
      - {series: 'rdma_port_width_lanes{instance="a", device="mlx5_0", port="1"}', values: 4x4 stale _x39 1x15}
      - {series: 'rdma_port_up{instance="a", device="bond", port="1"}', values: 1x4 stale _x39 1x15}
      - {series: 'rdma_ethernet_up{instance="a", device="bond", port="1", interface="eth2"}', values: 1x4 stale _x39 0x15}
    promql_expr_test:
      - {eval_time: 40m, expr: 'link:rdma_best:remembered or interface:rdma_was_up:remembered', exp_samples: []}
      - eval_time: 59m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDegraded", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="RdmaBondMemberDown", device="bond"}', value: 1}

  - name: a device that only manages planes may come and go
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 1x20}
      - {series: 'rdma_device_info{instance="a", device="smi0"}', values: 1x9 stale}
      - {series: 'rdma_device_role{instance="a", device="smi0", role="planes"}', values: 1x9 stale}
      - {series: 'rdma_device_info{instance="a", device="guest", pci_address="0000:00:05.0"}', values: 1x9 stale}
      - {series: 'rdma_device_role{instance="a", device="guest", role="virtual"}', values: 1x9 stale}
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[20m]))
        exp_samples:
          - {labels: '{alertname="RdmaAdapterGone", device="guest"}', value: 1}

  - name: a port that is seen down once as its driver reloads says nothing, and as its card dies only the card fires
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x20}
      - {series: 'rdma_devices{instance="a"}', values: 2x20}
      - {series: 'rdma_device_info{instance="a", device="reloaded", pci_address="0000:3b:00.0"}', values: 1x10 stale _x2 1x6}
      - {series: 'rdma_port_up{instance="a", device="reloaded", port="1"}', values: 1x9 0 stale _x2 1x6}
      - {series: 'rdma_device_info{instance="a", device="dead", pci_address="0000:5e:00.0"}', values: 1x10 stale}
      - {series: 'rdma_port_up{instance="a", device="dead", port="1"}', values: 1x9 0 stale}
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[20m]))
        exp_samples:
          - {labels: '{alertname="RdmaAdapterGone", device="dead"}', value: 1}

  - name: a dead link that comes back only as far as INIT fires as that, in place of the first alert
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_devices{instance="a"}', values: 1x30}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x20}
      - {series: 'rdma_port_state{instance="a", device="mlx5_0", port="1"}', values: 4x9 1x4 2x15}
    promql_expr_test:
      - eval_time: 22m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown"}', value: 1}
      - eval_time: 30m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortStuckInInit"}', value: 1}

  - name: a pulled cable raises one alert, whatever the port counts as it goes down
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x25}
      - {series: 'rdma_devices{instance="a"}', values: 1x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x9 1x5}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 1x15}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 900x15}
      - {series: 'rdma_port_transmit_discards_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 500+50x9 950x5}
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing"}[25m]))
        exp_samples:
          - {labels: '{alertname="RdmaPortDown"}', value: 1}

  - name: a link that retrains as its host boots says nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x9 0x2 1x12}
      - {series: 'process_start_time_seconds{job="hca-exporter", instance="a"}', values: 0x9 stale _x2 770x12}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 stale _x2 1x12}
      - {series: 'rdma_port_link_error_recoveries_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 stale _x2 1 4x11}
    promql_expr_test:
      - {eval_time: 25m, expr: 'count_over_time(ALERTS{alertstate="firing"}[25m])', exp_samples: []}
