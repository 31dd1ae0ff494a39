// Checks a dashboard against Grafana's published types, since no test can render one.
import type { Dashboard, Panel, RowPanel } from "@grafana/grafana-foundation-sdk/dashboard";
import * as units from "@grafana/grafana-foundation-sdk/units";
import { Ajv, type ValidateFunction } from "ajv";
import { createGenerator } from "ts-json-schema-generator";

const ajv = new Ajv({ strict: false, allErrors: true });
const validators = new Map<string, ValidateFunction>();
const knownUnits = new Set<unknown>(Object.values(units));

function schemaProblems(folder: string, type: string, value: unknown): string[] {
  const path = `node_modules/@grafana/schema/dist/types/raw/${folder}/x/types.gen.d.ts`;
  const validate =
    validators.get(path + type) ??
    ajv.compile(createGenerator({ path, skipTypeCheck: true }).createSchema(type));
  validators.set(path + type, validate);
  validate(value);
  return (validate.errors ?? []).map(
    (error) => `${type}${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
}

function panelProblems(panel: Panel): string[] {
  const folder = `composable/${panel.type}/panelcfg`;
  const { defaults, overrides = [] } = panel.fieldConfig ?? {};
  const overriddenUnits = overrides
    .flatMap((override) => override.properties)
    .flatMap(({ id, value }) => (id === "unit" ? [value] : []));
  const used = panel.type === "table" ? overriddenUnits : [defaults?.unit];
  return [
    ...schemaProblems(folder, "Options", panel.options),
    ...(defaults?.custom ? schemaProblems(folder, "FieldConfig", defaults.custom) : []),
    ...used.filter((unit) => !knownUnits.has(unit)).map((unit) => `unknown unit ${unit}`),
    ...(panel.description?.endsWith(".") ? [] : ["no sentence of help"]),
  ].map((problem) => `${panel.title}: ${problem}`);
}

function layoutProblems(panels: (Panel | RowPanel)[]): string[] {
  const taken = new Set<string>();
  return panels.flatMap(({ id, title, gridPos: { x = 0, y = 0, w = 0, h = 0 } = {} }) => {
    const cells = Array.from(
      { length: w * h },
      (_, n) => `${x + (n % w)},${y + Math.floor(n / w)}`,
    );
    const claims = [`id ${id}`, ...cells];
    const clashes = x + w > 24 || claims.some((claim) => taken.has(claim));
    for (const claim of claims) taken.add(claim);
    return clashes ? [`${title}: repeats an id, overlaps or leaves the grid`] : [];
  });
}

export function problemsOf(board: Dashboard): string[] {
  // Grafana's schema leaves out the annotation fields that belong to the Prometheus datasource.
  const list = board.annotations?.list?.map(
    ({ expr, titleFormat, useValueForTime, ...rest }) => rest,
  );
  const unfolded = (board.panels ?? []).flatMap((each) => [
    each,
    ...("panels" in each ? each.panels : []),
  ]);
  const panels = unfolded.filter((panel): panel is Panel => panel.type !== "row");
  return [
    ...schemaProblems("dashboard", "Dashboard", { ...board, annotations: { list } }),
    ...panels.flatMap(panelProblems),
    ...layoutProblems(unfolded),
  ];
}
