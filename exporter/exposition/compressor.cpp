#include "exporter/exposition/compressor.h"

#include <isa-l/igzip_lib.h>

#include <stdexcept>

namespace hca {
namespace {

// Level 1 is a fifth smaller, but leaves 16 KiB more stack resident in each HTTP thread.
constexpr uint32_t kLevel = 0;

// Text that will not shrink is stored, at five bytes for every 64 KiB, in an 18-byte frame.
size_t most_for(size_t size) { return size + size / 1024 + 64; }

uint8_t* bytes(const char* text) { return reinterpret_cast<uint8_t*>(const_cast<char*>(text)); }

}  // namespace

Compressor::Compressor() : stream_(std::make_unique_for_overwrite<isal_zstream>()) {}

Compressor::~Compressor() = default;

std::string_view Compressor::gzip(std::string_view text) {
  const size_t room = most_for(text.size());
  const char* const out = compressed_.at_least(room);
  isal_zstream& stream = *stream_;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = IGZIP_GZIP;
  stream.level = kLevel;
  stream.next_in = bytes(text.data());
  stream.avail_in = static_cast<uint32_t>(text.size());
  stream.next_out = bytes(out);
  stream.avail_out = static_cast<uint32_t>(room);
  if (isal_deflate_stateless(&stream) != COMP_OK || stream.total_in != text.size()) {
    throw std::length_error("the page is too large to compress");
  }
  return {out, stream.total_out};
}

}  // namespace hca
