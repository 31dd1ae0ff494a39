#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "collectors/core/batch.h"
#include "exporter/config/pattern.h"
#include "exporter/exposition/scratch_buffer.h"

namespace hca {

enum class Format { kClassic, kOpenMetrics };

std::string_view content_type(Format format);

// Writes batches as one page, grouped by family and in name order. It keeps its buffers and each
// family's header from page to page. Not thread-safe.
class Writer {
 public:
  explicit Writer(Pattern excluded_names = {}) : excluded_names_(std::move(excluded_names)) {}

  // Valid until the next call.
  std::string_view write(std::span<const Batch* const> batches, Format format);

 private:
  struct Line {
    std::string_view labels;
    const Value* value;
  };
  struct Group {
    const Family* family;
    bool excluded;
    std::string classic_header;
    std::string open_metrics_header;
    std::vector<Line> lines{};
  };

  Group& group_of(const Family& family);

  Pattern excluded_names_;
  std::unordered_map<const Family*, Group> groups_;
  std::vector<Group*> by_name_;
  ScratchBuffer page_;
};

}  // namespace hca
