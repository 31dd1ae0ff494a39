#pragma once

#include <map>
#include <string>

#include "collectors/core/batch.h"

namespace hca::testing {

using Series = std::map<std::string, double>;

// A batch as `name{labels}` to value.
inline Series series_of(const Batch& batch) {
  Series series;
  for (const Sample& sample : batch.samples()) {
    series[std::string(sample.family->name) + "{" + std::string(sample.labels.text()) + "}"] =
        sample.value.real();
  }
  return series;
}

}  // namespace hca::testing
