#include "exporter/status/doctor_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace hca {
namespace {

char mark_of(Overview::Mood mood) { return mood == Overview::Mood::kBad ? '!' : ' '; }

std::string table_text(const Overview::Table& table) {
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
  std::string text = overview.summary + "\n";
  for (const Overview::Table& table : overview.tables) text += table_text(table);
  text += overview.obstacles.empty() ? "\nNo obstacles.\n" : "\nObstacles\n";
  for (const Overview::Obstacle& obstacle : overview.obstacles) {
    text += fmt::format("{} {}: {}\n", mark_of(obstacle.mood), obstacle.where, obstacle.cause);
    if (!obstacle.subjects.empty()) text += fmt::format("    at:  {}\n", obstacle.subjects);
    if (!obstacle.fix.empty()) text += fmt::format("    fix: {}\n", obstacle.fix);
  }
  return text;
}

}  // namespace hca
