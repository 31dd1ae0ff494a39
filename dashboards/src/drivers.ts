import * as units from "@grafana/grafana-foundation-sdk/units";
import { anyOf, board, oneOf } from "./board.js";
import { graph, rate } from "./panels.js";
import { eventsTable, findingsTable } from "./verdict.js";

const scope = 'instance="$instance", device=~"$device"';
const of = (metric: string): string => `${metric}{${scope}}`;
/** Leaves out the many opcodes, commands and contexts that are idle. */
const moving = (metric: string): string => `${rate(of(metric))} > 0`;

const verdict = { hosts: 'instance="$instance"', byDevice: true };

const commands = of("rdma_mlx5_commands_total");
const totalTime = (offset = ""): string =>
  `${of("rdma_mlx5_command_average_seconds")}${offset} * ${commands}${offset}`;
const earlier = " offset $__rate_interval";
// The driver's average covers all time. Its rounding can make the total fall, hence no rate().
const recentLatency = `(${totalTime()} - ${totalTime(earlier)} > 0) / (${commands} - ${commands}${earlier} > 0)`;

const hns = (counters: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(counters).map(([name, metric]) => [`{{device}} ${name}`, rate(of(metric))]),
  );

export const drivers = board({
  uid: "rdma-drivers",
  help: "What the mlx5, hfi1 and hns drivers show in debugfs. It opens with mlx5; unfold the row of another driver.",
  scope,
  variables: [
    oneOf("instance", "rdma_devices"),
    anyOf("device", 'hca_exporter_collector_success{instance="$instance"}'),
  ],
  from: "now-3h",
  refresh: "30s",
  open: [
    findingsTable(verdict),
    eventsTable(verdict),
    graph({
      title: "mlx5 firmware commands",
      help: "Commands a second, the exporter's own queries among them.",
      unit: units.OpsPerSecond,
      lines: { "{{device}} {{command}}": moving("rdma_mlx5_commands_total") },
    }),
    graph({
      title: "mlx5 firmware command failures",
      help: "Commands that were refused or timed out. Empty when there are none.",
      unit: units.OpsPerSecond,
      lines: { "{{device}} {{command}}": moving("rdma_mlx5_command_failures_total") },
    }),
    graph({
      title: "mlx5 command latency",
      help: "The change in average times count, over the change in count. Rough after millions of runs.",
      unit: units.Seconds,
      lines: { "{{device}} {{command}}": recentLatency },
    }),
    graph({
      title: "mlx5 queues",
      help: "Queue pairs, completion queues and event queues that the driver lists.",
      unit: units.Short,
      lines: { "{{device}} {{type}}": of("rdma_mlx5_objects") },
    }),
  ],
  folded: {
    hfi1: [
      graph({
        title: "Packets by opcode",
        help: "Verbs packets of each kind. PSM and OPX traffic is not counted.",
        unit: units.PacketsPerSecond,
        lines: { "{{device}} {{direction}} {{name}}": moving("rdma_hfi1_opcode_packets_total") },
      }),
      graph({
        title: "Bytes by opcode",
        help: "Verbs traffic of each kind.",
        unit: units.BytesPerSecondSI,
        lines: { "{{device}} {{direction}} {{name}}": moving("rdma_hfi1_opcode_bytes_total") },
      }),
      graph({
        title: "Packets by receive context",
        help: "One context far above the rest means that one CPU takes most of the load.",
        unit: units.PacketsPerSecond,
        lines: { "{{device}} context {{context}}": moving("rdma_hfi1_context_packets_total") },
      }),
      graph({
        title: "Queue pairs",
        help: "By transport and state. Needs --collector.hfi1_qps.",
        unit: units.Short,
        lines: { "{{device}} {{transport}} {{state}}": of("rdma_hfi1_qps") },
      }),
      graph({
        title: "SDMA queue depth",
        help: "Descriptors waiting in each send engine. Needs --collector.hfi1_sdma.",
        unit: units.Short,
        lines: { "{{device}} engine {{engine}}": of("rdma_hfi1_sdma_queue_depth") },
      }),
      graph({
        title: "SDMA queue full",
        help: "How often a sender found an engine full. Needs --collector.hfi1_sdma.",
        unit: units.CountsPerSecond,
        lines: { "{{device}} engine {{engine}}": rate(of("rdma_hfi1_sdma_queue_full_total")) },
      }),
    ],
    hns: [
      graph({
        title: "Commands and events",
        help: "Firmware commands, and the events that the driver handled.",
        unit: units.OpsPerSecond,
        lines: hns({
          commands: "rdma_hns_cmds_total",
          "mailbox commands": "rdma_hns_posted_mbx_total",
          "completion events": "rdma_hns_ceqe_total",
          "asynchronous events": "rdma_hns_aeqe_total",
        }),
      }),
      graph({
        title: "Failures",
        help: "Failed commands and verbs calls. An application's bad arguments count too.",
        unit: units.OpsPerSecond,
        lines: hns({
          commands: "rdma_hns_cmds_err_total",
          "create QP": "rdma_hns_qp_create_err_total",
          "modify QP": "rdma_hns_qp_modify_err_total",
          "create CQ": "rdma_hns_cq_create_err_total",
          "register memory": "rdma_hns_mr_reg_err_total",
        }),
      }),
    ],
  },
});
