#pragma once

#include <string>
#include <system_error>
#include <tl/expected.hpp>
#include <utility>

namespace hca {

struct Error {
  int code = 0;  // errno, or 0 when no system call failed
  std::string message;

  bool operator==(const Error&) const = default;
};

// The project's one error style. Exceptions from libraries are caught where they are called.
template <class T>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> failure(Error error) { return tl::make_unexpected(std::move(error)); }

inline tl::unexpected<Error> failure(std::string message, int code = 0) {
  return failure(Error{code, std::move(message)});
}

inline tl::unexpected<Error> system_failure(int code) {
  return failure(std::generic_category().message(code), code);
}

// The same error, with what was being done in front: "/etc/x.yml: Permission denied".
inline tl::unexpected<Error> failure_in(const std::string& context, const Error& error) {
  return failure(context + ": " + error.message, error.code);
}

}  // namespace hca
