
#include "base/json.h"
#include "base/text.h"
#include "collectors/core/naming.h"
#include "exporter/health/verdict.h"
#include "exporter/views/status/doctor_text.h"

namespace hca {
namespace {

std::string key_for(std::string_view heading) { return metric_name_part(lower_case(heading)); }

Json rows_of(const Overview::Table& table) {
  Json rows = Json::array();
  for (const Overview::Row& row : table.rows) {
    Json& object = rows.emplace_back();
    for (size_t i = 0; i < row.cells.size(); ++i) object[key_for(table.columns[i])] = row.cells[i];
  }
  return rows;
}

}  // namespace

std::string doctor_json(const Overview& overview) {
  Json json = verdict_json(overview.findings);
  json["host"] = overview.host_name;
  json["summary"] = overview.summary;
  for (const Overview::Table& table : overview.hardware) {
    json[key_for(table.title)] = rows_of(table);
  }
  json["collectors"] = rows_of(overview.collectors);
  Json& problems = json["problems"] = Json::array();
  for (const Overview::ReadProblem& problem : overview.problems) {
    problems.push_back({{"where", problem.where},
                        {"source", problem.subjects},
                        {"cause", problem.cause},
                        {"fix", problem.fix}});
  }
  return json_text(json);
}

}  // namespace hca
