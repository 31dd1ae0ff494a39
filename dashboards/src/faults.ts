import * as units from "@grafana/grafana-foundation-sdk/units";
import { allOf, anyOf, board, drillDown } from "./board.js";
import { graph, rate, stat, table } from "./panels.js";
import { eventsTable, findingsTable } from "./verdict.js";

const scope = 'instance=~"$instance", device=~"$device"';
const of = (metric: string): string => `${metric}{${scope}}`;
const armed = of("rdma_hfi1_fault_armed");
const timeLeft = of("hca_exporter_fault_remaining_seconds");
const verdict = {
  hosts: 'instance=~"$instance"',
  byDevice: true,
  link: drillDown("rdma-host", "instance"),
};
const device = "{{instance}} {{device}}";

// Keeps the graphs to the experiment, where a fleet has thousands of these adapters.
const faulted = (series: string): string =>
  `${series} and on (instance, device) (max_over_time(${armed}[$__range] @ end()) == 1 ` +
  `or increase(${of("hca_exporter_fault_drops_total")}[$__range] @ end()) > 0)`;

export const faults = board({
  uid: "rdma-faults",
  help: "Packet loss injected into hfi1 adapters, beside what it does to their traffic.",
  scope,
  variables: [
    allOf("instance", "rdma_hfi1_fault_armed"),
    anyOf("device", 'rdma_hfi1_fault_armed{instance=~"$instance"}'),
  ],
  from: "now-30m",
  refresh: "10s",
  open: [
    stat({
      title: "Adapters armed",
      help: "Adapters that are dropping packets on purpose, whoever armed them.",
      width: 8,
      expr: `sum(${armed})`,
      noneIf: armed,
    }),
    stat({
      title: "Time left",
      help: "Until the last lease ends. Below zero, disarming is failing.",
      width: 8,
      expr: `max(${timeLeft})`,
      unit: units.Seconds,
    }),
    stat({
      title: "Packets dropped",
      help: "By faults armed through the admin API, within the time range.",
      width: 8,
      expr: `round(sum(increase(${of("hca_exporter_fault_drops_total")}[$__range])))`,
      unit: units.Short,
    }),
    findingsTable(verdict),
    eventsTable(verdict),
    table({
      title: "Faults",
      help: "An armed adapter with no time left shown has no lease, and will not stop by itself.",
      width: 24,
      labels: ["instance", "device"],
      values: {
        Probability: {
          expr: `${of("rdma_hfi1_fault_probability_ratio")} and ${armed} == 1`,
          unit: units.PercentUnit,
        },
        "Drops left": {
          expr: `${of("rdma_hfi1_fault_remaining")} and ${armed} == 1`,
          unit: units.Short,
          words: { "-1": "no limit" },
        },
        "Time left": { expr: timeLeft, unit: units.Seconds },
      },
      link: drillDown("rdma-drivers", "instance", "device"),
    }),
    graph({
      title: "Injected drops",
      help: "Packets dropped by faults armed through the admin API.",
      unit: units.PacketsPerSecond,
      lines: { [device]: faulted(rate(of("hca_exporter_fault_drops_total"))) },
    }),
    graph({
      title: "Drops by opcode",
      help: "The driver's own count, which includes faults armed by hand.",
      unit: units.PacketsPerSecond,
      lines: {
        [`${device} {{direction}} {{name}}`]: `${rate(of("rdma_hfi1_faults_injected_total"))} > 0`,
      },
    }),
    graph({
      title: "Traffic",
      help: "Throughput of the adapters that had a fault within the time range.",
      unit: units.BitsPerSecondSI,
      lines: {
        [`${device} received`]: faulted(`8 * ${rate(of("rdma_port_receive_bytes_total"))}`),
        [`${device} sent`]: faulted(`8 * ${rate(of("rdma_port_transmit_bytes_total"))}`),
      },
    }),
    graph({
      title: "Retransmits",
      help: "How those adapters recover. A receive fault makes the peer resend, so look there too.",
      unit: units.CountsPerSecond,
      lines: {
        [`${device} resends`]: faulted(rate(of("rdma_port_hw_rc_resend_total"))),
        [`${device} timeouts`]: faulted(rate(of("rdma_port_hw_rc_time_out_total"))),
        [`${device} sequence NAKs`]: faulted(rate(of("rdma_port_hw_rc_seq_nak_total"))),
      },
    }),
  ],
  folded: {},
});
