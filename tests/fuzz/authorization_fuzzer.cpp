#include "exporter/http/basic_auth.h"
#include "tests/fuzz/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hca::fuzzing::require;
  const std::string_view text = hca::fuzzing::text_of(data, size);
  const std::string_view token = hca::credentials_in(text, "Bearer");
  require(token.empty() || token.size() + std::string_view("Bearer ").size() <= size);
  if (const auto login = hca::parse_basic_login(text)) {
    require(login->user.find(':') == std::string::npos);
    require(login->password.find('\0') == std::string::npos);
    require(login->user.size() + login->password.size() < size);
  }
  return 0;
}
