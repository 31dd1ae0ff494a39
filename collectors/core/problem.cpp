#include "collectors/core/problem.h"

#include <algorithm>
#include <cerrno>

namespace hca {
namespace {

struct Cause {
  int code;
  Reason reason;
};

constexpr std::array<Cause, 11> kCauses{{{0, Reason::kParse},
                                         {ENOENT, Reason::kNotFound},
                                         {ENODEV, Reason::kNotFound},
                                         {EACCES, Reason::kDenied},
                                         {EPERM, Reason::kDenied},
                                         {EINVAL, Reason::kInvalid},
                                         {EOPNOTSUPP, Reason::kUnsupported},
                                         {ENODATA, Reason::kUnsupported},
                                         {ETIMEDOUT, Reason::kTimeout},
                                         {EEXIST, Reason::kDuplicate},
                                         {EFBIG, Reason::kTooLarge}}};

}  // namespace

Problem problem_from(std::string subject, const Error& error) {
  const auto* cause = std::ranges::find(kCauses, error.code, &Cause::code);
  const Reason reason = cause == kCauses.end() ? Reason::kIo : cause->reason;
  return {reason, std::move(subject), error.message, std::string(info(reason).usual_fix)};
}

}  // namespace hca
