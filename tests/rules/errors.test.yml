rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: symbol errors fire at 120 in an hour, and resolve an hour later
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x80}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 500x4 619x4 620x70}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x80}
      - {series: 'rdma_port_symbol_errors_total{instance="uncabled", device="mlx5_0", port="1"}', values: 0+500x80}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaSymbolErrors, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaSymbolErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: symbol_errors}
            exp_annotations:
              summary: mlx5_0 port 1 on a had 120 symbol errors in an hour
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmasymbolerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmasymbolerrors
      - {eval_time: 75m, alertname: RdmaSymbolErrors, exp_alerts: []}

  - name: receive errors fire at 10 in an hour, and resolve an hour later
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x80}
      - {series: 'rdma_port_receive_errors_total{instance="a", device="mlx5_0", port="1"}', values: 500x4 509x4 510x70}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x80}
      - {series: 'rdma_port_receive_errors_total{instance="uncabled", device="mlx5_0", port="1"}', values: 0+500x80}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaReceiveErrors, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaReceiveErrors
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: receive_errors}
            exp_annotations:
              summary: mlx5_0 port 1 on a received 10 bad packets in an hour
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmareceiveerrors
              runbook_url: http://localhost:9090/user/alerts.html#rdmareceiveerrors
      - {eval_time: 75m, alertname: RdmaReceiveErrors, exp_alerts: []}

  - name: discards fire at 100 in an hour, and resolve an hour later
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x80}
      - {series: 'rdma_port_transmit_discards_total{instance="a", device="mlx5_0", port="1"}', values: 500x4 599x4 600x70}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x80}
      - {series: 'rdma_port_transmit_discards_total{instance="uncabled", device="mlx5_0", port="1"}', values: 0+500x80}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaDiscards, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaDiscards
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: discards}
            exp_annotations:
              summary: mlx5_0 port 1 on a discarded 100 packets in an hour
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmadiscards
              runbook_url: http://localhost:9090/user/alerts.html#rdmadiscards
      - {eval_time: 75m, alertname: RdmaDiscards, exp_alerts: []}

  - name: link recoveries fire at 3 in an hour, and resolve an hour later
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x80}
      - {series: 'rdma_port_link_error_recoveries_total{instance="a", device="mlx5_0", port="1"}', values: 500x4 502x4 503x70}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x80}
      - {series: 'rdma_port_link_error_recoveries_total{instance="uncabled", device="mlx5_0", port="1"}', values: 0+500x80}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaLinkRecoveries, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaLinkRecoveries
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: link_recoveries}
            exp_annotations:
              summary: mlx5_0 port 1 on a retrained 3 times in an hour
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmalinkrecoveries
              runbook_url: http://localhost:9090/user/alerts.html#rdmalinkrecoveries
      - {eval_time: 75m, alertname: RdmaLinkRecoveries, exp_alerts: []}

  - name: retries exceeded fire at 1 in an hour, and resolve an hour later
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x80}
      - {series: 'rdma_port_retries_exceeded_total{instance="a", device="mlx5_0", port="1"}', values: 500x4 500x4 501x70}
    alert_rule_test:
      - {eval_time: 9m, alertname: RdmaRetriesExhausted, exp_alerts: []}
      - eval_time: 12m
        alertname: RdmaRetriesExhausted
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: retries_exceeded}
            exp_annotations:
              summary: Connections on mlx5_0 port 1 of a ran out of retries
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmaretriesexhausted
              runbook_url: http://localhost:9090/user/alerts.html#rdmaretriesexhausted
      - {eval_time: 75m, alertname: RdmaRetriesExhausted, exp_alerts: []}

  - name: a RoCE port's Ethernet counters feed the same alerts
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x9}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9}
      - {series: 'rdma_ethernet_crc_errors_total{instance="a", device="mlx5_0", port="1", interface="eth2"}', values: 0+5x9}
      - {series: 'rdma_ethernet_discards_total{instance="a", device="mlx5_0", port="1", interface="eth2", direction="receive"}', values: 0+50x9}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaReceiveErrors", instance="a"}', value: 1}
          - {labels: '{alertname="RdmaDiscards", instance="a"}', value: 1}

  - name: counters that restart, even from above zero, or that are first seen high, fire nothing
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x30}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x30}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 9000x9 stale _x2 400x17}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 40x9 stale _x2 3x17}
      - {series: 'rdma_port_retries_exceeded_total{instance="a", device="mlx5_0", port="1"}', values: _x10 70x20}
      - {series: 'rdma_pcie_errors_total{instance="a", device="mlx5_0", class="fatal"}', values: 5x9 0x20}
    promql_expr_test:
      - eval_time: 30m
        expr: count_over_time(ALERTS[30m])
        exp_samples: []

  - name: an error alert does not resolve while the exporter restarts
    interval: 1m
    input_series:
      - {series: 'up{job="hca-exporter", instance="a"}', values: 1x9 0 1x9}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 stale 1x9}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 0 500x8 stale 500x9}
      - {series: 'rdma_port_counters_saturated{instance="a", device="mlx5_0", port="1", counter="vl15_dropped"}', values: 1x9 stale 1x9}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaSymbolErrors", instance="a"}', value: 1}
          - {labels: '{alertname="RdmaCounterSaturated", instance="a"}', value: 1}

  - name: a full error counter fires beside its rate alert; a full wait or traffic counter does not
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x20}
      - {series: 'rdma_port_counters_saturated{instance="a", device="mlx5_0", port="1", counter="symbol_errors"}', values: _x5 1x4 stale}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 60000x4 65535x4 0x10}
      - {series: 'rdma_port_counters_saturated{instance="a", device="mlx5_0", port="1", counter="transmit_wait_ticks"}', values: 1x20}
      - {series: 'rdma_port_counters_saturated{instance="a", device="mlx5_0", port="1", counter="receive_bytes"}', values: 1x20}
      - {series: 'rdma_port_up{instance="uncabled", device="mlx5_0", port="1"}', values: 0x20}
      - {series: 'rdma_port_counters_saturated{instance="uncabled", device="mlx5_0", port="1", counter="symbol_errors"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: RdmaCounterSaturated, exp_alerts: []}
      - eval_time: 8m
        alertname: RdmaCounterSaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, counter: symbol_errors}
            exp_annotations:
              summary: symbol_errors of mlx5_0 port 1 on a is full and hides new errors
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmacountersaturated
              runbook_url: http://localhost:9090/user/alerts.html#rdmacountersaturated
      - {eval_time: 13m, alertname: RdmaCounterSaturated, exp_alerts: []}
    promql_expr_test:
      - eval_time: 8m
        expr: count(ALERTS{alertname="RdmaSymbolErrors", alertstate="firing"})
        exp_samples:
          - {labels: '{}', value: 1}

  - name: pause is judged by time where the driver gives it, else by frames, and a burst is let pass
    interval: 1m
    input_series:
      - {series: 'rdma_ethernet_pause_seconds_total{instance="a", device="mlx5_0", port="1", interface="eth2", direction="receive", priority="3"}', values: 0+6x30}
      - {series: 'rdma_ethernet_pause_frames_total{instance="b", device="mlx5_0", port="1", interface="eth2", direction="receive", priority="3"}', values: 0+120000x30}
      - {series: 'rdma_ethernet_pause_seconds_total{instance="brief", device="mlx5_0", port="1", interface="eth2", direction="receive", priority="3"}', values: 0+0.1x30}
      - {series: 'rdma_ethernet_pause_frames_total{instance="brief", device="mlx5_0", port="1", interface="eth2", direction="receive", priority="3"}', values: 0+120000x30}
      - {series: 'rdma_ethernet_pause_seconds_total{instance="burst", device="mlx5_0", port="1", interface="eth2", direction="receive", priority="3"}', values: 0x9 50x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaSustainedPause, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaSustainedPause
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, device: mlx5_0, port: 1, interface: eth2, direction: receive, priority: 3}
            exp_annotations:
              summary: eth2 on a keeps pausing (receive, priority 3)
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmasustainedpause
              runbook_url: http://localhost:9090/user/alerts.html#rdmasustainedpause
          - exp_labels: {severity: warning, instance: b, device: mlx5_0, port: 1, interface: eth2, direction: receive, priority: 3}
            exp_annotations:
              summary: eth2 on b keeps pausing (receive, priority 3)
              description: Host b, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmasustainedpause
              runbook_url: http://localhost:9090/user/alerts.html#rdmasustainedpause

  - name: congestion shows as notifications or as waiting, and not as a full wait counter
    interval: 1m
    input_series:
      - {series: 'rdma_port_cnp_received_total{instance="a", device="mlx5_0", port="1"}', values: 0+1200000x30}
      - {series: 'rdma_port_transmit_wait_ticks_total{instance="b", device="mlx5_0", port="1"}', values: 0+120000000x30}
      - {series: 'rdma_port_transmit_wait_ticks_total{instance="full", device="mlx5_0", port="1"}', values: 4294967295x30}
      - {series: 'rdma_port_cnp_received_total{instance="light", device="mlx5_0", port="1"}', values: 0+6000x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: RdmaSustainedCongestion, exp_alerts: []}
      - eval_time: 25m
        alertname: RdmaSustainedCongestion
        exp_alerts:
          - exp_labels: {severity: info, instance: a, device: mlx5_0, port: 1}
            exp_annotations:
              summary: The fabric keeps holding back mlx5_0 port 1 on a
              description: Host a, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmasustainedcongestion
              runbook_url: http://localhost:9090/user/alerts.html#rdmasustainedcongestion
          - exp_labels: {severity: info, instance: b, device: mlx5_0, port: 1}
            exp_annotations:
              summary: The fabric keeps holding back mlx5_0 port 1 on b
              description: Host b, adapter mlx5_0, port 1.
              runbook: docs/alerts.md#rdmasustainedcongestion
              runbook_url: http://localhost:9090/user/alerts.html#rdmasustainedcongestion
