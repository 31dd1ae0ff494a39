// "write" generates the JSON files. "check" validates them, and fails if they are out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { drivers } from "./drivers.js";
import { faults } from "./faults.js";
import { fleet } from "./fleet.js";
import { host } from "./host.js";
import { problemsOf } from "./validate.js";
import { workload } from "./workload.js";

// Defaults that the SDK writes and Grafana's schema does not have.
const strays = new Set(["auto", "auto_count", "auto_min", "footer"]);
const withoutStrays = (key: string, value: unknown): unknown =>
  strays.has(key) ? undefined : value;

for (const board of [fleet, host, workload, drivers, faults]) {
  const file = `${board.uid}.json`;
  const json = `${JSON.stringify(board, withoutStrays, 2)}\n`;
  if (process.argv[2] === "write") {
    writeFileSync(file, json);
    continue;
  }
  const current = existsSync(file) && readFileSync(file, "utf8") === json;
  const stale = current ? [] : ['differs from its source: run "npm run build"'];
  for (const problem of [...stale, ...problemsOf(JSON.parse(json))]) {
    console.error(`${file}: ${problem}`);
    process.exitCode = 1;
  }
}
