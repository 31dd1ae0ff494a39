#pragma once

#include <array>
#include <memory>
#include <string>

#include "exporter/remote/access.h"
#include "exporter/remote/libcurl.h"
#include "exporter/remote/named_host.h"
#include "exporter/remote/reply.h"

namespace hca::remote {

// All the replies that are still arriving may hold about this much together.
inline constexpr size_t kMostBuffered = size_t{96} << 20;

// One request to one host.
class Transfer {
 public:
  // `buffered` counts the bytes that all transfers hold.
  Transfer(const Libcurl& curl, const Access& access, size_t& buffered);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  // It fails if libcurl refuses any option, since some of them keep secrets safe.
  CURLcode start(CURLM* multi, const NamedHost& host, const std::string& path);
  Reply finish(CURLcode code);

  [[nodiscard]] CURL* handle() const { return easy_.get(); }

 private:
  static size_t take_body(char* bytes, size_t size, size_t count, void* self);
  static size_t take_header(char* bytes, size_t size, size_t count, void* self);
  [[nodiscard]] long info(CURLINFO what) const;
  [[nodiscard]] Error error_of(CURLcode code) const;

  const Libcurl& curl_;
  const Access& access_;
  size_t& buffered_;
  CURLM* multi_ = nullptr;
  std::string route_, connect_to_, body_, excess_;
  curl_slist connect_to_list_{};
  size_t header_bytes_ = 0;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  double asked_at_ = seconds_since_1970();
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
};

}  // namespace hca::remote
