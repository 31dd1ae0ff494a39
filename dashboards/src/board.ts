// What every dashboard has: a datasource, variables, annotations and links to the others.
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import { datasource, type Panel } from "./panels.js";

const titles = {
  "rdma-fleet": "Fleet",
  "rdma-host": "Host and port",
  "rdma-workload": "Job or pod",
  "rdma-drivers": "Driver internals",
  "rdma-faults": "Fault experiments",
};
type Uid = keyof typeof titles;

/** A table's link to another dashboard, for the host in the row that was clicked. */
export function drillDown(uid: Uid, ...labels: string[]): { title: string; url: string } {
  const variables = labels.map((name) => `&var-${name}=\${__data.fields.${name}:percentencode}`);
  return {
    title: titles[uid],
    url: `/d/${uid}?\${__url_time_range}&\${datasource:queryparam}${variables.join("")}`,
  };
}

/** A variable that picks one value of a label. */
export const oneOf = (label: string, series: string): dashboard.QueryVariableBuilder =>
  new dashboard.QueryVariableBuilder(label)
    .datasource(datasource)
    .query(`label_values(${series}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.NaturalAsc);

/** A variable that picks several. "All" also matches series that lack the label. */
export const anyOf = (label: string, series: string): dashboard.QueryVariableBuilder =>
  oneOf(label, series)
    .multi(true)
    .includeAll(true)
    .allValue(".*")
    .current({ text: "All", value: "$__all" });

/** A variable that picks several, where "All" stands for just the values that it lists. */
export const allOf = (label: string, series: string): dashboard.QueryVariableBuilder =>
  oneOf(label, series).multi(true).includeAll(true).current({ text: "All", value: "$__all" });

const annotation = (name: string, color: string, expr: string): dashboard.AnnotationQueryBuilder =>
  new dashboard.AnnotationQueryBuilder()
    .name(name)
    .datasource(datasource)
    .enable(true)
    .iconColor(color)
    .expr(expr);

const link = (uid: Uid): dashboard.DashboardLinkBuilder =>
  new dashboard.DashboardLinkBuilder(titles[uid])
    .type(dashboard.DashboardLinkType.Link)
    .icon("dashboard")
    .url(`/d/${uid}`)
    .includeVars(true)
    .keepTime(true);

interface Board {
  uid: Uid;
  help: string;
  /** Label matchers for the part of the fleet that is on show. */
  scope: string;
  variables: dashboard.QueryVariableBuilder[];
  from: string;
  refresh: string;
  /** About ten panels that answer the dashboard's question. */
  open: Panel[];
  /** The rest, in rows that a click unfolds. */
  folded: Record<string, Panel[]>;
}

export function board(spec: Board): dashboard.Dashboard {
  const resets = `hca_exporter_reset_timestamp_seconds{${spec.scope}} * 1000`;
  const builder = new dashboard.DashboardBuilder(`RDMA / ${titles[spec.uid]}`)
    .uid(spec.uid)
    .description(spec.help)
    .tags(["rdma", "hca-exporter"])
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .time({ from: spec.from, to: "now" })
    .refresh(spec.refresh)
    .variables([
      new dashboard.DatasourceVariableBuilder("datasource").type("prometheus"),
      ...spec.variables,
    ])
    .annotations([
      annotation("Faults", "red", `rdma_hfi1_fault_armed{${spec.scope}} == 1`).titleFormat(
        "Fault armed on {{device}} of {{instance}}",
      ),
      annotation("Resets", "blue", resets)
        .titleFormat("Reset of {{target}} on {{device}} of {{instance}}")
        .useValueForTime(true),
    ])
    .links((Object.keys(titles) as Uid[]).filter((uid) => uid !== spec.uid).map(link));
  let id = 0;
  for (const panel of spec.open) {
    builder.withPanel(panel.id(++id));
  }
  for (const [title, panels] of Object.entries(spec.folded)) {
    const row = new dashboard.RowBuilder(title).id(++id).collapsed(true);
    for (const panel of panels) {
      row.withPanel(panel.id(++id));
    }
    builder.withRow(row);
  }
  return builder.build();
}
