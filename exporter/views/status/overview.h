#pragma once

#include <string>
#include <vector>

#include "exporter/health/finding.h"
#include "exporter/health/look.h"
#include "exporter/health/policy.h"
#include "exporter/history/history.h"

namespace hca {

// A scrape arranged for people, as tables of plain text. `doctor` and the status page print it.
struct Overview {
  enum class Mood { kGood, kNeutral, kWarning, kBad };

  struct Row {
    Mood mood;
    std::vector<std::string> cells;
  };
  struct Table {
    std::string_view title;
    std::vector<std::string_view> columns;
    std::vector<Row> rows{};  // those that need attention first

    [[nodiscard]] Table without_empty_columns() const;
  };
  // Problems with the same cause and fix, told once.
  struct ReadProblem {
    Mood mood;
    std::string where;  // collectors and devices
    std::string subjects;
    std::string cause;
    std::string fix;
  };

  std::string host_name;
  std::string summary;
  std::string verdict;
  Findings findings;
  std::vector<Table> hardware;  // ports, then adapters
  Table events;                 // the latest first; only the status page shows them
  Table collectors;
  std::vector<ReadProblem> problems;
};

inline bool needs_attention(Overview::Mood mood) { return mood >= Overview::Mood::kWarning; }

inline Overview::Mood mood_of(const Finding& finding) {
  return finding.severity == Severity::kCritical ? Overview::Mood::kBad : Overview::Mood::kWarning;
}

// `history` may be null.
Overview overview_of(const Look& look, const History* history, const Policy& policy);

}  // namespace hca
