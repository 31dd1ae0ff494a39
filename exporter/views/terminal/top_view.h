#pragma once

#include <string>
#include <vector>

#include "exporter/health/finding.h"
#include "exporter/views/terminal/totals.h"

namespace hca {

struct TopLayout {
  size_t columns = 80;
  size_t rows = SIZE_MAX;
  bool colour = false;
};

// One frame of `top`: the title, a row for each port, and the findings.
std::vector<std::string> top_lines(std::string_view title, std::vector<const PortTotals*> ports,
                                   const Findings& findings, const TopLayout& layout);

}  // namespace hca
