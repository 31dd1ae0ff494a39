#pragma once

#include <fmt/format.h>

#include <span>
#include <string>

#include "exporter/cli/flags.h"
#include "exporter/cli/help.h"

namespace hca {

inline constexpr std::string_view kManualStart =
    R"(.\" Made by scripts/generate from the tables in the code.
.TH HCA\-EXPORTER 1 "" "hca\-exporter" "User Commands"
.nh
.ad l
.SH NAME
hca\-exporter \- watch InfiniBand, RoCE, Omni\-Path and EFA adapters
.SH SYNOPSIS
.B hca\-exporter
[\fICOMMAND\fR] [\fIFLAG\fR]...
.SH DESCRIPTION
Gives Prometheus the state and counters of RDMA adapters, and shows them in a terminal.
Without a command it serves metrics.
\fB\-\-help\fR describes a command, and \fB\-\-version\fR prints the version.
.SH COMMANDS
)";

inline constexpr std::string_view kManualEnd = R"(.SH SETTINGS FILE
Every setting can also be written in the YAML file named by \fB\-\-config.file\fR.
Its dots become nesting and its dashes underscores, so \fB\-\-log.level=warn\fR is
.PP
.EX
    log:
      level: warn
.EE
.PP
Durations are written as in Prometheus: 500ms, 1m30s.
Patterns are RE2, and match anywhere unless anchored.
.SH EXIT STATUS
0 on success, 1 after a failure at run time and 2 for bad settings, unless a command says otherwise.
.SH FILES
.TP
.I /etc/hca\-exporter/hca\-exporter.yml
The service's settings. On the command line, name it with \fB\-\-config.file\fR.
.TP
.I /usr/share/hca\-exporter/
Grafana dashboards, Prometheus rules, and the drop\-in that turns on the admin API.
.TP
.I /var/lib/hca\-exporter/
The journal of armed faults.
.SH SEE ALSO
The manual, in
.IR /usr/share/doc/hca\-exporter/ .
)";

inline std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // so that a line may start with a dot
  for (const char c : text) {
    switch (c) {
      case '-':
        escaped += "\\-";
        break;
      case '\\':
        escaped += "\\e";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '^':
        escaped += "\\(ha";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

inline void print_manual_page(std::span<const Collector> collectors) {
  const auto print_flag = [](const Setting& setting) {
    fmt::print(".TP\n\\fB{}\\fR\n{}\n", roff(usage_of(setting)), roff(help_of(setting)));
  };
  fmt::print(kManualStart);
  for (const Command& command : commands()) {
    fmt::print(".SS {}\n{}\n", roff(usage_of(command)), roff(command.details));
    for (const Setting* own : command.flags) print_flag(*own);
    fmt::print(".PP\nFor example:\n.IP\n.EX\nhca\\-exporter {}\n.EE\n", roff(command.example));
  }
  fmt::print(".SH SETTINGS\nEvery command accepts these.\n");
  print_flag(flag::kConfigFile);
  const Schema schema(collectors);
  for (const Setting* setting : schema.settings()) print_flag(*setting);
  fmt::print(kManualEnd);
}

}  // namespace hca
