#include "exporter/views/metrics/compressor.h"

#include <isa-l/igzip_lib.h>

#include <stdexcept>
#include <utility>

namespace hca {
namespace {

// Level 1 is a fifth smaller, but leaves 16 KiB more stack resident in each HTTP thread.
constexpr uint32_t kLevel = 0;

constexpr size_t kRoom = 8192;

uint8_t* bytes(const char* text) { return reinterpret_cast<uint8_t*>(const_cast<char*>(text)); }

}  // namespace

Compressor::Compressor() : stream_(std::make_unique_for_overwrite<isal_zstream>()) {}

Compressor::~Compressor() = default;

void Compressor::begin() {
  isal_deflate_init(stream_.get());
  stream_->gzip_flag = IGZIP_GZIP;
  stream_->level = kLevel;
  compressed_.clear();
  compressed_.reserve(last_size_ + last_size_ / 16 + kRoom);
}

void Compressor::add(std::string_view text) {
  if (!text.empty()) deflate(text);
}

std::string Compressor::finish() {
  stream_->end_of_stream = 1;
  deflate("");
  last_size_ = compressed_.size();
  return std::exchange(compressed_, {});
}

void Compressor::deflate(std::string_view text) {
  isal_zstream& stream = *stream_;
  stream.next_in = bytes(text.data());
  stream.avail_in = static_cast<uint32_t>(text.size());
  do {
    compressed_.resize(stream.total_out + kRoom);
    stream.next_out = bytes(&compressed_[stream.total_out]);
    stream.avail_out = kRoom;
    if (isal_deflate(&stream) != COMP_OK) throw std::runtime_error("the page cannot be compressed");
  } while (stream.avail_in > 0 ||
           (stream.end_of_stream != 0 && stream.internal_state.state != ZSTATE_END));
  compressed_.resize(stream.total_out);
}

}  // namespace hca
