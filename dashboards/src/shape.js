// Prints what a person would see in tables and figures, using Grafana's own library.
// Its input is a JSON list of {panel, results}, with Prometheus's result for each of the queries.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { JSDOM } from "jsdom";

// The library expects a browser, from the moment that it is loaded.
const { window } = new JSDOM("", { url: "http://localhost/" });
for (const name of ["window", "document", "navigator", "localStorage"]) {
  Object.defineProperty(globalThis, name, { value: window[name], configurable: true });
}
const grafana = createRequire(import.meta.url)("@grafana/data");

const theme = grafana.createTheme();
const context = { theme, timeZone: "utc", replaceVariables: (text) => text };
grafana.standardTransformersRegistry.setInit(() =>
  Object.values(grafana.standardTransformers)
    .filter(({ id }) => id === "merge" || id === "organize")
    .map((each) => ({ id: each.id, name: each.name, transformation: async () => each })),
);
const processors = {
  displayName: grafana.displayNameOverrideProcessor,
  unit: grafana.stringOverrideProcessor,
  noValue: grafana.stringOverrideProcessor,
  mappings: grafana.valueMappingsOverrideProcessor,
  links: grafana.dataLinksOverrideProcessor,
  thresholds: grafana.thresholdsOverrideProcessor,
};
const fieldConfigRegistry = new grafana.FieldConfigOptionsRegistry(() =>
  Object.entries(processors).map(([id, process]) => ({
    id,
    path: id,
    name: id,
    process,
    shouldApply: () => true,
  })),
);

/** As the Prometheus datasource makes a table of an instant query. */
function frameOf(result, refId, valueName) {
  const labels = [...new Set(result.flatMap(({ metric }) => Object.keys(metric)))].sort();
  const field = (name, type, pick) => ({ name, type, config: {}, values: result.map(pick) });
  return grafana.toDataFrame({
    refId,
    fields: [
      field("Time", "time", ({ value }) => value[0] * 1000),
      ...labels.map((label) => field(label, "string", ({ metric }) => metric[label] ?? "")),
      field(valueName, "number", ({ value }) => Number(value[1])),
    ],
  });
}

async function framesOf({ panel, results }) {
  const frames = panel.targets
    .map(({ refId }, index) =>
      frameOf(results[index], refId, results.length > 1 ? `Value #${refId}` : "Value"),
    )
    .filter((frame) => frame.length > 0);
  const data = await new Promise((next, error) =>
    grafana.transformDataFrame(panel.transformations ?? [], frames).subscribe({ next, error }),
  );
  const { fieldConfig } = panel;
  return grafana.applyFieldOverrides({ ...context, data, fieldConfig, fieldConfigRegistry });
}

/** The rows, in the order in which the table opens. */
function tableOf(panel, frames) {
  if (frames.length > 1) throw new Error(`${panel.title}: its queries do not make one table`);
  const [frame] = frames;
  if (!frame?.length) return panel.fieldConfig.defaults.noValue ?? "No data";
  const nameOf = (field) => grafana.getFieldDisplayName(field, frame);
  const [order] = panel.options.sortBy ?? [];
  const by = frame.fields.findIndex((field) => nameOf(field) === order?.displayName);
  const { fields } = grafana.sortDataFrame(frame, by, order?.desc);
  const cell = (field, row) => grafana.formattedValueToString(field.display(field.values[row]));
  return Array.from({ length: frame.length }, (_, row) =>
    Object.fromEntries(fields.map((field) => [nameOf(field), cell(field, row)])),
  );
}

function figureOf({ fieldConfig, options: { reduceOptions } }, data) {
  const [{ display }] = grafana.getFieldDisplayValues({
    ...context,
    data,
    fieldConfig,
    reduceOptions,
  });
  const colour = ["green", "red"].find(
    (name) => theme.visualization.getColorByName(name) === display.color,
  );
  return [grafana.formattedValueToString(display), colour ?? "plain"];
}

const seen = [];
for (const input of JSON.parse(readFileSync(0, "utf8"))) {
  const shape = input.panel.type === "table" ? tableOf : figureOf;
  seen.push(shape(input.panel, await framesOf(input)));
}
console.log(JSON.stringify(seen));
