#pragma once

#include <string>
#include <utility>

#include "base/result.h"

namespace hca {

// Why an admin request was not carried out. It travels in Error::code, and is negative so
// that no errno is mistaken for one.
enum class Refusal {
  kMalformed = -1,
  kForbidden = -2,
  kUnknown = -3,  // no such device, port or command
  kBusy = -4,
  kUnable = -5,  // this device or kernel cannot do it
  kKernel = -6,  // it should have worked, but the kernel refused or did not answer
  kUnauthorized = -7,
  kThrottled = -8,
  kBadMethod = -9,
  kTooLarge = -10,
};

inline tl::unexpected<Error> refuse(Refusal refusal, std::string message) {
  return failure(std::move(message), static_cast<int>(refusal));
}

inline bool is(const Error& error, Refusal refusal) {
  return error.code == static_cast<int>(refusal);
}

// A step's error: the kernel's doing, unless it says otherwise.
inline tl::unexpected<Error> as_refusal(const Error& error) {
  return error.code < 0 ? failure(error) : refuse(Refusal::kKernel, error.message);
}

}  // namespace hca
