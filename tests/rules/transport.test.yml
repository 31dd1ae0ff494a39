rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: sustained ACK timeouts or sequence NAKs fire once for a port; a burst or a trickle does not
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="mlx5_0", port="1"}', values: 0+120x25}
      - {series: 'rdma_port_sequence_naks_total{instance="a", device="mlx5_0", port="1"}', values: 0+600x25}
      - {series: 'rdma_port_sequence_naks_total{instance="a", device="naks", port="1"}', values: 0+120x25}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="timeouts", port="1"}', values: 0+120x25}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="burst", port="1"}', values: 0x4 90000x20}
      - {series: 'rdma_port_sequence_naks_total{instance="a", device="trickle", port="1"}', values: 0+5x25}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaRetransmissions, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaRetransmissions
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: mlx5_0 port 1 on a keeps sending packets again
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaretransmissions
              runbook_url: http://localhost:9090/user/alerts.html#rdmaretransmissions
          - exp_labels: {severity: warning, instance: a, device: naks, port: 1}
            exp_annotations:
              summary: naks port 1 on a keeps sending packets again
              description: Host a, adapter naks, port 1.
              runbook: docs/alerts.md#rdmaretransmissions
              runbook_url: http://localhost:9090/user/alerts.html#rdmaretransmissions
          - exp_labels: {severity: warning, instance: a, device: timeouts, port: 1}
            exp_annotations:
              summary: timeouts port 1 on a keeps sending packets again
              description: Host a, adapter timeouts, port 1.
              runbook: docs/alerts.md#rdmaretransmissions
              runbook_url: http://localhost:9090/user/alerts.html#rdmaretransmissions

  - name: completions that keep failing fire on either side, and flushed ones do not
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_port_retries_exceeded_total{instance="a", device="mlx5_0", port="1"}', values: 0x25}
      - {series: 'rdma_port_hw_req_cqe_error_total{instance="a", device="mlx5_0", port="1"}', values: 0+90x25}
      - {series: 'rdma_port_hw_req_cqe_flush_error_total{instance="a", device="mlx5_0", port="1"}', values: 0+60x25}
      - {series: 'rdma_port_hw_resp_cqe_error_total{instance="a", device="responder", port="1"}', values: 0+30x25}
      - {series: 'rdma_port_hw_req_cqe_error_total{instance="a", device="flushed", port="1"}', values: 0+900x25}
      - {series: 'rdma_port_hw_req_cqe_flush_error_total{instance="a", device="flushed", port="1"}', values: 0+900x25}
      - {series: 'rdma_port_hw_resp_cqe_error_total{instance="a", device="flushed", port="1"}', values: 0+900x25}
      - {series: 'rdma_port_hw_resp_cqe_flush_error_total{instance="a", device="flushed", port="1"}', values: 0+900x25}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaFailedCompletions, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaFailedCompletions
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: Work requests keep failing on mlx5_0 port 1 on a
              runbook: docs/alerts.md#rdmafailedcompletions
              runbook_url: http://localhost:9090/user/alerts.html#rdmafailedcompletions
          - exp_labels: {severity: warning, instance: a, device: responder, port: 1}
            exp_annotations:
              summary: Work requests keep failing on responder port 1 on a
              runbook: docs/alerts.md#rdmafailedcompletions
              runbook_url: http://localhost:9090/user/alerts.html#rdmafailedcompletions
      - {eval_time: 25m, alertname: RdmaRetriesExhausted, exp_alerts: []}

  - name: a connection that gives up fires on drivers with no retries_exceeded; a failure without timeouts does not
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x12}
      - {series: 'rdma_port_hw_req_cqe_error_total{instance="a", device="mlx5_0", port="1"}', values: 0x4 65x7}
      - {series: 'rdma_port_hw_req_cqe_flush_error_total{instance="a", device="mlx5_0", port="1"}', values: 0x4 64x7}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="mlx5_0", port="1"}', values: 0x4 7x7}
      - {series: 'rdma_port_hw_req_cqe_error_total{instance="a", device="bad_key", port="1"}', values: 0x4 1x7}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="bad_key", port="1"}', values: 3x12}
      - {series: 'rdma_port_hw_req_cqe_error_total{instance="a", device="timeouts_unknown", port="1"}', values: 0x4 1x7}
      - {series: 'rdma_device_hw_req_cqe_error_total{instance="a", device="switchdev"}', values: 0x4 65x7}
      - {series: 'rdma_device_hw_req_cqe_flush_error_total{instance="a", device="switchdev"}', values: 0x4 64x7}
      - {series: 'rdma_port_ack_timeouts_total{instance="a", device="switchdev", port="4"}', values: 0x4 7x7}
      - {series: 'rdma_port_hw_unresponsive_remote_events_total{instance="a", device="efa_0", port="1"}', values: 0x4 1x7}
      - {series: 'rdma_port_hw_sq_num_tree_total{instance="a", device="mlx4_0", port="1"}', values: 0x4 1x7}
      - {series: 'rdma_device_hw_sq_num_tree_total{instance="a", device="mlx4_0"}', values: 0x4 1x7}
      - {series: 'rdma_device_hw_sq_num_tree_total{instance="a", device="mlx4_1"}', values: 0x4 1x7}
    promql_expr_test:
      - eval_time: 12m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[12m]))
        exp_samples:
          - {labels: '{alertname="RdmaRetriesExhausted", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="RdmaRetriesExhausted", device="switchdev"}', value: 1}
          - {labels: '{alertname="RdmaRetriesExhausted", device="efa_0"}', value: 1}
          - {labels: '{alertname="RdmaRetriesExhausted", device="mlx4_0"}', value: 1}
          - {labels: '{alertname="RdmaRetriesExhausted", device="mlx4_1"}', value: 1}

  - name: receive discards fire once for a port, EFA's drops among them
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x9}
      - {series: 'rdma_port_up{instance="a", device="efa_0", port="1"}', values: 1x9}
      - {series: 'rdma_port_hw_rx_drops_total{instance="a", device="efa_0", port="1"}', values: 0+50x9}
      - {series: 'rdma_port_up{instance="a", device="vendor", port="1"}', values: 1x9}
      - {series: 'rdma_port_receive_discards_total{instance="a", device="vendor", port="1"}', values: 0+50x9}
      - {series: 'rdma_port_up{instance="a", device="bnxt_re0", port="1"}', values: 1x9}
      - {series: 'rdma_port_hw_rx_roce_discards_total{instance="a", device="bnxt_re0", port="1"}', values: 0+50x9}
      - {series: 'rdma_port_up{instance="a", device="bnxt_re1", port="1"}', values: 1x9}
      - {series: 'rdma_port_hw_rx_roce_discards_total{instance="a", device="bnxt_re1", port="1"}', values: 0+50x9}
      - {series: 'rdma_ethernet_discards_total{instance="a", device="bnxt_re1", port="1", interface="eth2", direction="receive"}', values: 0+50x9}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[9m]))
        exp_samples:
          - {labels: '{alertname="RdmaDiscards", device="efa_0"}', value: 1}
          - {labels: '{alertname="RdmaDiscards", device="vendor"}', value: 1}
          - {labels: '{alertname="RdmaDiscards", device="bnxt_re0"}', value: 1}
          - {labels: '{alertname="RdmaDiscards", device="bnxt_re1"}', value: 1}

  - name: sustained FEC failures fire, and those of a link that is training do not
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x25}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 50e9x25}
      - {series: 'rdma_ethernet_fec_failures_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0+6x25}
      - {series: 'rdma_port_up{instance="a", device="trained", port="1"}', values: 1x25}
      - {series: 'rdma_ethernet_fec_failures_total{instance="a", device="trained", port="1", interface="eth3"}', values: 0 5000x24}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaFecFailures, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaFecFailures
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, interface: eth2}
            exp_annotations:
              summary: eth2 on a keeps getting errors that FEC cannot correct
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmafecfailures
              runbook_url: http://localhost:9090/user/alerts.html#rdmafecfailures
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname, instance) (last_over_time(ALERTS{alertstate="firing"}[25m]))
        exp_samples:
          - {labels: '{alertname="RdmaFecFailures", instance="a"}', value: 1}

  - name: a bad cable raises one alert, not one for each of its effects
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x25}
      - {series: 'rdma_port_rate_bytes_per_second{instance="a", device="mlx5_0", port="1"}', values: 50e9x25}
      - {series: 'rdma_ethernet_fec_failures_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0+6000x25}
      - {series: 'rdma_ethernet_crc_errors_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0+600x25}
      - {series: 'rdma_port_sequence_naks_total{instance="a", device="mlx5_0", port="1"}', values: 0+600x25}
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname, instance) (last_over_time(ALERTS{alertstate="firing"}[25m]))
        exp_samples:
          - {labels: '{alertname="RdmaReceiveErrors", instance="a"}', value: 1}

  - name: of symbol errors, receive errors and recoveries, the first to fire keeps the port, and then the next takes over
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x70}
      - {series: 'rdma_port_up{instance="a", device="together", port="1"}', values: 1x70}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="together", port="1"}', values: 0+200x70}
      - {series: 'rdma_port_receive_errors_total{instance="a", device="together", port="1"}', values: 0+20x70}
      - {series: 'rdma_port_link_error_recoveries_total{instance="a", device="together", port="1"}', values: 0+3x70}
      - {series: 'rdma_port_up{instance="a", device="in_turn", port="1"}', values: 1x70}
      - {series: 'rdma_port_link_error_recoveries_total{instance="a", device="in_turn", port="1"}', values: 0x2 3x67}
      - {series: 'rdma_port_receive_errors_total{instance="a", device="in_turn", port="1"}', values: 0+2x70}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="in_turn", port="1"}', values: 0+10x70}
      - {series: 'rdma_port_sequence_naks_total{instance="a", device="in_turn", port="1"}', values: 0+600x70}
    promql_expr_test:
      - eval_time: 60m
        expr: count by (alertname, device) (last_over_time(ALERTS{alertstate="firing"}[1h]))
        exp_samples:
          - {labels: '{alertname="RdmaSymbolErrors", device="together"}', value: 1}
          - {labels: '{alertname="RdmaLinkRecoveries", device="in_turn"}', value: 1}
      - eval_time: 70m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaSymbolErrors", device="together"}', value: 1}
          - {labels: '{alertname="RdmaSymbolErrors", device="in_turn"}', value: 1}

  - name: in switchdev mode, completions that keep failing fire for the device
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_device_hw_resp_cqe_error_total{instance="a", device="mlx5_0"}', values: 0+90x25}
      - {series: 'rdma_device_hw_resp_cqe_flush_error_total{instance="a", device="mlx5_0"}', values: 0+60x25}
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaFailedCompletions", device="mlx5_0"}', value: 1}
