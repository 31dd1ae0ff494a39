import * as units from "@grafana/grafana-foundation-sdk/units";
import { allOf, board, drillDown, oneOf } from "./board.js";
import { bySeverity, graph, rate, severities, stat, table } from "./panels.js";
import { eventsTable } from "./verdict.js";

// Every query names the workload's hosts, so that none reads the whole fleet.
const scope = 'instance=~"$instance"';
const picked = 'kind="$kind", workload="$workload"';
const held = `rdma_workload_resources{${picked}, ${scope}}`;
// The minute after the workload has gone still counts, since what killed it shows only then.
const running = `(${held} or ${held} offset 1m)`;
const link = drillDown("rdma-host", "instance");
const port = "{{instance}} {{device}}/{{port}}";

const of = (metric: string): string => `${metric}{${scope}}`;
const whileUsed = (series: string): string => `(${series} and on (instance, device) ${running})`;
// The step is the interval at which the rules record errors, so each one is counted once.
const overLifetime = (aggregate: string, series: string): string =>
  `${aggregate}_over_time((${series})[$__range:1m])`;

const received = "rdma_port_receive_bytes_total";
const sent = "rdma_port_transmit_bytes_total";
const waits = "rdma_port_transmit_wait_ticks_total";
const notifications = "rdma_port_cnp_received_total";
const recentRate = (metric: string): string => whileUsed(`rate(${of(metric)}[2m])`);
const rateWhileUsed = (metric: string): string => whileUsed(rate(of(metric)));

const adapters = overLifetime("max", `group by (instance, device) (${running})`);
const errors = overLifetime("sum", whileUsed(of("port:rdma_errors:rise")));
const counted = overLifetime("max", whileUsed(of("port:rdma_errors:total")));
const judged = overLifetime("max", `${of("rdma_findings")} and on (instance) ${running}`);
// A finding about the whole host has no device.
const findings = (severity: string): string => {
  const matchers = `severity="${severity}", ${scope}`;
  return `(${whileUsed(`rdma_finding{${matchers}}`)} or rdma_finding{device="", ${matchers}} and on (instance) ${running})`;
};
const pastFindings = overLifetime("max", bySeverity(findings));

/** The columns of a table that has a row for each value of `labels`. */
function summary(...labels: string[]): Parameters<typeof table>[0]["values"] {
  const by = `by (${labels.join(", ")})`;
  const none = `0 * max ${by} (${adapters})`;
  const worstFinding = `(max ${by} (${pastFindings} and on (${labels.join(", ")}) ${adapters}) or ${none})`;
  const errorCount = `(sum ${by} (${errors}) or 0 * max ${by} (${counted}))`;
  const mean = (metric: string): string =>
    `8 * ${overLifetime("avg", `sum ${by} (${recentRate(metric)})`)}`;
  return {
    // The fraction stays below 1, so the worst finding comes first and errors break ties.
    Trouble: { expr: `${worstFinding} + 1 - 1 / (1 + log10(1 + (${errorCount} or ${none})))` },
    "Worst finding": { expr: worstFinding, words: { ...severities, 0: "none" } },
    Errors: { expr: errorCount, unit: units.Short },
    "Peak wait ticks": {
      expr: overLifetime("max", recentRate(waits)),
      unit: units.CountsPerSecond,
    },
    "Peak CNPs": {
      expr: overLifetime("max", recentRate(notifications)),
      unit: units.PacketsPerSecond,
    },
    "Adapters received": { expr: mean(received), unit: units.BitsPerSecondSI },
    "Adapters sent": { expr: mean(sent), unit: units.BitsPerSecondSI },
  };
}

const shared = "The counters are the whole adapter's, and include whatever else used it meanwhile.";
const alone = "It counts only while this was the port's only user.";
const own = (what: string): string => `rdma_workload_${what}_total{${picked}, ${scope}}`;
// These start from zero with the workload, and increase() would miss what came before the first scrape.
const ownTotal = (what: string): string => `max_over_time(${own(what)}[$__range])`;
const worstPorts = (series: string): string => `topk(10, ${series})`;

export const workload = board({
  uid: "rdma-workload",
  help: `A Slurm job's or a pod's hosts and adapters while it ran. ${shared} Needs --collector.workloads and hca-exporter.rules.yml.`,
  scope,
  variables: [
    oneOf("kind", 'rdma_workload_resources{kind=~"slurm|pbs|lsf|pod|unit|process"}'),
    oneOf("workload", 'rdma_workload_resources{kind="$kind"}'),
    allOf("instance", `rdma_workload_resources{${picked}}`),
  ],
  from: "now-12h",
  refresh: "5m",
  open: [
    stat({
      title: "Hosts",
      help: "Hosts on which it used an adapter.",
      width: 6,
      expr: `count(group by (instance) (${adapters}))`,
    }),
    stat({
      title: "Adapters",
      help: "Adapters that it used.",
      width: 6,
      expr: `count(${adapters})`,
    }),
    stat({
      title: "Errors",
      help: `Link errors, link losses, discards and failed connections. ${shared}`,
      width: 6,
      expr: `sum(${errors})`,
      noneIf: counted,
    }),
    stat({
      title: "Findings",
      help: "Findings about its hosts and adapters.",
      width: 6,
      expr: `count(${pastFindings})`,
      noneIf: judged,
    }),
    table({
      title: "Which findings",
      help: "What hca-exporter check would have said at some time during the run.",
      labels: ["instance", "check", "device", "port"],
      values: { Severity: { expr: pastFindings, words: severities } },
      worst: { highest: "Severity" },
      link,
      noneIf: judged,
    }),
    eventsTable({ hosts: scope, link }),
    table({
      title: "Its own errors",
      help: `Errors and retries since it began, or since the exporter last started. ${alone}`,
      width: 24,
      labels: ["instance", "device", "port", "event"],
      values: { Count: { expr: `topk(200, ${ownTotal("events")} > 0)`, unit: units.Short } },
      worst: { highest: "Count" },
      link,
      noneIf: ownTotal("transmit_packets"),
    }),
    table({
      title: "Hosts, worst first",
      help: `Trouble ranks by the worst finding and then by errors. Traffic is the mean. ${shared}`,
      width: 24,
      labels: ["instance"],
      values: summary("instance"),
      worst: { highest: "Trouble" },
      link,
    }),
    graph({
      title: "Its own traffic",
      help: `On all its ports together. ${alone}`,
      unit: units.BitsPerSecondSI,
      lines: {
        received: `8 * sum(${rate(own("receive_bytes"))})`,
        sent: `8 * sum(${rate(own("transmit_bytes"))})`,
      },
    }),
    graph({
      title: "Errors and retransmissions",
      help: `The ten worst ports of each kind. ${shared}`,
      unit: units.CountsPerSecond,
      lines: {
        [`${port} {{counter}}`]: worstPorts(whileUsed(`rate(${of("port:rdma_errors:total")}[5m])`)),
        [`${port} ACK timeouts`]: worstPorts(rateWhileUsed("rdma_port_ack_timeouts_total")),
        [`${port} sequence NAKs`]: worstPorts(rateWhileUsed("rdma_port_sequence_naks_total")),
      },
    }),
  ],
  folded: {
    "Its adapters, including other users' traffic": [
      table({
        title: "Adapters, worst first",
        help: `The same for each adapter. ${shared}`,
        width: 24,
        labels: ["instance", "device"],
        values: summary("instance", "device"),
        worst: { highest: "Trouble" },
        link,
      }),
      graph({
        title: "Traffic of its adapters",
        help: `All of them together. ${shared}`,
        unit: units.BitsPerSecondSI,
        lines: {
          received: `8 * sum(${rateWhileUsed(received)})`,
          sent: `8 * sum(${rateWhileUsed(sent)})`,
        },
      }),
      graph({
        title: "Slowest hosts' adapters",
        help: `The ten hosts that sent least at each moment. ${shared}`,
        unit: units.BitsPerSecondSI,
        lines: { "{{instance}}": `bottomk(10, 8 * sum by (instance) (${rateWhileUsed(sent)}))` },
      }),
      table({
        title: "Errors of its adapters",
        help: `The error counters that rose during the run. ${shared}`,
        labels: ["instance", "device", "port", "counter"],
        values: {
          Errors: { expr: `sum without (interface, direction) (${errors})`, unit: units.Short },
        },
        worst: { highest: "Errors" },
        link,
        noneIf: counted,
      }),
      graph({
        title: "Congestion",
        help: `The ten ports that were held back most. ${shared}`,
        unit: units.CountsPerSecond,
        lines: {
          [`${port} wait ticks`]: worstPorts(rateWhileUsed(waits)),
          [`${port} CNPs`]: worstPorts(rateWhileUsed(notifications)),
          [`${port} pause frames, {{direction}}`]: worstPorts(
            rateWhileUsed("rdma_ethernet_pause_frames_total"),
          ),
        },
      }),
    ],
  },
});
