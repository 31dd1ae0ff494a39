// The two tables that the dashboards open with: what is wrong now, and what happened lately.
import * as units from "@grafana/grafana-foundation-sdk/units";
import { bySeverity, type Panel, severities, table } from "./panels.js";

interface Scope {
  /** Label matchers for the hosts on show. */
  hosts: string;
  /** The device variable, where there is one. */
  byDevice?: boolean;
  /** Where a click on a host leads. Without it, the tables are of one host and do not name it. */
  link?: { title: string; url: string };
}

// What concerns the whole host has no device, and is shown whichever one is picked.
const matchers = (scope: Scope): string =>
  scope.byDevice ? `${scope.hosts}, device=~"$device|"` : scope.hosts;
const columns = (scope: Scope, what: string): string[] => [
  ...(scope.link ? ["instance"] : []),
  what,
  "device",
  "port",
];
const judged = (scope: Scope): string => `rdma_findings{${scope.hosts}}`;

export function findingsTable(scope: Scope): Panel {
  const ranked = bySeverity((level) => `rdma_finding{${matchers(scope)}, severity="${level}"}`);
  return table({
    title: "Findings",
    help: "The 200 most severe. A critical one means that the host is unfit for jobs. On the host, hca-exporter check explains each one and says what to do.",
    labels: columns(scope, "check"),
    values: { Severity: { expr: `topk(200, ${ranked})`, words: severities } },
    worst: { highest: "Severity" },
    link: scope.link,
    noneIf: judged(scope),
  });
}

export function eventsTable(scope: Scope): Panel {
  const of = (metric: string): string => `${metric}{${matchers(scope)}}`;
  const named = (times: string, event: string, from = ""): string =>
    `label_replace(${times}, "event", "${event}", "${from}", "(.*)")`;
  const inRange = (times: string): string => `${times} > time() - $__range_s`;
  // A finding neither begins nor ends just because its host was silent.
  const change = (from: string, to: string): string =>
    `max_over_time((time() * group without (severity, cause) (${of("rdma_finding")}${to} ` +
    `unless ignoring (severity, cause) ${of("rdma_finding")}${from}) ` +
    `and on (instance) ${judged(scope)}${from})[$__range:1m])`;
  const started = `process_start_time_seconds{${scope.hosts}} and on (job, instance) ${judged(scope)}`;
  const events = [
    named(inRange(of("rdma_port_last_down_timestamp_seconds")), "link lost"),
    named(change(" offset 1m", ""), "$1 began", "check"),
    named(change("", " offset 1m"), "$1 ended", "check"),
    named(inRange(of("hca_exporter_reset_timestamp_seconds")), "reset of $1", "target"),
    named(inRange(`(${started})`), "exporter started"),
  ];
  return table({
    title: "Recent events",
    help: "The last 200 within the time range, each at the last time it happened. On the host, hca-exporter events has them all.",
    labels: columns(scope, "event"),
    values: { When: { expr: `1000 * topk(200, ${events.join(" or ")})`, unit: units.DatetimeISO } },
    worst: { highest: "When" },
    link: scope.link,
    noneIf: judged(scope),
  });
}
