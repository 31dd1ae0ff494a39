# Alerts for hca-exporter, and the recorded series that they and the dashboards use. They expect
# the scrape job "hca-exporter" and one `instance` a host. docs/alerts.md is the runbook.
groups:
  - name: hca-exporter-thresholds
    rules:
      - {record: "rdma:threshold", labels: {name: flaps_per_day}, expr: "2"}
      - {record: "rdma:threshold", labels: {name: symbol_errors_per_hour}, expr: "120"}
      - {record: "rdma:threshold", labels: {name: receive_errors_per_hour}, expr: "10"}
      - {record: "rdma:threshold", labels: {name: discards_per_hour}, expr: "100"}
      - {record: "rdma:threshold", labels: {name: link_recoveries_per_hour}, expr: "3"}
      - {record: "rdma:threshold", labels: {name: retries_exceeded_per_hour}, expr: "1"}
      - {record: "rdma:threshold", labels: {name: pcie_correctable_per_hour}, expr: "100"}
      - {record: "rdma:threshold", labels: {name: celsius_below_critical}, expr: "10"}
      - {record: "rdma:threshold", labels: {name: celsius_without_limit}, expr: "95"}
      - {record: "rdma:threshold", labels: {name: paused_ratio}, expr: "0.05"}
      - {record: "rdma:threshold", labels: {name: pause_frames_per_second}, expr: "1000"}
      - {record: "rdma:threshold", labels: {name: cnp_per_second}, expr: "10000"}
      - {record: "rdma:threshold", labels: {name: wait_ticks_per_second}, expr: "1000000"}
      - {record: "rdma:threshold", labels: {name: command_failures_per_15m}, expr: "5"}
      - {record: "rdma:threshold", labels: {name: command_failure_ratio}, expr: "0.05"}
      - {record: "rdma:threshold", labels: {name: resource_use_ratio}, expr: "0.9"}
      - {record: "rdma:threshold", labels: {name: fewest_fellows}, expr: "3"}

  # A "remembered" series is written from its own last value, so it outlives any look-back window;
  # [1d] only bridges an outage of Prometheus. Order matters here, and the first match of `or` wins.
  - name: hca-exporter-memory
    interval: 1m
    rules:
      - record: instance:rdma_watched:present
        expr: group by (instance) (last_over_time(up{job="hca-exporter"}[15m]))
      # Five minutes past a boot, when drivers have loaded and links have trained.
      - record: instance:rdma_settled:present
        expr: |
          group by (instance) (rdma_devices and on (instance) rdma_devices offset 5m)
          unless on (instance) time() - process_start_time_seconds{job="hca-exporter"} < 300
      - record: port:rdma_retired:present
        expr: |
          group by (instance, device, port) (
            rdma:retired{port!=""}
            or (rdma_port_up or port:rdma_health:remembered or link:rdma_best:remembered)
              and on (instance, device) rdma:retired{port=""})
      # 0 retired, 1 has been up, 2 dead. Virtual functions come and go, and are never learnt.
      - record: port:rdma_health:remembered
        expr: |
          0 * (port:rdma_health:remembered or rdma_port_up) and on (instance, device, port) port:rdma_retired:present
          or on (instance, device, port)
            (rdma_port_up == 1 unless rdma_port_representor unless on (instance, device) rdma_device_info{parent_pci_address!=""})
          or on (instance, device, port) (
            2 + (max_over_time(rdma_port_up[2m]) == 0)
            and on (instance, device, port) port:rdma_health:remembered > 0
            and on (instance) instance:rdma_settled:present
            unless on (instance, device, port) (
              (rdma_port_state >= 2) <= 3 unless on (instance, device, port) rdma_port_info{link_layer="Ethernet"}))
          or on (instance, device, port) (
            (port:rdma_health:remembered or on (instance, device, port) last_over_time(port:rdma_health:remembered[1d])) > 0
            and on (instance) instance:rdma_watched:present)
      # The same values. A card is known by its PCI address, since names move. A bond takes in the
      # card's other functions, and an adapter whose identity cannot be read is still there.
      - record: device:rdma_health:remembered
        expr: |
          0 * device:rdma_health:remembered and on (instance, device) rdma:retired{port=""}
          or on (instance, device, pci_address) (
            group without (firmware_version, board_id, hca_type, node_guid, sys_image_guid, numa_node, driver) (
              label_replace(rdma_device_info{parent_pci_address=""}, "slot", "$1", "pci_address", "(.*)\\..")))
          or on (instance, device, pci_address) (
            0 * (device:rdma_health:remembered > 0) and on (instance, pci_address) rdma_device_info{pci_address!=""}
            or 0 * (device:rdma_health:remembered > 0) and on (instance, slot)
              label_replace(rdma_device_info{device=~".*bond.*", pci_address!=""}, "slot", "$1", "pci_address", "(.*)\\.."))
          or on (instance, device, pci_address) (
            2 * (device:rdma_health:remembered == 1) and on (instance) instance:rdma_settled:present
            unless on (instance, device, pci_address) last_over_time(rdma_device_info[5m])
            unless on (instance, device) hca_exporter_collector_success{collector="device"} == 0)
          or on (instance, device, pci_address) (
            (device:rdma_health:remembered or on (instance, device, pci_address) last_over_time(device:rdma_health:remembered[1d])) > 0
            and on (instance) instance:rdma_watched:present)
      - record: link:rdma_best:remembered
        expr: |
          0 * link:rdma_best:remembered and on (instance, device, port) port:rdma_retired:present
          or max by (instance, device, port, measure) (link:rdma_size:current or last_over_time(link:rdma_best:remembered[1d]) > 0)
            and on (instance) instance:rdma_watched:present
      - record: interface:rdma_was_up:remembered
        expr: |
          0 * interface:rdma_was_up:remembered and on (instance, device, port) port:rdma_retired:present
          or max by (instance, device, port, interface) (rdma_ethernet_up == 1 or last_over_time(interface:rdma_was_up:remembered[1d]) > 0)
            and on (instance) instance:rdma_watched:present
      # These two wait in the rules above, not in `for`, which a restart of Prometheus would begin again.
      - alert: RdmaPortDown
        expr: port:rdma_health:remembered == 2
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} was up and is down"
          runbook: docs/alerts.md#rdmaportdown
      - alert: RdmaAdapterGone
        expr: max without (slot) (device:rdma_health:remembered) == 2
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} has gone from {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmaadaptergone

  # Counts are "latest minus lowest": exact where increase() extrapolates, and 0 once a counter is
  # cleared. last_over_time carries a value over a restart of the exporter.
  - name: hca-exporter-links
    rules:
      - record: port:rdma_in_use:present
        expr: |
          group by (instance, device, port) (rdma_port_up == 1 unless rdma_port_representor or port:rdma_health:remembered > 0)
          unless on (instance, device) rdma_device_info{parent_pci_address!=""}
          unless port:rdma_retired:present
      # Port and PCIe links under one name, so that one rule remembers them all.
      - record: link:rdma_size:current
        expr: |
          ( ( label_replace(last_over_time(rdma_port_rate_bytes_per_second[2m]), "measure", "rate", "", "")
              or label_replace(last_over_time(rdma_port_width_lanes[2m]), "measure", "width", "", "")
            ) and on (instance, device, port) port:rdma_in_use:present
            or label_replace(label_replace(last_over_time(rdma_pcie_link_transfers_per_second[2m]), "measure", "rate", "", ""), "port", "pcie", "", "")
          ) * on (instance, device) group_left (hca_type, board_id)
            topk by (instance, device) (1, last_over_time(rdma_device_info{parent_pci_address=""}[2m]))
      - record: link:rdma_degraded:ratio
        expr: |
          link:rdma_size:current / on (instance, device, port, measure) group_left () (link:rdma_best:remembered > 0) < 1
          or label_replace(label_replace(
              rdma_pcie_link_width_lanes / rdma_pcie_link_max_width_lanes < 1, "port", "pcie", "", ""), "measure", "width", "", "")
            unless on (instance, device) (rdma:retired{port=~"pcie|"} or rdma_device_info{parent_pci_address!=""})
      - record: instance:rdma_ports_up:sum
        expr: |
          sum without (device, port) (
            (rdma_port_up unless rdma_port_representor) * on (instance, device) group_left (hca_type, board_id)
            topk by (instance, device) (1, rdma_device_info{parent_pci_address=""}))
      - record: port:rdma_link_downed:latest
        expr: last_over_time(rdma_port_link_downed_total[5m]) or last_over_time(rdma_ethernet_link_downed_total[5m])
      # A baseline stands in for clearing, on ports whose counters cannot be cleared. It follows a counter
      # down, and for five minutes after a start it follows it up, as a booting host bounces its links.
      - record: port:rdma_link_downed:at_baseline
        expr: |
          port:rdma_link_downed:latest
          and on (instance, device) time() - hca_exporter_reset_timestamp_seconds{target="baseline"} < 180
          or (port:rdma_link_downed:latest - last_over_time(port:rdma_link_downed:increase1d[1h]) or port:rdma_link_downed:latest)
            and on (instance) time() - process_start_time_seconds{job="hca-exporter"} < 300
          or port:rdma_link_downed:latest < last_over_time(port:rdma_link_downed:at_baseline[1d])
      - record: port:rdma_link_downed:increase1d
        expr: |
          min without (since) (
            label_replace(port:rdma_link_downed:latest - last_over_time(port:rdma_link_downed:at_baseline[1d]) >= 0, "since", "baseline", "", "")
            or port:rdma_link_downed:latest
              - (min_over_time(rdma_port_link_downed_total[1d]) or min_over_time(rdma_ethernet_link_downed_total[1d])))
      - record: port:rdma_flaps:increase1d
        expr: max without (interface) (port:rdma_link_downed:increase1d) > 0 and on (instance, device, port) port:rdma_in_use:present
      - record: workload:rdma_flap:timestamp
        expr: |
          time() * group without (type) (last_over_time(rdma_workload_resources[5m]))
          and on (instance, device) (
            port:rdma_link_downed:latest > (min_over_time(rdma_port_link_downed_total[3m]) or min_over_time(rdma_ethernet_link_downed_total[3m])))
      - alert: RdmaPortFlapping
        expr: port:rdma_flaps:increase1d >= scalar(rdma:threshold{name="flaps_per_day"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} went down {{ $value }} times in a day"
          runbook: docs/alerts.md#rdmaportflapping
      - alert: RdmaBondMemberDown
        expr: |
          last_over_time(rdma_ethernet_up[2m]) == 0
          and on (instance, device, port, interface) interface:rdma_was_up:remembered > 0
          and on (instance, device, port) last_over_time(rdma_port_up[2m]) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.interface }} under {{ $labels.device }} on {{ $labels.instance }} was up and is down"
          runbook: docs/alerts.md#rdmabondmemberdown
      # Ethernet has no subnet manager: an iWARP port is in INIT while its interface has no IPv4 address.
      - alert: RdmaPortStuckInInit
        expr: |
          (last_over_time(rdma_port_state[2m]) >= 2) <= 3
          unless on (instance, device, port) last_over_time(rdma_port_info{link_layer="Ethernet"}[2m])
          unless on (instance, device) rdma_device_info{parent_pci_address!=""}
          unless on (instance, device, port) port:rdma_retired:present
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has a link that no subnet manager has activated"
          runbook: docs/alerts.md#rdmaportstuckininit
      # A narrow link is slow too, so only its width is reported.
      - alert: RdmaPortDegraded
        expr: |
          link:rdma_size:current{measure="width"} < on (instance, device, port, measure) group_left link:rdma_best:remembered
          or on (instance, device, port)
          link:rdma_size:current{port!="pcie"} < on (instance, device, port, measure) group_left link:rdma_best:remembered
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has less {{ $labels.measure }} than it had"
          runbook: docs/alerts.md#rdmaportdegraded
      - alert: RdmaPortBelowFellows
        expr: |
          bottomk by (instance, device, port) (1,
            link:rdma_size:current{port!="pcie"} < on (cluster, pool, hca_type, board_id, device, port, measure) group_left () (
              quantile by (cluster, pool, hca_type, board_id, device, port, measure) (0.25, link:rdma_size:current)
              and count by (cluster, pool, hca_type, board_id, device, port, measure) (link:rdma_size:current)
                >= scalar(rdma:threshold{name="fewest_fellows"})))
          unless on (instance, device, port) link:rdma_size:current < on (instance, device, port, measure) group_left link:rdma_best:remembered
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has less {{ $labels.measure }} than on similar hosts"
          runbook: docs/alerts.md#rdmaportbelowfellows
      # A host with under half the usual number of ports fitted is taken for another kind of machine.
      - alert: RdmaHostFewerPorts
        expr: |
          instance:rdma_ports_up:sum < on (cluster, pool, hca_type, board_id) group_left () (
            quantile by (cluster, pool, hca_type, board_id) (0.25, instance:rdma_ports_up:sum)
            and count by (cluster, pool, hca_type, board_id) (instance:rdma_ports_up:sum) >= scalar(rdma:threshold{name="fewest_fellows"}))
          unless on (instance, hca_type, board_id) (
            2 * count by (cluster, pool, instance, hca_type, board_id) (
              rdma_port_up * on (instance, device) group_left (hca_type, board_id) topk by (instance, device) (1, rdma_device_info))
            < on (cluster, pool, hca_type, board_id) group_left quantile by (cluster, pool, hca_type, board_id) (0.5, instance:rdma_ports_up:sum))
          unless on (instance) (port:rdma_health:remembered == 2 or device:rdma_health:remembered == 2 or rdma:retired{port!="pcie"})
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has fewer active ports ({{ $value }}) than similar hosts"
          runbook: docs/alerts.md#rdmahostfewerports
      # A fast card in an older slot is fine for as long as the slot can carry its ports.
      - alert: RdmaPcieDowngraded
        expr: |
          group without (port, measure, hca_type, board_id) (
            (last_over_time(rdma_pcie_link_width_lanes[2m]) > 0) < last_over_time(rdma_pcie_link_max_width_lanes[2m])
            or link:rdma_size:current{port="pcie"} < on (instance, device, port, measure) group_left link:rdma_best:remembered
            or last_over_time(rdma_pcie_link_transfers_per_second[2m]) < last_over_time(rdma_pcie_link_max_transfers_per_second[2m])
              and last_over_time(rdma_pcie_link_transfers_per_second[2m]) * (last_over_time(rdma_pcie_link_width_lanes[2m]) > 0) / 8
                < on (instance, device) group_left sum by (instance, device) (link:rdma_size:current{measure="rate", port!="pcie"}))
          unless on (instance, device) (rdma:retired{port=~"pcie|"} or rdma_device_info{parent_pci_address!=""})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The PCIe link of {{ $labels.device }} on {{ $labels.instance }} is narrower or slower than it should be"
          runbook: docs/alerts.md#rdmapciedowngraded

  - name: hca-exporter-errors
    rules:
      - record: port:rdma_errors:increase1h
        labels: {counter: symbol_errors}
        expr: last_over_time(rdma_port_symbol_errors_total[5m]) - min_over_time(rdma_port_symbol_errors_total[1h]) > 0
      - record: port:rdma_errors:increase1h
        labels: {counter: receive_errors}
        expr: |
          last_over_time(rdma_port_receive_errors_total[5m]) - min_over_time(rdma_port_receive_errors_total[1h]) > 0
          or last_over_time(rdma_ethernet_crc_errors_total[5m]) - min_over_time(rdma_ethernet_crc_errors_total[1h]) > 0
      - record: port:rdma_errors:increase1h
        labels: {counter: discards}
        expr: |
          last_over_time(rdma_port_transmit_discards_total[5m]) - min_over_time(rdma_port_transmit_discards_total[1h]) > 0
          or last_over_time(rdma_ethernet_discards_total[5m]) - min_over_time(rdma_ethernet_discards_total[1h]) > 0
      - record: port:rdma_errors:increase1h
        labels: {counter: link_recoveries}
        expr: last_over_time(rdma_port_link_error_recoveries_total[5m]) - min_over_time(rdma_port_link_error_recoveries_total[1h]) > 0
      - record: port:rdma_errors:increase1h
        labels: {counter: retries_exceeded}
        expr: last_over_time(rdma_port_retries_exceeded_total[5m]) - min_over_time(rdma_port_retries_exceeded_total[1h]) > 0
      - alert: RdmaSymbolErrors
        expr: |
          port:rdma_errors:increase1h{counter="symbol_errors"} >= scalar(rdma:threshold{name="symbol_errors_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} had {{ $value }} symbol errors in an hour"
          runbook: docs/alerts.md#rdmasymbolerrors
      - alert: RdmaReceiveErrors
        expr: |
          port:rdma_errors:increase1h{counter="receive_errors"} >= scalar(rdma:threshold{name="receive_errors_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} received {{ $value }} bad packets in an hour"
          runbook: docs/alerts.md#rdmareceiveerrors
      - alert: RdmaDiscards
        expr: |
          port:rdma_errors:increase1h{counter="discards"} >= scalar(rdma:threshold{name="discards_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} discarded {{ $value }} packets in an hour"
          runbook: docs/alerts.md#rdmadiscards
      - alert: RdmaLinkRecoveries
        expr: |
          port:rdma_errors:increase1h{counter="link_recoveries"} >= scalar(rdma:threshold{name="link_recoveries_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} retrained {{ $value }} times in an hour"
          runbook: docs/alerts.md#rdmalinkrecoveries
      - alert: RdmaRetriesExhausted
        expr: port:rdma_errors:increase1h{counter="retries_exceeded"} >= scalar(rdma:threshold{name="retries_exceeded_per_hour"})
        labels: {severity: warning}
        annotations:
          summary: "Connections on {{ $labels.device }} port {{ $labels.port }} of {{ $labels.instance }} ran out of retries"
          runbook: docs/alerts.md#rdmaretriesexhausted
      - alert: RdmaCounterSaturated
        expr: |
          last_over_time(rdma_port_counters_saturated{counter!~"transmit_wait.*|.*_bytes|.*_packets"}[2m])
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} is full and hides new errors"
          runbook: docs/alerts.md#rdmacountersaturated
      - alert: RdmaSustainedPause
        expr: |
          rate(rdma_ethernet_pause_seconds_total[5m]) > scalar(rdma:threshold{name="paused_ratio"})
          or rate(rdma_ethernet_pause_frames_total[5m]) > scalar(rdma:threshold{name="pause_frames_per_second"})
            unless rate(rdma_ethernet_pause_seconds_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.interface }} on {{ $labels.instance }} keeps pausing ({{ $labels.direction }}, priority {{ $labels.priority }})"
          runbook: docs/alerts.md#rdmasustainedpause
      - alert: RdmaSustainedCongestion
        expr: |
          rate(rdma_port_cnp_received_total[5m]) > scalar(rdma:threshold{name="cnp_per_second"})
          or rate(rdma_port_transmit_wait_ticks_total[5m]) > scalar(rdma:threshold{name="wait_ticks_per_second"})
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "The fabric keeps holding back {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmasustainedcongestion

  - name: hca-exporter-adapters
    rules:
      - alert: RdmaPcieErrors
        expr: |
          last_over_time(rdma_pcie_errors_total{class!="correctable"}[5m]) - min_over_time(rdma_pcie_errors_total[1h]) > 0
          or last_over_time(rdma_pcie_errors_total[5m]) - min_over_time(rdma_pcie_errors_total[1h])
            >= scalar(rdma:threshold{name="pcie_correctable_per_hour"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} had {{ $value }} {{ $labels.class }} PCIe errors in an hour"
          runbook: docs/alerts.md#rdmapcieerrors
      - alert: RdmaAdapterHot
        expr: |
          last_over_time(rdma_device_temperature_celsius[2m])
            >= (last_over_time(rdma_device_temperature_critical_celsius[2m]) > 0) - scalar(rdma:threshold{name="celsius_below_critical"})
          or last_over_time(rdma_device_temperature_celsius[2m]) >= scalar(rdma:threshold{name="celsius_without_limit"})
            unless last_over_time(rdma_device_temperature_critical_celsius[2m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Sensor {{ $labels.sensor }} of {{ $labels.device }} on {{ $labels.instance }} reads {{ $value }} °C"
          runbook: docs/alerts.md#rdmaadapterhot
      - record: model:rdma_firmware:count
        expr: |
          count by (cluster, hca_type, board_id, firmware_version) (
            last_over_time(rdma_device_info{parent_pci_address="", board_id!="", firmware_version!=""}[2m]))
      - alert: RdmaFirmwareDiffers
        expr: |
          last_over_time(rdma_device_info{parent_pci_address=""}[2m]) and on (cluster, hca_type, board_id, firmware_version)
            2 * model:rdma_firmware:count <= ignoring (firmware_version) group_left sum without (firmware_version) (model:rdma_firmware:count)
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} runs firmware {{ $labels.firmware_version }}, unlike most of its model"
          runbook: docs/alerts.md#rdmafirmwarediffers
      # Drivers probe with commands that may be refused, so a few failures among many runs are normal.
      - alert: RdmaFirmwareCommandsFailing
        expr: |
          last_over_time(rdma_mlx5_command_failures_total[5m]) - min_over_time(rdma_mlx5_command_failures_total[15m])
            >= scalar(rdma:threshold{name="command_failures_per_15m"})
          unless rate(rdma_mlx5_command_failures_total[15m])
            < rate(rdma_mlx5_commands_total[15m]) * scalar(rdma:threshold{name="command_failure_ratio"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Firmware command {{ $labels.command }} keeps failing on {{ $labels.device }} of {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmafirmwarecommandsfailing
      - alert: RdmaResourcesNearLimit
        expr: |
          last_over_time(rdma_device_resources[2m]) / (last_over_time(rdma_device_resource_limit[2m]) > 0)
            >= scalar(rdma:threshold{name="resource_use_ratio"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} uses {{ $value | humanizePercentage }} of its {{ $labels.type }} limit"
          runbook: docs/alerts.md#rdmaresourcesnearlimit

  - name: hca-exporter-self
    rules:
      - alert: RdmaFaultUnattended
        expr: rdma_hfi1_fault_armed == 1 unless on (instance, device) hca_exporter_fault_expiry_timestamp_seconds > time()
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} drops packets on purpose, with no lease or past its end"
          runbook: docs/alerts.md#rdmafaultunattended
      - alert: HcaExporterCollectorFailing
        expr: hca_exporter_collector_success == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.collector }} fails on {{ $labels.instance }}{{ with $labels.device }} for {{ . }}{{ end }}"
          runbook: docs/alerts.md#hcaexportercollectorfailing
      - alert: HcaExporterListingStuck
        expr: hca_exporter_stuck_reads > 0 unless on (instance) hca_exporter_collector_success == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "hca-exporter on {{ $labels.instance }} is stuck listing the devices"
          runbook: docs/alerts.md#hcaexporterlistingstuck
      - alert: HcaExporterDown
        expr: up{job="hca-exporter"} == 0 or absent(up{job="hca-exporter"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape hca-exporter on {{ or $labels.instance \"any host\" }}"
          runbook: docs/alerts.md#hcaexporterdown

  - name: hca-exporter-fleet
    rules:
      - record: instance:rdma_receive_bytes:rate5m
        expr: sum without (device, port) (rate(rdma_port_receive_bytes_total[5m]))
      - record: instance:rdma_transmit_bytes:rate5m
        expr: sum without (device, port) (rate(rdma_port_transmit_bytes_total[5m]))
      - record: port:rdma_utilisation:ratio_rate5m
        expr: |
          (rate(rdma_port_receive_bytes_total[5m]) > rate(rdma_port_transmit_bytes_total[5m]) or rate(rdma_port_transmit_bytes_total[5m]))
          / (rdma_port_rate_bytes_per_second > 0)
