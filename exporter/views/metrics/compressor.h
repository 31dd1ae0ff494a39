#pragma once

#include <memory>
#include <string>
#include <string_view>

struct isal_zstream;

namespace hca {

// Writes gzip, a piece at a time, so that a large page is never in memory whole. Not thread-safe.
class Compressor {
 public:
  Compressor();
  ~Compressor();

  void begin();
  void add(std::string_view text);
  std::string finish();

 private:
  void deflate(std::string_view text);

  std::unique_ptr<isal_zstream> stream_;
  std::string compressed_;
  size_t last_size_ = 0;
};

}  // namespace hca
