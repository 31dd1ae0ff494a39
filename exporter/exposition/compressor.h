#pragma once

#include <memory>
#include <string_view>

#include "exporter/exposition/scratch_buffer.h"

struct isal_zstream;

namespace hca {

// Writes gzip, and keeps its buffers from page to page. Not thread-safe.
class Compressor {
 public:
  Compressor();
  ~Compressor();

  // Valid until the next call.
  std::string_view gzip(std::string_view text);

 private:
  std::unique_ptr<isal_zstream> stream_;
  ScratchBuffer compressed_;
};

}  // namespace hca
