# Optional: keeps dashboards written for node_exporter's infiniband collector working. Switch that
# collector off, or sums count everything twice. See docs/fleets.md.
groups:
  - name: hca-exporter-node-infiniband
    rules:
      - record: node_infiniband_info
        expr: group without (driver, pci_address, parent_pci_address, numa_node, node_guid, sys_image_guid) (rdma_device_info)
      - {record: node_infiniband_state_id, expr: rdma_port_state}
      - {record: node_infiniband_physical_state_id, expr: rdma_port_physical_state}
      - {record: node_infiniband_rate_bytes_per_second, expr: rdma_port_rate_bytes_per_second}
      - {record: node_infiniband_port_data_received_bytes_total, expr: rdma_port_receive_bytes_total}
      - {record: node_infiniband_port_data_transmitted_bytes_total, expr: rdma_port_transmit_bytes_total}
      - {record: node_infiniband_port_packets_received_total, expr: rdma_port_receive_packets_total}
      - {record: node_infiniband_port_packets_transmitted_total, expr: rdma_port_transmit_packets_total}
      - {record: node_infiniband_unicast_packets_received_total, expr: rdma_port_unicast_receive_packets_total}
      - {record: node_infiniband_unicast_packets_transmitted_total, expr: rdma_port_unicast_transmit_packets_total}
      - {record: node_infiniband_multicast_packets_received_total, expr: rdma_port_multicast_receive_packets_total}
      - {record: node_infiniband_multicast_packets_transmitted_total, expr: rdma_port_multicast_transmit_packets_total}
      - {record: node_infiniband_symbol_error_total, expr: rdma_port_symbol_errors_total}
      - {record: node_infiniband_link_downed_total, expr: rdma_port_link_downed_total}
      - {record: node_infiniband_link_error_recovery_total, expr: rdma_port_link_error_recoveries_total}
      - {record: node_infiniband_port_errors_received_total, expr: rdma_port_receive_errors_total}
      - {record: node_infiniband_port_receive_remote_physical_errors_total, expr: rdma_port_receive_remote_physical_errors_total}
      - {record: node_infiniband_port_receive_switch_relay_errors_total, expr: rdma_port_receive_switch_relay_errors_total}
      - {record: node_infiniband_port_constraint_errors_received_total, expr: rdma_port_receive_constraint_errors_total}
      - {record: node_infiniband_port_constraint_errors_transmitted_total, expr: rdma_port_transmit_constraint_errors_total}
      - {record: node_infiniband_port_discards_received_total, expr: rdma_port_receive_discards_total}
      - {record: node_infiniband_port_discards_transmitted_total, expr: rdma_port_transmit_discards_total}
      - {record: node_infiniband_local_link_integrity_errors_total, expr: rdma_port_local_link_integrity_errors_total}
      - {record: node_infiniband_excessive_buffer_overrun_errors_total, expr: rdma_port_excessive_buffer_overrun_errors_total}
      - {record: node_infiniband_vl15_dropped_total, expr: rdma_port_vl15_dropped_total}
      - {record: node_infiniband_port_transmit_wait_total, expr: rdma_port_transmit_wait_ticks_total}
      - {record: node_infiniband_np_cnp_packets_sent_total, expr: rdma_port_cnp_sent_total}
      - {record: node_infiniband_rp_cnp_packets_handled_total, expr: rdma_port_cnp_received_total}
      - {record: node_infiniband_np_ecn_marked_roce_packets_received_total, expr: rdma_port_ecn_marked_packets_total}
      - {record: node_infiniband_local_ack_timeout_errors_total, expr: rdma_port_ack_timeouts_total}
      - {record: node_infiniband_packet_sequence_errors_total, expr: rdma_port_sequence_naks_total}
      - {record: node_infiniband_out_of_sequence_packets_received_total, expr: rdma_port_out_of_sequence_total}
      - {record: node_infiniband_duplicate_requests_packets_total, expr: rdma_port_duplicate_requests_total}
      - {record: node_infiniband_rnr_nak_retry_packets_received_total, expr: rdma_port_rnr_naks_total}
      - {record: node_infiniband_out_of_buffer_drops_total, expr: rdma_port_out_of_buffer_total}
