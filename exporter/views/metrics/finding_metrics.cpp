#include "exporter/views/metrics/finding_metrics.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "model/families/exporter.h"

namespace hca {

void add_finding_metrics(const Findings& findings, Snapshot& snapshot) {
  static const Collector kSource{.name = "findings", .help = "What the checks found"};
  auto report = std::make_shared<Report>();
  report->collector = &kSource;
  for (const Finding& finding : findings) {
    const Labels labels{{"check", finding.check->name},
                        {"severity", name_of(finding.severity())},
                        {"device", finding.device},
                        {"port", finding.port}};
    report->batch.add(family::kFinding, labels, 1);
  }
  for (const Severity severity : {Severity::kWarning, Severity::kCritical}) {
    report->batch.add(family::kFindings, {{"severity", name_of(severity)}},
                      std::ranges::count(findings, severity, &Finding::severity));
  }
  snapshot.add(std::move(report));
}

}  // namespace hca
