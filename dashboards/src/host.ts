import * as units from "@grafana/grafana-foundation-sdk/units";
import { anyOf, board, drillDown, oneOf } from "./board.js";
import { graph, rate, table } from "./panels.js";
import { eventsTable, findingsTable } from "./verdict.js";

const scope = 'instance="$instance", device=~"$device"';
const ofDevice = (metric: string): string => `${metric}{${scope}}`;
const ofPort = (metric: string): string => `${metric}{${scope}, port=~"$port"}`;
const port = "{{device}}/{{port}}";
const by = ["device", "port"];

/** A line for each counter: the end of its legend, and its metric. */
const rates = (prefix: string, counters: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(counters).map(([name, metric]) => [`${prefix} ${name}`, rate(ofPort(metric))]),
  );

const bothWays = (expr: (bytesPerSecond: string) => string): Record<string, string> => ({
  [`${port} received`]: expr(rate(ofPort("rdma_port_receive_bytes_total"))),
  [`${port} sent`]: expr(rate(ofPort("rdma_port_transmit_bytes_total"))),
});

const verdict = { hosts: 'instance="$instance"', byDevice: true };

const ports = table({
  title: "Ports",
  help: "Look the GUID or LID up in the fabric, as with iblinkinfo, to find the cable's far end.",
  width: 24,
  labels: ["device", "port", "protocol", "netdev", "port_guid"],
  values: {
    State: {
      expr: `${ofPort("rdma_port_info")} * on (instance, device, port) group_left rdma_port_state`,
      words: { 1: "down", 2: "init", 3: "armed", 4: "active", 5: "active, deferred" },
    },
    Link: {
      by,
      expr: ofPort("rdma_port_physical_state"),
      words: {
        1: "asleep",
        2: "polling",
        3: "disabled",
        4: "training",
        5: "up",
        6: "recovering",
        7: "test",
        9: "offline",
      },
    },
    Rate: {
      by,
      expr: `8 * ${ofPort("rdma_port_rate_bytes_per_second")}`,
      unit: units.BitsPerSecondSI,
    },
    Lanes: { by, expr: ofPort("rdma_port_width_lanes") },
    LID: { by, expr: ofPort("rdma_port_lid") },
    "Manager's LID": { by, expr: ofPort("rdma_port_sm_lid") },
  },
  worst: { lowest: "State" },
});

const identity = [
  table({
    title: "Adapters",
    help: "Each adapter and where it sits. Click one for its driver's internals.",
    width: 24,
    labels: [
      "device",
      "instance",
      "driver",
      "board_id",
      "firmware_version",
      "pci_address",
      "numa_node",
      "node_guid",
    ],
    values: {
      Ports: {
        expr: `${ofDevice("rdma_device_info")} * on (device) group_left count by (device) (${ofDevice("rdma_port_up")})`,
      },
    },
    link: drillDown("rdma-drivers", "instance", "device"),
  }),
  table({
    title: "Ethernet links",
    help: "The physical interfaces under each port. A bond stays active when one of them is down.",
    width: 24,
    labels: ["device", "port", "interface"],
    values: { Link: { expr: ofPort("rdma_ethernet_up"), words: { 0: "down", 1: "up" } } },
    worst: { lowest: "Link" },
  }),
  table({
    title: "Full counters",
    help: "These are stuck at their ceiling, so their graphs read zero until they are cleared.",
    width: 24,
    labels: ["device", "port", "counter"],
    values: { State: { expr: ofPort("rdma_port_counters_saturated"), words: { 1: "full" } } },
    noneIf: ofPort("rdma_port_symbol_errors_total"),
  }),
];

const traffic = [
  graph({
    title: "Utilisation",
    help: "Traffic as a share of the link rate. Some drivers count packets only.",
    width: 8,
    unit: units.PercentUnit,
    lines: bothWays((bytes) => `${bytes} / (${ofPort("rdma_port_rate_bytes_per_second")} > 0)`),
  }),
  graph({
    title: "Throughput",
    help: "RDMA traffic, which the network interface's own counters do not see.",
    width: 8,
    unit: units.BitsPerSecondSI,
    lines: bothWays((bytes) => `8 * ${bytes}`),
  }),
  graph({
    title: "Packets",
    help: "RDMA packets a second.",
    width: 8,
    unit: units.PacketsPerSecond,
    lines: rates(port, {
      received: "rdma_port_receive_packets_total",
      sent: "rdma_port_transmit_packets_total",
    }),
  }),
];

const errors = [
  graph({
    title: "Link errors",
    help: "Damage on the wire: suspect the cable or a transceiver.",
    unit: units.CountsPerSecond,
    lines: {
      ...rates(port, {
        "symbol errors": "rdma_port_symbol_errors_total",
        "receive errors": "rdma_port_receive_errors_total",
        recoveries: "rdma_port_link_error_recoveries_total",
        "link downed": "rdma_port_link_downed_total",
      }),
      ...rates("{{interface}}", {
        "CRC errors": "rdma_ethernet_crc_errors_total",
        "FEC failures": "rdma_ethernet_fec_failures_total",
        "link downed": "rdma_ethernet_link_downed_total",
      }),
    },
  }),
  graph({
    title: "Transport errors",
    help: "What lost packets and slow receivers cost reliable connections.",
    unit: units.CountsPerSecond,
    lines: rates(port, {
      "ACK timeouts": "rdma_port_ack_timeouts_total",
      "sequence NAKs": "rdma_port_sequence_naks_total",
      "RNR NAKs": "rdma_port_rnr_naks_total",
      "out of buffer": "rdma_port_out_of_buffer_total",
      "retries exceeded": "rdma_port_retries_exceeded_total",
    }),
  }),
  graph({
    title: "Discards",
    help: "Good packets that the port dropped, mostly for lack of room.",
    unit: units.PacketsPerSecond,
    lines: {
      ...rates(port, { transmit: "rdma_port_transmit_discards_total" }),
      ...rates("{{interface}}", { "{{direction}}": "rdma_ethernet_discards_total" }),
    },
  }),
  graph({
    title: "Findings over time",
    help: "How many findings the whole host had. A critical one means that it was unfit for jobs.",
    unit: units.Short,
    lines: { "{{severity}}": 'rdma_findings{instance="$instance"}' },
  }),
];

const congestion = [
  graph({
    title: "Waiting to send",
    help: "InfiniBand ticks with data but no credit. A tick's length depends on the adapter.",
    unit: units.CountsPerSecond,
    lines: { [port]: rate(ofPort("rdma_port_transmit_wait_ticks_total")) },
  }),
  graph({
    title: "Congestion notifications",
    help: "RoCE: received ones slow this port, and it sends one when packets arrive marked.",
    unit: units.PacketsPerSecond,
    lines: rates(port, {
      received: "rdma_port_cnp_received_total",
      sent: "rdma_port_cnp_sent_total",
      "ECN marks": "rdma_port_ecn_marked_packets_total",
    }),
  }),
  graph({
    title: "Time paused",
    help: "Ethernet: receive is the switch stopping this host, transmit the reverse.",
    unit: units.PercentUnit,
    lines: rates("{{interface}}", {
      "{{direction}}, priority {{priority}}": "rdma_ethernet_pause_seconds_total",
    }),
  }),
  graph({
    title: "Pause frames",
    help: "Ethernet pause frames, which some drivers give in place of the time paused.",
    unit: units.PacketsPerSecond,
    lines: rates("{{interface}}", {
      "{{direction}}, priority {{priority}}": "rdma_ethernet_pause_frames_total",
      storms: "rdma_ethernet_pause_storms_total",
    }),
  }),
];

const card = [
  table({
    title: "PCIe link",
    help: "The link now, beside the best that the card can do. The slot may offer less.",
    width: 8,
    labels: ["device"],
    values: {
      Lanes: { expr: ofDevice("rdma_pcie_link_width_lanes") },
      "Best lanes": { expr: ofDevice("rdma_pcie_link_max_width_lanes") },
      "GT/s": { expr: `${ofDevice("rdma_pcie_link_transfers_per_second")} / 1e9` },
      "Best GT/s": { expr: `${ofDevice("rdma_pcie_link_max_transfers_per_second")} / 1e9` },
    },
  }),
  graph({
    title: "PCIe errors and stalls",
    help: "Errors point to the slot or riser. Stalls near 1 mean that the host cannot keep up.",
    width: 8,
    unit: units.CountsPerSecond,
    lines: {
      "{{device}} {{class}}": rate(ofDevice("rdma_pcie_errors_total")),
      "{{device}} {{class}}, on the path": rate(ofDevice("rdma_pcie_path_errors_total")),
      "{{interface}} {{direction}} stalls": rate(ofPort("rdma_ethernet_pcie_stalls_total")),
    },
  }),
  graph({
    title: "Temperature",
    help: "Each sensor, and its critical limit where the driver gives one.",
    width: 8,
    unit: units.Celsius,
    lines: {
      "{{device}} {{sensor}}": ofDevice("rdma_device_temperature_celsius"),
      "{{device}} {{sensor}} limit": ofDevice("rdma_device_temperature_critical_celsius"),
    },
  }),
  table({
    title: "Health reporters",
    help: "The driver's devlink reporters, with their errors and recoveries since it was loaded.",
    width: 24,
    labels: ["device", "reporter"],
    values: {
      State: { expr: ofDevice("rdma_device_health_up"), words: { 0: "error", 1: "healthy" } },
      Errors: { expr: ofDevice("rdma_device_health_errors_total") },
      Recoveries: { expr: ofDevice("rdma_device_health_recoveries_total") },
    },
    worst: { lowest: "State" },
  }),
];

const cables = [
  table({
    title: "Switch ports",
    help: "The far end of each InfiniBand link, kept while the link is down. Needs --collector.neighbors.",
    labels: ["device", "port", "peer_name", "peer_port", "peer_guid"],
    values: {
      Link: {
        expr: `${ofPort("rdma_port_peer_info")} * on (instance, device, port) group_left rdma_port_up`,
        words: { 0: "down", 1: "active" },
      },
    },
    worst: { lowest: "Link" },
  }),
  table({
    title: "Cables",
    help: "What is plugged in. Ethernet needs --collector.transceivers, and InfiniBand --collector.phy.",
    labels: ["device", "port", "interface", "vendor", "part_number", "serial_number", "type"],
    values: {
      Cable: {
        expr: `${ofPort("rdma_transceiver_info")} or ${ofPort("rdma_hfi1_cable_info")}`,
        words: { 1: "plugged in" },
      },
    },
  }),
  graph({
    title: "Light received",
    help: "Each lane of each optic, and the power below which the module warns. A slow fall is an ageing laser or a dirty connector.",
    unit: units.Watt,
    lines: {
      [`${port} {{interface}} lane {{lane}}`]: ofPort("rdma_transceiver_receive_power_watts"),
      [`${port} {{interface}} limit`]: `rdma_transceiver_receive_power_limit_watts{${scope}, port=~"$port", bound="low", level="warning"}`,
    },
  }),
  graph({
    title: "Bit errors",
    help: "What forward error correction repaired, which is normal on fast links, and what it could not.",
    unit: units.CountsPerSecond,
    lines: {
      ...rates(port, {
        corrected: "rdma_port_fec_corrected_bits_total",
        failed: "rdma_port_fec_failures_total",
      }),
      ...rates("{{interface}}", {
        corrected: "rdma_ethernet_fec_corrections_total",
        failed: "rdma_ethernet_fec_failures_total",
      }),
    },
  }),
  table({
    title: "Nearest GPUs",
    help: "The GPUs that suffer when this adapter does. The distance is in the terms of nvidia-smi topo.",
    labels: ["device", "gpu_pci_address", "gpu_uuid", "distance"],
    values: { GPU: { expr: ofDevice("rdma_device_gpu_info"), words: { 1: "nearest" } } },
  }),
  table({
    title: "PCIe path",
    help: "The narrowest link between the adapter and the CPU, beside the best that the path allows.",
    labels: ["device"],
    values: {
      Now: {
        expr: `8 * ${ofDevice("rdma_pcie_path_bytes_per_second")}`,
        unit: units.BitsPerSecondSI,
      },
      Best: {
        expr: `8 * ${ofDevice("rdma_pcie_path_max_bytes_per_second")}`,
        unit: units.BitsPerSecondSI,
      },
    },
    worst: { lowest: "Now" },
  }),
];

const perBit = (errors: string): string =>
  `sum by (device, port) (${rate(ofPort(errors))}) / on (device, port) (${rate(ofPort("rdma_port_phy_received_bits_total"))} > 0)`;

const signal = [
  graph({
    title: "Bit error ratio",
    help: "Raw errors are normal, and a steady climb is a fading cable. Effective ones got past correction. A line is missing where it is zero. Needs --collector.phy.",
    unit: units.ScientificNotation,
    logarithmic: true,
    lines: {
      [`${port} raw`]: perBit("rdma_port_phy_raw_errors_total"),
      [`${port} effective`]: perBit("rdma_port_phy_effective_errors_total"),
      [`${port} symbol`]: perBit("rdma_port_phy_symbol_errors_total"),
    },
  }),
  graph({
    title: "Raw errors by lane",
    help: "One lane far above the others is a dirty fibre or a failing laser. Needs --collector.phy.",
    unit: units.CountsPerSecond,
    logarithmic: true,
    lines: rates(port, { "lane {{lane}}": "rdma_port_phy_raw_errors_total" }),
  }),
  graph({
    title: "Corrections in a codeword",
    help: "Codewords by how many of their symbols were corrected. The higher bins fill as the margin shrinks. Needs --collector.phy.",
    unit: units.CountsPerSecond,
    logarithmic: true,
    lines: rates(port, { "{{errors}} corrected": "rdma_port_fec_codewords_total" }),
  }),
  table({
    title: "Firmware's diagnosis",
    help: "How firmware sees each link now, why it last fell, and which end caused that. Needs --collector.phy.",
    labels: ["device", "port", "status", "reason", "side"],
    values: {
      Link: {
        expr: `(${ofPort("rdma_port_phy_status_info")} * on (device, port) group_left (reason, side) ${ofPort("rdma_port_last_down_info")} or on (device, port) ${ofPort("rdma_port_phy_status_info")}) * on (device, port) group_left () ${ofPort("rdma_port_up")}`,
        words: { 0: "down", 1: "active" },
      },
    },
    worst: { lowest: "Link" },
  }),
];

const user = `${port} {{kind}} {{workload}}`;

const use = [
  graph({
    title: "Traffic by workload",
    help: "A port's traffic goes to its only user, or else to shared or none. Needs --collector.workloads.",
    unit: units.BitsPerSecondSI,
    lines: {
      [`${user} received`]: `8 * ${rate(ofPort("rdma_workload_receive_bytes_total"))}`,
      [`${user} sent`]: `8 * ${rate(ofPort("rdma_workload_transmit_bytes_total"))}`,
    },
  }),
  graph({
    title: "Errors by workload",
    help: "Errors and retries, shared out as the traffic is. Needs --collector.workloads.",
    unit: units.CountsPerSecond,
    lines: rates(user, { "{{event}}": "rdma_workload_events_total" }),
  }),
  graph({
    title: "Verbs objects",
    help: "Live objects as a share of the adapter's limit.",
    unit: units.PercentUnit,
    lines: {
      "{{device}} {{type}}": `${ofDevice("rdma_device_resources")} / (${ofDevice("rdma_device_resource_limit")} > 0)`,
    },
  }),
  graph({
    title: "Registered memory by workload",
    help: "Jobs, pods and units that use the adapter. Needs --collector.workloads.",
    unit: units.BytesIEC,
    lines: { "{{device}} {{kind}} {{workload}}": ofDevice("rdma_workload_registered_bytes") },
  }),
  table({
    title: "Workloads at a flap",
    help: "Who was on an adapter when its link went down, within the time range.",
    labels: ["workload", "kind", "device"],
    values: {
      When: {
        expr: `1000 * last_over_time(${ofDevice("workload:rdma_flap:timestamp")}[$__range])`,
        unit: units.DatetimeISO,
      },
    },
    worst: { highest: "When" },
    link: drillDown("rdma-workload", "kind", "workload"),
    noneIf: `${ofDevice("rdma_workload_resources")} and on (device) ${ofDevice("port:rdma_errors:total")}`,
  }),
  table({
    title: "Collectors",
    help: "A panel is empty when its collector fails. On the host, hca-exporter doctor says why.",
    labels: ["collector", "device"],
    values: {
      State: {
        expr: `${ofDevice("hca_exporter_collector_success")} or ${ofDevice("hca_exporter_collector_unavailable")} / 2`,
        words: { 0: "failing", 0.5: "no access", 1: "working" },
      },
    },
    worst: { lowest: "State" },
  }),
];

export const host = board({
  uid: "rdma-host",
  help: "One host's adapters and ports, in the same terms for every vendor.",
  scope,
  variables: [
    oneOf("instance", "rdma_devices"),
    anyOf("device", 'rdma_device_info{instance="$instance"}'),
    anyOf("port", ofDevice("rdma_port_up")),
  ],
  from: "now-3h",
  refresh: "30s",
  open: [findingsTable(verdict), eventsTable(verdict), ports, ...traffic, ...errors],
  folded: {
    "Adapters and interfaces": identity,
    "Congestion and pause": congestion,
    "PCIe and temperature": card,
    "Cables and topology": cables,
    "InfiniBand signal": signal,
    Use: use,
  },
});
