#include "exporter/views/status/doctor_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace hca {
namespace {

char mark_of(Overview::Mood mood) { return needs_attention(mood) ? '!' : ' '; }

std::string table_text(const Overview::Table& whole) {
  if (whole.rows.empty()) return "";
  const Overview::Table table = whole.without_empty_columns();
  std::vector<Overview::Row> rows{
      {Overview::Mood::kNeutral, {table.columns.begin(), table.columns.end()}}};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<size_t> widths(table.columns.size());
  for (const Overview::Row& row : rows) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row.cells[i].size());
  }
  std::string text = fmt::format("\n{}\n", table.title);
  for (const Overview::Row& row : rows) {
    text += fmt::format("{} ", mark_of(row.mood));
    for (size_t i = 0; i < widths.size(); ++i)
      text += fmt::format("{:{}}", row.cells[i], widths[i] + 2);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string doctor_text(const Overview& overview) {
  std::string text = fmt::format("{}\n{}\n", overview.summary, overview.verdict);
  if (!overview.findings.empty()) text += "\nFindings\n";
  for (const Finding& finding : overview.findings) {
    text += fmt::format("! {} {}: {}\n    fix: {}\n", name_of(finding.severity),
                        finding.check->name, finding.message(), finding.fix);
  }
  for (const Overview::Table& table : overview.hardware) text += table_text(table);
  text += table_text(overview.collectors);
  if (!overview.problems.empty()) text += "\nWhat could not be read\n";
  for (const Overview::ReadProblem& problem : overview.problems) {
    text += fmt::format("{} {}: {}\n", mark_of(problem.mood), problem.where, problem.cause);
    if (!problem.subjects.empty()) text += fmt::format("    at:  {}\n", problem.subjects);
    if (!problem.fix.empty()) text += fmt::format("    fix: {}\n", problem.fix);
  }
  return text;
}

}  // namespace hca
