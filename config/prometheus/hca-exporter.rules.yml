# Alerts for hca-exporter, and the recorded series that they and the dashboards use. They expect
# the scrape job "hca-exporter" and one `instance` a host. docs/alerts.md is the runbook.
#
# The groups, all named hca-exporter-*:
#   thresholds  every limit, and the runbook's address. Most sites change nothing else.
#   memory      what each host had before, and exact error counts. The other groups build on it.
#   links, errors, adapters, findings, self
#               the alerts. Change an alert's `for` or `severity`, or delete it, as you like.
#   fleet       traffic, for the dashboards.
#
# Four patterns recur:
#   A or B or C               is a list of cases. For each series, the first that matches wins.
#   unless ... ALERTS{...}    stays silent while another alert reports the same fault.
#   last_over_time(...[2m])   keeps an alert from resolving while the exporter restarts.
#   description: *location    names the switch port, cable and GPU. RdmaPortDown defines it.
# The rules of a group run in order, so each sees the results of those above it.
groups:
  # What a site may want to change.
  - name: hca-exporter-thresholds
    rules:
      - {record: "rdma:runbook", labels: {url: "http://localhost:9090/user/alerts.html"}, expr: "1"}
      - {record: "rdma:threshold", labels: {name: flaps_per_day}, expr: "2"}
      - {record: "rdma:threshold", labels: {name: symbol_errors_per_hour}, expr: "120"}
      - {record: "rdma:threshold", labels: {name: receive_errors_per_hour}, expr: "10"}
      - {record: "rdma:threshold", labels: {name: discards_per_hour}, expr: "100"}
      - {record: "rdma:threshold", labels: {name: link_recoveries_per_hour}, expr: "3"}
      - {record: "rdma:threshold", labels: {name: retries_exceeded_per_hour}, expr: "1"}
      - {record: "rdma:threshold", labels: {name: bit_error_ratio}, expr: "5e-12"}
      - {record: "rdma:threshold", labels: {name: fec_failures_per_second}, expr: "0.01"}
      - {record: "rdma:threshold", labels: {name: retransmissions_per_second}, expr: "1"}
      - {record: "rdma:threshold", labels: {name: failed_completions_per_second}, expr: "0.1"}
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

  # What only Prometheus can know: how each host was before.
  - name: hca-exporter-memory
    interval: 1m
    rules:
      # --- Which hosts and devices to judge ---

      # Hosts that are in service discovery.
      - record: instance:rdma_watched:present
        expr: group by (instance) (last_over_time(up{job="hca-exporter"}[15m]))
      # Hosts whose exporter started in the last five minutes. The start time is compared only with
      # itself, because the host's clock may be wrong.
      - record: instance:rdma_starting:present
        expr: |
          group by (instance) (
            process_start_time_seconds{job="hca-exporter"}
            unless process_start_time_seconds{job="hca-exporter"}
              == last_over_time(process_start_time_seconds{job="hca-exporter"}[1h] offset 5m))
      # Hosts that have had time to load their drivers and train their links.
      - record: instance:rdma_settled:present
        expr: group by (instance) (rdma_devices and rdma_devices offset 5m) unless instance:rdma_starting:present
      # Devices that a host makes from its own cards come and go, so the link alerts ignore them.
      # A guest's virtual function has no parent, and counts as an adapter.
      - record: device:rdma_ignored:present
        expr: |
          group by (instance, device) (
            last_over_time(rdma_device_info{parent_pci_address!=""}[2m])
            or last_over_time(rdma_device_role{role=~"subfunction|planes"}[2m]))
      # The other devices. After a firmware update, topk keeps the old and new series from overlapping.
      - record: device:rdma_adapter:info
        expr: |
          topk by (instance, device) (1, last_over_time(rdma_device_info[2m]))
          unless on (instance, device) device:rdma_ignored:present
      # Ports that retired.rules.yml names, by themselves or through their adapter.
      - record: port:rdma_retired:present
        expr: |
          group by (instance, device, port) (
            rdma:retired{port!=""}
            or (rdma_port_up or port:rdma_health:remembered or link:rdma_best:remembered)
              and on (instance, device) rdma:retired{port=""})
      # The exporter's findings. The rules for 0.1.0, below, add to this series.
      - record: rdma:finding
        expr: last_over_time(rdma_finding[2m])

      # --- What each host had before ---
      # A "remembered" series is written from its own last value, so it outlives any look-back window.
      # After an outage of Prometheus it is read back from a "saved" copy. That copy is written only
      # on a change and once an hour, so a day of it is cheap to read.

      # Ports that were up, have been down for two minutes and still exist. A link in INIT has its own alert.
      - record: port:rdma_down:present
        expr: |
          1 + max_over_time(rdma_port_up[2m]) == 1 and rdma_port_up
          and on (instance, device, port) port:rdma_health:remembered > 0
          and on (instance) instance:rdma_settled:present
          unless on (instance, device, port) rdma:finding{check="link_not_active"}
      - record: port:rdma_health:remembered
        expr: |
          # 0 if the port is retired,
          0 * (port:rdma_health:remembered or rdma_port_up) and on (instance, device, port) port:rdma_retired:present
          # 1 if it is up,
          or on (instance, device, port)
            rdma_port_up == 1 unless rdma_port_representor unless on (instance, device) device:rdma_ignored:present
          # 2 if it was up and is down,
          or on (instance, device, port) 2 * port:rdma_down:present
          # or else what it was before.
          or on (instance, device, port)
            (port:rdma_health:remembered or on (instance, device, port) last_over_time(port:rdma_health:saved[25h])) > 0
            and on (instance) instance:rdma_watched:present
      - record: port:rdma_health:saved
        expr: port:rdma_health:remembered unless port:rdma_health:remembered == last_over_time(port:rdma_health:saved[1h])
      # Ports that are up or once were. Only these raise link and cable alerts.
      - record: port:rdma_in_use:present
        expr: |
          group by (instance, device, port) (rdma_port_up == 1 unless rdma_port_representor or port:rdma_health:remembered > 0)
          unless on (instance, device) device:rdma_ignored:present
          unless port:rdma_retired:present

      # The adapters that are there now. Names move, so they are known by PCI address and slot.
      - record: device:rdma_fitted:present
        expr: |
          group without (firmware_version, board_id, hca_type, node_guid, sys_image_guid, numa_node, driver) (
            label_replace(rdma_device_info, "slot", "$1", "pci_address", "(.*)\\..")
            unless on (instance, device) device:rdma_ignored:present)
      # Adapters that are still there under another name, or as part of a bond.
      - record: device:rdma_renamed:present
        expr: |
          group without () (
            device:rdma_health:remembered > 0 and on (instance, pci_address) device:rdma_fitted:present{pci_address!=""}
            or device:rdma_health:remembered > 0 and on (instance, slot) device:rdma_fitted:present{device=~".*bond.*", slot!=""})
          unless on (instance, device, pci_address) device:rdma_fitted:present
      # Adapters that have been gone for five minutes. One whose identity cannot be read is still there.
      - record: device:rdma_missing:present
        expr: |
          device:rdma_health:remembered == 1 and on (instance) instance:rdma_settled:present
          unless on (instance, device, pci_address) last_over_time(rdma_device_info[5m])
          unless on (instance, device) hca_exporter_collector_success{collector="device"} == 0
      - record: device:rdma_health:remembered
        expr: |
          # 0 if the adapter is retired or renamed,
          0 * device:rdma_health:remembered and on (instance, device) rdma:retired{port=""}
          or on (instance, device, pci_address) 0 * device:rdma_renamed:present
          # 1 if it is there,
          or on (instance, device, pci_address) device:rdma_fitted:present
          # 2 if it is missing,
          or on (instance, device, pci_address) 2 * device:rdma_missing:present
          # or else what it was before.
          or on (instance, device, pci_address)
            (device:rdma_health:remembered or on (instance, device, pci_address) last_over_time(device:rdma_health:saved[25h])) > 0
            and on (instance) instance:rdma_watched:present
      - record: device:rdma_health:saved
        expr: device:rdma_health:remembered unless device:rdma_health:remembered == last_over_time(device:rdma_health:saved[1h])

      # Each link's rate and width under one name. The PCIe link's speed is the rate of port "pcie".
      - record: link:rdma_size:current
        expr: |
          ( label_replace(last_over_time(rdma_port_rate_bytes_per_second[2m]), "measure", "rate", "", "")
              and on (instance, device, port) port:rdma_in_use:present
            or label_replace(last_over_time(rdma_port_width_lanes[2m]), "measure", "width", "", "")
              and on (instance, device, port) port:rdma_in_use:present
            or label_replace(label_replace(
              last_over_time(rdma_pcie_link_transfers_per_second[2m]), "measure", "rate", "", ""), "port", "pcie", "", "")
          ) * on (instance, device) group_left (hca_type, board_id) device:rdma_adapter:info
      # 0 if the link is retired, or else the most that it has had.
      - record: link:rdma_best:remembered
        expr: |
          0 * link:rdma_best:remembered and on (instance, device, port) port:rdma_retired:present
          or max by (instance, device, port, measure) (
              link:rdma_size:current
              or (link:rdma_best:remembered or last_over_time(link:rdma_best:saved[25h])) > 0 and on (instance) instance:rdma_watched:present)
      - record: link:rdma_best:saved
        expr: link:rdma_best:remembered unless link:rdma_best:remembered == last_over_time(link:rdma_best:saved[1h])

      # 0 if the port is retired, or else 1 if this interface under it has been up.
      - record: interface:rdma_was_up:remembered
        expr: |
          0 * interface:rdma_was_up:remembered and on (instance, device, port) port:rdma_retired:present
          or max by (instance, device, port, interface) (
              rdma_ethernet_up == 1 or interface:rdma_was_up:remembered or last_over_time(interface:rdma_was_up:saved[25h])) > 0
            and on (instance) instance:rdma_watched:present
      - record: interface:rdma_was_up:saved
        expr: |
          interface:rdma_was_up:remembered
          unless interface:rdma_was_up:remembered == last_over_time(interface:rdma_was_up:saved[1h])

      - record: device:rdma_fault_deadline:remembered
        expr: |
          # When an armed fault's lease ends, by Prometheus's clock (0.1.0 gives only the host's),
          ( timestamp(hca_exporter_fault_remaining_seconds) + hca_exporter_fault_remaining_seconds
            or hca_exporter_fault_expiry_timestamp_seconds)
            and on (instance, device) rdma_hfi1_fault_armed == 1
          # 0 if it has no lease,
          or 0 * (rdma_hfi1_fault_armed == 1)
          # or else what it was before, for as long as the exporter cannot tell.
          or device:rdma_fault_deadline:remembered and on (instance) instance:rdma_watched:present
            unless on (instance, device) rdma_hfi1_fault_armed
            unless on (instance) (up{job="hca-exporter"} == 1 unless on (instance) hca_exporter_collector_success{collector="hfi1_fault"} == 0)

      # --- Hosts that still run 0.1.0 ---
      # That version has no findings, so these work out the two that alerts need. Delete them once no
      # host runs it. In a group of their own they could stop before an upgraded host's findings are
      # recorded, and its alerts would resolve.

      # Ethernet has no subnet manager: an iWARP port is in INIT while its interface has no IPv4 address.
      - record: rdma:finding
        labels: {check: link_not_active, severity: critical, source: rules}
        expr: |
          group without () ((last_over_time(rdma_port_state[2m]) >= 2) <= 3)
          unless on (instance, device, port) last_over_time(rdma_port_info{link_layer="Ethernet"}[2m])
          unless on (instance, device) last_over_time(rdma_device_info{parent_pci_address!=""}[2m])
          unless on (instance) last_over_time(rdma_findings[2m])
      # A fast card in an older slot is fine for as long as the slot can carry its ports.
      - record: rdma:finding
        labels: {check: pcie_downgraded, severity: warning, source: rules}
        expr: |
          group without () (
            (last_over_time(rdma_pcie_link_width_lanes[2m]) > 0) < last_over_time(rdma_pcie_link_max_width_lanes[2m])
            or last_over_time(rdma_pcie_link_transfers_per_second[2m]) < last_over_time(rdma_pcie_link_max_transfers_per_second[2m])
              and last_over_time(rdma_pcie_link_transfers_per_second[2m]) * (last_over_time(rdma_pcie_link_width_lanes[2m]) > 0) / 8
                < on (instance, device) group_left sum by (instance, device) (link:rdma_size:current{measure="rate", port!="pcie"}))
          unless on (instance, device) last_over_time(rdma_device_info{parent_pci_address!=""}[2m])
          unless on (instance) last_over_time(rdma_findings[2m])

      # --- Error counts that survive a clearing of the counter ---

      # The counters, under one name. Add a rule to count another.
      - record: port:rdma_errors:total
        labels: {counter: link_downed}
        expr: rdma_port_link_downed_total or rdma_ethernet_link_downed_total
      - record: port:rdma_errors:total
        labels: {counter: link_recoveries}
        expr: rdma_port_link_error_recoveries_total
      - record: port:rdma_errors:total
        labels: {counter: symbol_errors}
        expr: rdma_port_symbol_errors_total
      - record: port:rdma_errors:total
        labels: {counter: receive_errors}
        expr: rdma_port_receive_errors_total or rdma_ethernet_crc_errors_total
      - record: port:rdma_errors:total
        labels: {counter: discards}
        expr: rdma_port_transmit_discards_total or rdma_ethernet_discards_total
      - record: port:rdma_errors:total
        labels: {counter: discards, direction: receive}
        expr: rdma_port_receive_discards_total or rdma_port_hw_rx_drops_total or rdma_port_hw_rx_roce_discards_total
      - record: port:rdma_errors:total
        labels: {counter: retries_exceeded}
        expr: |
          rdma_port_retries_exceeded_total or rdma_port_hw_unresponsive_remote_events_total or rdma_port_hw_sq_num_tree_total
          or on (instance, device) rdma_device_hw_sq_num_tree_total
      # A flushed request only follows a failure or the end of a connection, so it is left out.
      # In switchdev mode, mlx5 counts these for the device and not for a port.
      - record: port:rdma_errors:total
        labels: {counter: failed_requests}
        expr: |
          ( rdma_port_hw_req_cqe_error_total - rdma_port_hw_req_cqe_flush_error_total or rdma_port_hw_req_cqe_error_total
            or rdma_device_hw_req_cqe_error_total - rdma_device_hw_req_cqe_flush_error_total)
          unless on (instance, device) rdma_port_retries_exceeded_total

      # The rest exist only when a counter moves, so a healthy port costs nothing. Adding up the rises
      # is exact where increase() extrapolates. "offset 1ms" leaves out the value that was just written.
      - record: port:rdma_errors:change
        expr: port:rdma_errors:total - last_over_time(port:rdma_errors:total[1h] offset 1ms) != 0
      - record: port:rdma_errors:cleared
        expr: port:rdma_errors:change < 0
      # A booting host bounces its links, and what a link damages or drops as it goes down is no second fault.
      - record: port:rdma_errors:rise
        expr: |
          port:rdma_errors:change > 0
          unless (port:rdma_errors:change{counter=~"link_downed|link_recoveries"} and on (instance) instance:rdma_starting:present)
          unless (port:rdma_errors:change{counter=~".*_errors|link_recoveries|discards"} and on (instance, device, port) rdma_port_up == 0)
      # Resets through the admin API in the last two minutes.
      - record: device:rdma_reset:recent
        expr: |
          hca_exporter_reset_timestamp_seconds{target=~"port_errors|port_all|baseline"}
          unless hca_exporter_reset_timestamp_seconds == last_over_time(hca_exporter_reset_timestamp_seconds[10m] offset 2m)
      # A reset through the admin API marks a repair, and so does the first clearing in a day. More
      # frequent clearing is taken for a fabric manager's routine, and the count goes on.
      - record: port:rdma_errors:repaired
        expr: |
          port:rdma_errors:total offset 2m and on (instance, device, port) device:rdma_reset:recent
          or port:rdma_errors:total offset 2m and on (instance, device) device:rdma_reset:recent{port=""}
          or port:rdma_errors:cleared unless last_over_time(port:rdma_errors:cleared[1d] offset 1ms)
      # A running total, which a repair sets to 0.
      - record: port:rdma_errors:since_repair
        expr: |
          0 * port:rdma_errors:repaired
          or port:rdma_errors:rise + last_over_time(port:rdma_errors:since_repair[1d])
          or port:rdma_errors:rise
      # The errors in the window, or those since the last repair if they are fewer.
      - record: port:rdma_errors:increase1h
        expr: |
          ( sum_over_time(port:rdma_errors:rise[1h]) < last_over_time(port:rdma_errors:since_repair{counter!="link_downed"}[1h])
            or last_over_time(port:rdma_errors:since_repair{counter!="link_downed"}[1h])) > 0
      - record: port:rdma_flaps:increase1d
        expr: |
          max without (counter, interface) (
            sum_over_time(port:rdma_errors:rise{counter="link_downed"}[1d]) < last_over_time(port:rdma_errors:since_repair{counter="link_downed"}[1d])
            or last_over_time(port:rdma_errors:since_repair{counter="link_downed"}[1d])) > 0
          and on (instance, device, port) port:rdma_in_use:present
      # The workloads on an adapter just before or after its link went down, since a flap may kill them.
      - record: workload:rdma_flap:timestamp
        expr: |
          time() * group without (type) (rdma_workload_resources or rdma_workload_resources offset 1m)
          and on (instance, device) port:rdma_errors:change{counter="link_downed"} > 0

      # --- Ports and adapters that are gone ---

      # These two wait in the rules above, not in `for`, which a restart of Prometheus would begin again.
      - alert: RdmaPortDown
        expr: |
          port:rdma_health:remembered == 2
          unless on (instance, device, port) ALERTS{alertname="RdmaPortStuckInInit", alertstate="firing"}
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} was up and is down"
          # Where to send the technician. Looking it up here, and not by a join, keeps the alert's labels
          # the same whatever is known.
          description: &location >-
            Host {{ $labels.instance }}
            {{- with $labels.device }}, adapter {{ . }}{{ end }}
            {{- with $labels.port }}, port {{ . }}{{ end }}
            {{- $device := printf "instance=%q, device=%q" $labels.instance $labels.device }}
            {{- $port := printf "%s, port=%q" $device $labels.port }}
            {{- $cable := printf "%s, interface=~%q, serial_number!=''" $port (or $labels.interface ".*") }}
            {{- range printf "rdma_port_peer_info{%s}" $port | query }}, switch {{ or .Labels.peer_name .Labels.peer_guid }} port {{ .Labels.peer_port }}{{ end }}
            {{- range printf "rdma_transceiver_info{%s} or rdma_hfi1_cable_info{%s}" $cable $cable | query }}, cable {{ .Labels.serial_number }}{{ end }}
            {{- range printf "rdma_device_gpu_info{%s}" $device | query | sortByLabel "gpu_pci_address" }}, GPU {{ .Labels.gpu_pci_address }}
            {{- with .Labels.gpu_uuid }} ({{ . }}){{ end }}{{ end }}.
          runbook: docs/alerts.md#rdmaportdown
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaportdown'
      - alert: RdmaAdapterGone
        expr: max without (slot) (device:rdma_health:remembered) == 2
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} has gone from {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmaadaptergone
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaadaptergone'

  - name: hca-exporter-links
    rules:
      # The share of its best that a link has left, if it has lost any.
      - record: link:rdma_degraded:ratio
        expr: |
          link:rdma_size:current / on (instance, device, port, measure) group_left () (link:rdma_best:remembered > 0) < 1
          or label_replace(label_replace(
              rdma_pcie_link_width_lanes / rdma_pcie_link_max_width_lanes < 1, "port", "pcie", "", ""), "measure", "width", "", "")
            unless on (instance, device) (rdma:retired{port=~"pcie|"} or device:rdma_ignored:present)
      - record: instance:rdma_ports_up:sum
        expr: |
          sum without (device, port) (
            (rdma_port_up unless rdma_port_representor) * on (instance, device) group_left (hca_type, board_id) device:rdma_adapter:info)
      # What three quarters of similar hosts have at least, where there are enough of them to compare.
      - record: pool:rdma_link_size:usual
        expr: |
          quantile by (cluster, pool, hca_type, board_id, device, port, measure) (0.25, link:rdma_size:current{port!="pcie"})
          and count by (cluster, pool, hca_type, board_id, device, port, measure) (link:rdma_size:current)
            >= scalar(rdma:threshold{name="fewest_fellows"})
      - record: pool:rdma_ports_up:usual
        expr: |
          quantile by (cluster, pool, hca_type, board_id) (0.25, instance:rdma_ports_up:sum)
          and count by (cluster, pool, hca_type, board_id) (instance:rdma_ports_up:sum) >= scalar(rdma:threshold{name="fewest_fellows"})
      # A host with under half the usual number of ports fitted is taken for another kind of machine.
      - record: instance:rdma_ports_fitted:few
        expr: |
          count by (cluster, pool, instance, hca_type, board_id) (
            rdma_port_up * on (instance, device) group_left (hca_type, board_id) device:rdma_adapter:info)
          < on (cluster, pool, hca_type, board_id) group_left ()
            quantile by (cluster, pool, hca_type, board_id) (0.5, instance:rdma_ports_up:sum) / 2
      - alert: RdmaPortFlapping
        expr: port:rdma_flaps:increase1d >= scalar(rdma:threshold{name="flaps_per_day"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} went down {{ $value }} times in a day"
          description: *location
          runbook: docs/alerts.md#rdmaportflapping
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaportflapping'
      - alert: RdmaBondMemberDown
        expr: |
          last_over_time(rdma_ethernet_up[2m]) == 0
          and on (instance, device, port, interface) interface:rdma_was_up:remembered > 0
          and on (instance, device, port) last_over_time(rdma_port_up[2m]) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.interface }} under {{ $labels.device }} on {{ $labels.instance }} was up and is down"
          description: *location
          runbook: docs/alerts.md#rdmabondmemberdown
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmabondmemberdown'
      - alert: RdmaPortStuckInInit
        expr: |
          group without (check, severity, source) (rdma:finding{check="link_not_active"})
          unless on (instance, device, port) port:rdma_retired:present
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has a link that no subnet manager has activated"
          description: *location
          runbook: docs/alerts.md#rdmaportstuckininit
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaportstuckininit'
      # A narrow link is slow too, so only its width is reported. A bond that has lost a member has its own alert.
      - alert: RdmaPortDegraded
        expr: |
          (link:rdma_degraded:ratio{port!="pcie", measure="width"} or on (instance, device, port) link:rdma_degraded:ratio{port!="pcie"})
          unless on (instance, device, port) ALERTS{alertname="RdmaBondMemberDown"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has less {{ $labels.measure }} than it had"
          description: *location
          runbook: docs/alerts.md#rdmaportdegraded
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaportdegraded'
      - alert: RdmaPortBelowFellows
        expr: |
          bottomk by (instance, device, port) (1,
            link:rdma_size:current < on (cluster, pool, hca_type, board_id, device, port, measure) group_left () pool:rdma_link_size:usual)
          unless on (instance, device, port) link:rdma_degraded:ratio
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has less {{ $labels.measure }} than on similar hosts"
          description: *location
          runbook: docs/alerts.md#rdmaportbelowfellows
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaportbelowfellows'
      - alert: RdmaHostFewerPorts
        expr: |
          instance:rdma_ports_up:sum < on (cluster, pool, hca_type, board_id) group_left () pool:rdma_ports_up:usual
          unless on (instance, hca_type, board_id) instance:rdma_ports_fitted:few
          unless on (instance) rdma:retired{port!="pcie"}
          unless on (instance) ALERTS{alertname=~"RdmaPortDown|RdmaPortStuckInInit|RdmaAdapterGone|RdmaAdapterUnreadable"}
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has fewer active ports ({{ $value }}) than similar hosts"
          runbook: docs/alerts.md#rdmahostfewerports
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmahostfewerports'
      # The exporter judges the link as it is. Only Prometheus knows that it was faster once.
      - alert: RdmaPcieDowngraded
        expr: |
          group without (check, severity, source, port, measure, hca_type, board_id) (
            rdma:finding{check="pcie_downgraded"} or link:rdma_degraded:ratio{port="pcie", measure="rate"})
          unless on (instance, device) rdma:retired{port=~"pcie|"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The PCIe link of {{ $labels.device }} on {{ $labels.instance }} is narrower or slower than it should be"
          description: *location
          runbook: docs/alerts.md#rdmapciedowngraded
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmapciedowngraded'

  - name: hca-exporter-errors
    rules:
      # A bad cable causes symbol errors, receive errors and recoveries together. Whichever of these three
      # alerts fires first keeps the port until it resolves.
      - alert: RdmaSymbolErrors
        expr: |
          port:rdma_errors:increase1h{counter="symbol_errors"} >= scalar(rdma:threshold{name="symbol_errors_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
          unless on (instance, device, port) ALERTS{alertname=~"RdmaReceiveErrors|RdmaLinkRecoveries"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} had {{ $value }} symbol errors in an hour"
          description: *location
          runbook: docs/alerts.md#rdmasymbolerrors
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmasymbolerrors'
      # Where both the Ethernet interface and the RDMA port count a loss, these two report the interface.
      - alert: RdmaReceiveErrors
        expr: |
          ( port:rdma_errors:increase1h{counter="receive_errors", interface!=""} >= scalar(rdma:threshold{name="receive_errors_per_hour"})
            or on (instance, device, port) port:rdma_errors:increase1h{counter="receive_errors"} >= scalar(rdma:threshold{name="receive_errors_per_hour"}))
          and on (instance, device, port) port:rdma_in_use:present
          unless on (instance, device, port) ALERTS{alertname=~"RdmaSymbolErrors|RdmaLinkRecoveries"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} received {{ $value }} bad packets in an hour"
          description: *location
          runbook: docs/alerts.md#rdmareceiveerrors
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmareceiveerrors'
      - alert: RdmaDiscards
        expr: |
          ( port:rdma_errors:increase1h{counter="discards", interface!=""} >= scalar(rdma:threshold{name="discards_per_hour"})
            or on (instance, device, port) port:rdma_errors:increase1h{counter="discards"} >= scalar(rdma:threshold{name="discards_per_hour"}))
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} discarded {{ $value }} packets in an hour"
          description: *location
          runbook: docs/alerts.md#rdmadiscards
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmadiscards'
      - alert: RdmaLinkRecoveries
        expr: |
          port:rdma_errors:increase1h{counter="link_recoveries"} >= scalar(rdma:threshold{name="link_recoveries_per_hour"})
          and on (instance, device, port) port:rdma_in_use:present
          unless on (instance, device, port) ALERTS{alertname=~"RdmaSymbolErrors|RdmaReceiveErrors"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} retrained {{ $value }} times in an hour"
          description: *location
          runbook: docs/alerts.md#rdmalinkrecoveries
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmalinkrecoveries'
      # Where the driver does not count connections that give up, a failed request beside timeouts is taken for one.
      - alert: RdmaRetriesExhausted
        expr: |
          port:rdma_errors:increase1h{counter="retries_exceeded"} >= scalar(rdma:threshold{name="retries_exceeded_per_hour"})
          or port:rdma_errors:increase1h{counter="failed_requests"} >= scalar(rdma:threshold{name="retries_exceeded_per_hour"})
            and on (instance, device) changes(rdma_port_ack_timeouts_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Connections on {{ $labels.device }}{{ with $labels.port }} port {{ . }}{{ end }} of {{ $labels.instance }} ran out of retries"
          description: *location
          runbook: docs/alerts.md#rdmaretriesexhausted
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaretriesexhausted'

      # A bad cable causes each of the next four in turn, so each yields to the alerts before it.
      - alert: RdmaBitErrorRatio
        expr: |
          (rate(rdma_port_fec_failures_total[5m]) or rate(rdma_ethernet_fec_failures_total[5m]))
            / on (instance, device, port) group_left () (8 * max by (instance, device, port) (rdma_port_rate_bytes_per_second) > 0)
            >= scalar(rdma:threshold{name="bit_error_ratio"})
          and on (instance, device, port) port:rdma_in_use:present
          unless on (instance, device, port) ALERTS{alertname=~"RdmaSymbolErrors|RdmaReceiveErrors|RdmaLinkRecoveries"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} has a bit error ratio of {{ printf "%.1e" $value }} after FEC'
          description: *location
          runbook: docs/alerts.md#rdmabiterrorratio
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmabiterrorratio'
      - alert: RdmaFecFailures
        expr: |
          rate(rdma_ethernet_fec_failures_total[5m]) >= scalar(rdma:threshold{name="fec_failures_per_second"})
          and on (instance, device, port) port:rdma_in_use:present
          unless on (instance, device, port) ALERTS{alertname=~"RdmaSymbolErrors|RdmaReceiveErrors|RdmaLinkRecoveries"}
          unless on (instance, device, port) ALERTS{alertname="RdmaBitErrorRatio", alertstate="firing"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.interface }} on {{ $labels.instance }} keeps getting errors that FEC cannot correct"
          description: *location
          runbook: docs/alerts.md#rdmafecfailures
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmafecfailures'
      - alert: RdmaRetransmissions
        expr: |
          ( rate(rdma_port_ack_timeouts_total[5m]) >= scalar(rdma:threshold{name="retransmissions_per_second"})
            or rate(rdma_port_sequence_naks_total[5m]) >= scalar(rdma:threshold{name="retransmissions_per_second"}))
          unless on (instance, device, port) ALERTS{alertstate="firing",
            alertname=~"Rdma(SymbolErrors|ReceiveErrors|LinkRecoveries|Discards|RetriesExhausted|BitErrorRatio|FecFailures)"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} keeps sending packets again"
          description: *location
          runbook: docs/alerts.md#rdmaretransmissions
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaretransmissions'
      - record: port:rdma_failed_completions:rate5m
        labels: {side: requester}
        expr: |
          ( rate(rdma_port_hw_req_cqe_error_total[5m]) - rate(rdma_port_hw_req_cqe_flush_error_total[5m])
            or rate(rdma_port_hw_req_cqe_error_total[5m])
            or rate(rdma_device_hw_req_cqe_error_total[5m]) - rate(rdma_device_hw_req_cqe_flush_error_total[5m])) > 0
      - record: port:rdma_failed_completions:rate5m
        labels: {side: responder}
        expr: |
          ( rate(rdma_port_hw_resp_cqe_error_total[5m]) - rate(rdma_port_hw_resp_cqe_flush_error_total[5m])
            or rate(rdma_port_hw_resp_cqe_error_total[5m])
            or rate(rdma_device_hw_resp_cqe_error_total[5m]) - rate(rdma_device_hw_resp_cqe_flush_error_total[5m])) > 0
      - alert: RdmaFailedCompletions
        expr: |
          max without (side) (port:rdma_failed_completions:rate5m) >= scalar(rdma:threshold{name="failed_completions_per_second"})
          unless on (instance, device) ALERTS{alertname=~"RdmaRetriesExhausted|RdmaRetransmissions", alertstate="firing"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Work requests keep failing on {{ $labels.device }}{{ with $labels.port }} port {{ . }}{{ end }} on {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmafailedcompletions
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmafailedcompletions'

      - alert: RdmaCounterSaturated
        expr: |
          last_over_time(rdma_port_counters_saturated{counter!~"transmit_wait.*|.*_bytes|.*_packets"}[2m])
          and on (instance, device, port) port:rdma_in_use:present
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }} is full and hides new errors"
          description: *location
          runbook: docs/alerts.md#rdmacountersaturated
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmacountersaturated'
      - alert: RdmaSustainedPause
        expr: |
          rate(rdma_ethernet_pause_seconds_total[5m]) > scalar(rdma:threshold{name="paused_ratio"})
          or rate(rdma_ethernet_pause_frames_total[5m]) > scalar(rdma:threshold{name="pause_frames_per_second"})
            unless rate(rdma_ethernet_pause_seconds_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.interface }} on {{ $labels.instance }} keeps pausing ({{ $labels.direction }}, priority {{ $labels.priority }})"
          description: *location
          runbook: docs/alerts.md#rdmasustainedpause
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmasustainedpause'
      - alert: RdmaSustainedCongestion
        expr: |
          rate(rdma_port_cnp_received_total[5m]) > scalar(rdma:threshold{name="cnp_per_second"})
          or rate(rdma_port_transmit_wait_ticks_total[5m]) > scalar(rdma:threshold{name="wait_ticks_per_second"})
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "The fabric keeps holding back {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }}"
          description: *location
          runbook: docs/alerts.md#rdmasustainedcongestion
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmasustainedcongestion'

  - name: hca-exporter-adapters
    rules:
      - record: device:rdma_pcie_errors:increase1h
        expr: last_over_time(rdma_pcie_errors_total[5m]) - min_over_time(rdma_pcie_errors_total[1h]) > 0
      - alert: RdmaPcieErrors
        expr: |
          device:rdma_pcie_errors:increase1h{class!="correctable"}
          or device:rdma_pcie_errors:increase1h >= scalar(rdma:threshold{name="pcie_correctable_per_hour"})
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} had {{ $value }} {{ $labels.class }} PCIe errors in an hour"
          description: *location
          runbook: docs/alerts.md#rdmapcieerrors
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmapcieerrors'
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
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaadapterhot'
      - alert: RdmaDevlinkErrors
        expr: |
          increase(rdma_device_health_errors_total[15m]) > 0
          or last_over_time(rdma_device_health_up[2m]) == 0 and on (instance, device) rdma:finding{check="health_reporter"}
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.reporter }} health reporter of {{ $labels.device }} on {{ $labels.instance }} reports errors"
          runbook: docs/alerts.md#rdmadevlinkerrors
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmadevlinkerrors'
      - record: model:rdma_firmware:count
        expr: count by (cluster, hca_type, board_id, firmware_version) (device:rdma_adapter:info{board_id!="", firmware_version!=""})
      - alert: RdmaFirmwareDiffers
        expr: |
          device:rdma_adapter:info and on (cluster, hca_type, board_id, firmware_version)
            2 * model:rdma_firmware:count <= ignoring (firmware_version) group_left sum without (firmware_version) (model:rdma_firmware:count)
          unless on (instance, device) rdma:finding{check="expect_firmware"}
        for: 6h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} runs firmware {{ $labels.firmware_version }}, unlike most of its model"
          runbook: docs/alerts.md#rdmafirmwarediffers
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmafirmwarediffers'
      # Drivers probe with commands that may be refused, so a few failures among many runs are normal.
      - alert: RdmaFirmwareCommandsFailing
        expr: |
          last_over_time(rdma_mlx5_command_failures_total[2m]) - min_over_time(rdma_mlx5_command_failures_total[15m])
            >= scalar(rdma:threshold{name="command_failures_per_15m"})
          unless rate(rdma_mlx5_command_failures_total[15m])
            < rate(rdma_mlx5_commands_total[15m]) * scalar(rdma:threshold{name="command_failure_ratio"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Firmware command {{ $labels.command }} keeps failing on {{ $labels.device }} of {{ $labels.instance }}"
          runbook: docs/alerts.md#rdmafirmwarecommandsfailing
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmafirmwarecommandsfailing'
      - alert: RdmaResourcesNearLimit
        expr: |
          last_over_time(rdma_device_resources[2m]) / (last_over_time(rdma_device_resource_limit[2m]) > 0)
            >= scalar(rdma:threshold{name="resource_use_ratio"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} uses {{ $value | humanizePercentage }} of its {{ $labels.type }} limit"
          runbook: docs/alerts.md#rdmaresourcesnearlimit
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaresourcesnearlimit'

  # The exporter's findings that no other alert reports. Add a check to the first list to alert on it.
  - name: hca-exporter-findings
    rules:
      - record: rdma:finding:unreported
        expr: |
          rdma:finding{check=~"expect_.*|lanes_lost|rate_low|pcie_path_degraded|optic_out_of_range|gid_index|counters_unreadable|read_slow"}
          unless (rdma:finding{check=~"lanes_lost|rate_low|expect_rate"}
            and on (instance, device, port) ALERTS{alertname=~"RdmaPortDegraded|RdmaPortBelowFellows|RdmaBondMemberDown"})
          unless (rdma:finding{check=~"pcie_path_degraded|expect_pcie_width"}
            and on (instance, device) (ALERTS{alertname="RdmaPcieDowngraded"} or rdma:retired{port="pcie"}))
          unless (rdma:finding{check="expect_ports"}
            and on (instance) ALERTS{alertname=~"RdmaPortDown|RdmaPortStuckInInit|RdmaAdapterGone|RdmaHostFewerPorts|RdmaAdapterUnreadable"})
          unless (rdma:finding{check=~"counters_unreadable|read_slow"}
            and on (instance, device) ALERTS{alertname=~"RdmaAdapterUnreadable|HcaExporterCollectorFailing"})
          unless on (instance, device, port) port:rdma_retired:present
          unless on (instance, device) rdma:retired{port=""}
      - alert: RdmaCriticalFinding
        expr: rdma:finding:unreported{severity="critical"}
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails the check {{ $labels.check }}{{ with $labels.device }} on {{ . }}{{ end }}"
          description: *location
          runbook: docs/alerts.md#rdmacriticalfinding
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmacriticalfinding'
      - alert: RdmaWarningFinding
        expr: |
          rdma:finding:unreported{severity="warning"}
          unless on (instance, device, port) rdma:finding:unreported{severity="critical"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} fails the check {{ $labels.check }}{{ with $labels.device }} on {{ . }}{{ end }}"
          description: *location
          runbook: docs/alerts.md#rdmawarningfinding
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmawarningfinding'

  - name: hca-exporter-self
    rules:
      - alert: RdmaFaultUnattended
        expr: |
          device:rdma_fault_deadline:remembered <= time()
          or group without (check, severity, port) (rdma_finding{check="fault_without_lease"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} drops packets on purpose, with no lease or past its end"
          runbook: docs/alerts.md#rdmafaultunattended
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmafaultunattended'
      - alert: RdmaAdapterUnreadable
        expr: group without (check, severity, port) (rdma:finding{check=~"adapter_hung|state_unreadable"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ or $labels.device "An adapter" }} on {{ $labels.instance }} hangs or does not give the state of its ports'
          description: *location
          runbook: docs/alerts.md#rdmaadapterunreadable
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#rdmaadapterunreadable'
      # The average outlives a device that failed as it was removed, so the device must still be there.
      - alert: HcaExporterCollectorFailing
        expr: |
          ( hca_exporter_collector_success == 0
            or hca_exporter_collector_success and avg_over_time(hca_exporter_collector_success[10m]) < 0.5)
          unless on (instance, device) last_over_time(ALERTS{alertname="RdmaAdapterUnreadable"}[5m])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.collector }} fails on {{ $labels.instance }}{{ with $labels.device }} for {{ . }}{{ end }}"
          runbook: docs/alerts.md#hcaexportercollectorfailing
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#hcaexportercollectorfailing'
      - alert: HcaExporterListingStuck
        expr: |
          hca_exporter_stuck_reads > 0
          unless on (instance) (hca_exporter_collector_success == 0 or ALERTS{alertname="RdmaAdapterUnreadable"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "hca-exporter on {{ $labels.instance }} is stuck listing the devices"
          runbook: docs/alerts.md#hcaexporterlistingstuck
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#hcaexporterlistingstuck'
      - alert: HcaExporterDown
        expr: up{job="hca-exporter"} == 0 or absent(up{job="hca-exporter"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape hca-exporter on {{ or $labels.instance \"any host\" }}"
          runbook: docs/alerts.md#hcaexporterdown
          runbook_url: '{{ range query "rdma:runbook" }}{{ .Labels.url }}{{ end }}#hcaexporterdown'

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
