#pragma once

#include <string>
#include <vector>

#include "exporter/scrape/snapshot.h"

namespace hca {

// A scrape arranged for people, as tables of plain text. `doctor` and the status page print it.
struct Overview {
  enum class Mood { kGood, kNeutral, kBad };

  struct Row {
    Mood mood;
    std::vector<std::string> cells;
  };
  struct Table {
    std::string_view title;
    std::vector<std::string_view> columns;
    std::vector<Row> rows{};  // those that need attention first
  };
  // Problems with the same cause and fix, told once.
  struct Obstacle {
    Mood mood;
    std::string where;  // collectors and devices
    std::string subjects;
    std::string cause;
    std::string fix;
  };

  std::string summary;
  std::vector<Table> tables;
  std::vector<Obstacle> obstacles;
};

Overview overview_of(const Snapshot& scrape);

}  // namespace hca
