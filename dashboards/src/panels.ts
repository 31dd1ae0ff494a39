// The three kinds of panel that the dashboards are made of.
import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import { DataqueryBuilder, PromQueryFormat } from "@grafana/grafana-foundation-sdk/prometheus";
import * as statPanel from "@grafana/grafana-foundation-sdk/stat";
import * as tablePanel from "@grafana/grafana-foundation-sdk/table";
import * as timeseriesPanel from "@grafana/grafana-foundation-sdk/timeseries";
import * as units from "@grafana/grafana-foundation-sdk/units";

export const datasource = { type: "prometheus", uid: "$datasource" };

export type Panel = statPanel.PanelBuilder | tablePanel.PanelBuilder | timeseriesPanel.PanelBuilder;

interface Basics {
  title: string;
  help: string;
  /** Of 24 columns. */
  width?: number;
}

interface Column {
  expr: string;
  unit?: string;
  /** Words to show in place of values. */
  words?: Record<number, string>;
  /** The labels that its series have, where those are fewer than the table's. */
  by?: string[];
}

export const rate = (series: string): string => `rate(${series}[$__rate_interval])`;

/** Ranks series by their severity label, for a column that `severities` puts back into words. */
export const bySeverity = (withSeverity: (severity: string) => string): string =>
  `3 * ${withSeverity("critical")} or 2 * ${withSeverity("warning")} or ${withSeverity("info")}`;
export const severities = { 3: "critical", 2: "warning", 1: "info" };

const refId = (index: number): string => String.fromCharCode("A".charCodeAt(0) + index);

const query = (expr: string, index: number): DataqueryBuilder =>
  new DataqueryBuilder().datasource(datasource).refId(refId(index)).expr(expr);

function described<T extends Panel>(panel: T, { title, help }: Basics): T {
  panel.title(title).description(help).datasource(datasource);
  return panel;
}

// A rate over less than a few of their reads would be all spikes.
const readOnceAMinute = /rate\(rdma_(ethernet|port_fec|port_phy)_/;

interface Graph extends Basics {
  unit: string;
  /** Each legend, with its query. */
  lines: Record<string, string>;
  /** For values that lie orders of magnitude apart. */
  logarithmic?: boolean;
}

export function graph(spec: Graph): Panel {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  const tooltip = new common.VizTooltipOptionsBuilder()
    .mode(common.TooltipDisplayMode.Multi)
    .sort(common.SortOrder.Descending);
  const targets = Object.entries(spec.lines).map(([name, expr], index) => {
    const line = query(expr, index).range().legendFormat(name);
    return readOnceAMinute.test(expr) ? line.interval("1m") : line;
  });
  const panel = described(new timeseriesPanel.PanelBuilder(), spec)
    .span(spec.width ?? 12)
    .height(8)
    .unit(spec.unit)
    .legend(legend)
    .tooltip(tooltip)
    .targets(targets);
  const scale = new common.ScaleDistributionConfigBuilder()
    .type(common.ScaleDistribution.Log)
    .log(10);
  return spec.logarithmic ? panel.scaleDistribution(scale) : panel.min(0);
}

interface Evidence {
  /** Series which show that someone was looking. Only beside them does no result mean "none". */
  noneIf?: string;
}

/** One number. With `noneIf` it counts trouble: green at zero, and red above. */
export function stat(spec: Basics & Evidence & { expr: string; unit?: string }): Panel {
  // "No data" takes the colour of the first step.
  const verdicts = [
    { value: 0, color: "green" },
    { value: 1, color: "red" },
  ];
  const steps = [{ value: null, color: "text" }, ...(spec.noneIf ? verdicts : [])];
  const expr = spec.noneIf ? `${spec.expr} or 0 * group(${spec.noneIf})` : spec.expr;
  return described(new statPanel.PanelBuilder(), spec)
    .span(spec.width ?? 4)
    .height(4)
    .unit(spec.unit ?? units.NoUnit)
    .thresholds(
      new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps),
    )
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .withTarget(query(expr, 0).instant());
}

function columnProperties(name: string, { unit, words }: Column): dashboard.DynamicConfigValue[] {
  const options = Object.fromEntries(
    Object.entries(words ?? {}).map(([value, text]) => [value, { text }]),
  );
  return [
    { id: "displayName", value: name },
    { id: "unit", value: unit ?? units.NoUnit },
    ...(words ? [{ id: "mappings", value: [{ type: "value", options }] }] : []),
  ];
}

interface Table extends Basics, Evidence {
  /** Shown in this order, before the values. Rows are joined on the labels that they share. */
  labels: string[];
  values: Record<string, Column>;
  /** The value that puts the worst row first. */
  worst?: { highest: string } | { lowest: string };
  /** Where a click on the first column leads. */
  link?: { title: string; url: string };
}

// The value of the one row that stands for none.
const none = -1;

export function table(spec: Table): Panel {
  const panel = described(new tablePanel.PanelBuilder(), spec)
    .span(spec.width ?? 12)
    .height(8)
    .filterable(true)
    .cellOptions({ type: common.TableCellDisplayMode.Auto })
    .withTransformation({ id: "merge", options: {} })
    .withTransformation({
      id: "organize",
      options: {
        excludeByName: { Time: true },
        indexByName: Object.fromEntries(spec.labels.map((label, index) => [label, index])),
      },
    });
  Object.entries(spec.values).forEach(([name, column], index) => {
    const rows = `max by (${(column.by ?? spec.labels).join(", ")}) (${column.expr})`;
    const expr = spec.noneIf ? `${rows} or on () ${none} * group(${spec.noneIf})` : rows;
    const words = spec.noneIf ? { ...column.words, [none]: "None" } : column.words;
    // Grafana adds the query's letter only when there are several.
    const field = index === 0 ? "^Value( #A)?$" : `^Value #${refId(index)}$`;
    panel
      .withTarget(query(expr, index).instant().format(PromQueryFormat.Table))
      .overrideByRegexp(field, columnProperties(name, { ...column, words }));
  });
  if (spec.worst) {
    const name = "highest" in spec.worst ? spec.worst.highest : spec.worst.lowest;
    panel.sortBy([
      new common.TableSortByFieldStateBuilder().displayName(name).desc("highest" in spec.worst),
    ]);
  }
  if (spec.link && spec.labels[0]) {
    panel.overrideByName(spec.labels[0], [{ id: "links", value: [spec.link] }]);
  }
  return panel;
}
