rule_files: [../../config/prometheus/hca-exporter.rules.yml]
tests:
  - name: 1,200 symbol errors an hour fire without a break, though they are cleared every 5 minutes
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x29}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x29}
      - {series: 'rdma_port_symbol_errors_total{instance="a", device="mlx5_0", port="1"}', values: 0+20x4 0+20x4 0+20x4 0+20x4 0+20x4 0+20x4}
    promql_expr_test:
      - eval_time: 29m
        expr: count(count_over_time(ALERTS{alertname="RdmaSymbolErrors"}[14m30s]) == 15)
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a reset through the admin API resolves its own port, even where clearing is routine
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x29}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x29}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0 1 0 1 0 1 0 1 1 1 0x19}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mlx5_0", port="1", target="port_errors"}', values: _x10 600x19}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="2"}', values: 1x29}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="2"}', values: 0 1 0 1 0 1 0 1 1 1 0x19}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mlx5_0", port="2", target="port_wait"}', values: _x10 600x19}
    promql_expr_test:
      - eval_time: 9m
        expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortFlapping", port="1"}', value: 1}
          - {labels: '{alertname="RdmaPortFlapping", port="2"}', value: 1}
      - eval_time: 20m
        expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortFlapping", port="2"}', value: 1}

  - name: flaps count while Prometheus cannot scrape
    interval: 1m
    input_series:
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x4 stale _x19 1x5}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 3x4 stale _x19 6x5}
    promql_expr_test:
      - eval_time: 28m
        expr: sum(port:rdma_flaps:increase1d)
        exp_samples:
          - {labels: '{}', value: 3}

  - name: a clock that is 8 hours ahead delays no alert, and makes no baseline last
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'rdma_devices{instance="a"}', values: 2x25}
      - {series: 'process_start_time_seconds{instance="a", job="hca-exporter"}', values: 28800x25}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 0x15}
      - {series: 'rdma_port_up{instance="a", device="mlx5_1", port="1"}', values: 1x25}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_1", port="1"}', values: 0x14 2x10}
      - {series: 'hca_exporter_reset_timestamp_seconds{instance="a", device="mlx5_1", target="baseline"}', values: _x5 29100x20}
    promql_expr_test:
      - eval_time: 13m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", device="mlx5_0"}', value: 1}
      - eval_time: 17m
        expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="RdmaPortDown", device="mlx5_0"}', value: 1}
          - {labels: '{alertname="RdmaPortFlapping", device="mlx5_1"}', value: 1}

  - name: a clock that is 8 hours behind does not turn a boot into flaps
    interval: 1m
    input_series:
      - {series: 'up{instance="a", job="hca-exporter"}', values: 1x25}
      - {series: 'process_start_time_seconds{instance="a", job="hca-exporter"}', values: -28800x9 stale _x2 -28030x12}
      - {series: 'rdma_port_up{instance="a", device="mlx5_0", port="1"}', values: 1x9 stale _x2 1x12}
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 stale _x2 1 3x11}
    promql_expr_test:
      - {eval_time: 25m, expr: 'count by (alertname, instance) (last_over_time(ALERTS{alertstate="firing"}[25m]))', exp_samples: []}

  - name: a job that ended before the flap, or began after it, is not listed
    interval: 1m
    input_series:
      - {series: 'rdma_port_link_downed_total{instance="a", device="mlx5_0", port="1"}', values: 0x9 1x10}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_0", kind="slurm", workload="before", type="mr"}', values: 8x8 stale}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_0", kind="slurm", workload="during", type="mr"}', values: 8x20}
      - {series: 'rdma_workload_resources{instance="a", device="mlx5_0", kind="slurm", workload="after", type="mr"}', values: _x11 8x9}
    promql_expr_test:
      - eval_time: 20m
        expr: group by (workload) (last_over_time(workload:rdma_flap:timestamp[1d]))
        exp_samples:
          - {labels: '{workload="during"}', value: 1}

  - name: a fault's lease ends on time though the host's clock is 8 hours wrong, and the exporter falls silent
    interval: 1m
    input_series:
      - {series: 'up{instance="ahead", job="hca-exporter"}', values: 1x4 0x10}
      - {series: 'rdma_hfi1_fault_armed{instance="ahead", device="hfi1_0"}', values: 1x4 stale}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="ahead", device="hfi1_0"}', values: 29400x4 stale}
      - {series: 'hca_exporter_fault_remaining_seconds{instance="ahead", device="hfi1_0"}', values: 600-60x4 stale}
      - {series: 'up{instance="behind", job="hca-exporter"}', values: 1x15}
      - {series: 'rdma_hfi1_fault_armed{instance="behind", device="hfi1_0"}', values: 1x15}
      - {series: 'hca_exporter_fault_expiry_timestamp_seconds{instance="behind", device="hfi1_0"}', values: -28200x15}
      - {series: 'hca_exporter_fault_remaining_seconds{instance="behind", device="hfi1_0"}', values: 600-60x15}
    promql_expr_test:
      - {eval_time: 9m, expr: 'count_over_time(ALERTS{alertname="RdmaFaultUnattended"}[9m])', exp_samples: []}
      - eval_time: 13m
        expr: count by (instance) (ALERTS{alertname="RdmaFaultUnattended", alertstate="firing"})
        exp_samples:
          - {labels: '{instance="ahead"}', value: 1}
          - {labels: '{instance="behind"}', value: 1}
