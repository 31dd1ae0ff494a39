import * as units from "@grafana/grafana-foundation-sdk/units";
import { anyOf, board, drillDown } from "./board.js";
import { bySeverity, graph, severities, stat, table } from "./panels.js";

const scope = 'cluster=~"$cluster"';
const port = ["instance", "device", "port"];
const onPort = `on (${port.join(", ")})`;
const link = drillDown("rdma-host", "instance");
const targets = `up{job="hca-exporter", ${scope}}`;
const health = `port:rdma_health:remembered{${scope}}`;
const errors = `port:rdma_errors:increase1h{${scope}} and ${onPort} port:rdma_in_use:present`;

const down = `(rdma_port_up{${scope}} == 0 and ${onPort} ${health} > 0) or ${health} == 2`;
const degraded = `link:rdma_degraded:ratio{${scope}}`;
const alerts = (severity: string): string =>
  `ALERTS{alertname=~"Rdma.*|HcaExporter.*", alertstate="firing", severity="${severity}", ${scope}}`;
const findings = (severity: string): string => `rdma_finding{severity="${severity}", ${scope}}`;

const troubled = [
  down,
  degraded,
  errors,
  `port:rdma_flaps:increase1d{${scope}}`,
  `rdma_finding{${scope}}`,
];
const troubledPeers = `rdma_port_peer_info{${scope}} and ${onPort} (${troubled.join(" or ")})`;

const onOptic = "on (instance, device, port, interface)";
const power = `min by (instance, device, port, interface) (rdma_transceiver_receive_power_watts{${scope}} > 0)`;
const lowLimit = `rdma_transceiver_receive_power_limit_watts{bound="low", level="warning", ${scope}}`;
const margin = `10 * log10(${power} / ${onOptic} (${lowLimit} > 0))`;
const weakest = `bottomk(20, ${margin})`;

const count = (series: string): string => `count(${series}) or vector(0)`;
const countPorts = (series: string): string => count(`group by (${port.join(", ")}) (${series})`);

export const fleet = board({
  uid: "rdma-fleet",
  help: "What is down, degraded or erring, worst first. Needs hca-exporter.rules.yml.",
  scope,
  variables: [anyOf("cluster", "rdma_devices")],
  from: "now-6h",
  refresh: "1m",
  rows: {
    Now: [
      stat({ title: "Hosts", help: "Exporters that answer.", expr: count(`${targets} == 1`) }),
      stat({
        title: "Hosts not answering",
        help: "Exporters that Prometheus cannot scrape.",
        expr: count(`${targets} == 0`),
        alarm: true,
      }),
      stat({
        title: "Active ports",
        help: "Ports that can carry traffic, without virtual functions.",
        expr: `sum(instance:rdma_ports_up:sum{${scope}})`,
      }),
      stat({
        title: "Ports down",
        help: "Ports that were up once and are not now. Uncabled ports do not count.",
        expr: countPorts(down),
        alarm: true,
      }),
      stat({
        title: "Degraded links",
        help: "Port and PCIe links that are slower or narrower than they should be.",
        expr: countPorts(degraded),
        alarm: true,
      }),
      stat({
        title: "Ports with errors",
        help: "Ports whose error counters rose in the last hour.",
        expr: countPorts(errors),
        alarm: true,
      }),
    ],
    "Needs attention": [
      table({
        title: "Firing alerts",
        help: "The 200 most severe, missing adapters among them. Click a host to open it.",
        width: 24,
        labels: ["instance", "alertname", "device", "port"],
        values: {
          Severity: { expr: `topk(200, ${bySeverity(alerts)})`, words: severities },
        },
        worst: { highest: "Severity" },
        link,
        empty: "None",
      }),
      table({
        title: "Findings",
        help: "The 200 most severe of what hca-exporter check finds on each host. A critical one means that the host is unfit for jobs.",
        width: 24,
        labels: ["instance", "check", "device", "port"],
        values: { Severity: { expr: `topk(200, ${bySeverity(findings)})`, words: severities } },
        worst: { highest: "Severity" },
        link,
        empty: "None",
      }),
      table({
        title: "Ports that are down",
        help: "Up to 100 ports that were up once, those down for longer first.",
        labels: port,
        values: {
          Down: {
            expr: `topk(100, ${health} and ${onPort} (${down}))`,
            words: { 1: "just now", 2: "for minutes or more" },
          },
        },
        worst: { highest: "Down" },
        link,
        empty: "None",
      }),
      table({
        title: "Most degraded links",
        help: "The 50 links with the least left of their best rate or width.",
        labels: [...port, "measure"],
        values: { Left: { expr: `bottomk(50, ${degraded})`, unit: units.PercentUnit } },
        worst: { lowest: "Left" },
        link,
        empty: "None",
      }),
      table({
        title: "Flaps in the last day",
        help: "The 50 links that went down most often since their counters were cleared.",
        labels: port,
        values: { Flaps: { expr: `topk(50, port:rdma_flaps:increase1d{${scope}})` } },
        worst: { highest: "Flaps" },
        link,
        empty: "None",
      }),
      table({
        title: "Errors in the last hour",
        help: "The 50 error counters that rose most.",
        labels: [...port, "counter"],
        values: { Errors: { expr: `topk(50, ${errors})`, unit: units.Short } },
        worst: { highest: "Errors" },
        link,
        empty: "None",
      }),
    ],
    "Switches and optics": [
      table({
        title: "Troubled ports by switch",
        help: "The 20 switches with the most ports that are down, degraded, erring, flapping or have a finding. Needs --collector.neighbors.",
        width: 8,
        labels: ["peer_name", "peer_guid"],
        values: { Ports: { expr: `topk(20, count by (peer_name, peer_guid) (${troubledPeers}))` } },
        worst: { highest: "Ports" },
        empty: "None",
      }),
      table({
        title: "Weakest optics",
        help: "The 20 modules whose dimmest lit lane is nearest their own warning limit. Below 0 dB it is past it. Needs --collector.transceivers.",
        width: 16,
        labels: [...port, "interface", "serial_number"],
        values: {
          Margin: {
            expr: `rdma_transceiver_info{${scope}} * ${onOptic} group_left () ${weakest}`,
            unit: units.Decibel,
          },
        },
        worst: { lowest: "Margin" },
        link,
      }),
    ],
    Load: [
      graph({
        title: "Traffic",
        help: "RDMA traffic of all hosts together.",
        unit: units.BitsPerSecondSI,
        lines: {
          received: `8 * sum(instance:rdma_receive_bytes:rate5m{${scope}})`,
          sent: `8 * sum(instance:rdma_transmit_bytes:rate5m{${scope}})`,
        },
      }),
      table({
        title: "Busiest ports",
        help: "The 20 ports nearest their link rate over five minutes, in the busier direction.",
        labels: port,
        values: {
          Utilisation: {
            expr: `topk(20, port:rdma_utilisation:ratio_rate5m{${scope}})`,
            unit: units.PercentUnit,
          },
        },
        worst: { highest: "Utilisation" },
        link,
      }),
    ],
    Adapters: [
      table({
        title: "Hottest adapters",
        help: "The 20 highest sensor readings.",
        labels: ["instance", "device", "sensor"],
        values: {
          Temperature: {
            expr: `topk(20, rdma_device_temperature_celsius{${scope}})`,
            unit: units.Celsius,
          },
        },
        worst: { highest: "Temperature" },
        link,
      }),
      table({
        title: "Firmware",
        help: "How many adapters of each model run each version, the rarest first.",
        labels: ["board_id", "hca_type", "firmware_version"],
        values: {
          Adapters: { expr: `sum without (cluster) (model:rdma_firmware:count{${scope}})` },
        },
        worst: { lowest: "Adapters" },
      }),
    ],
  },
});
