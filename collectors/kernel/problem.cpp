#include "collectors/kernel/problem.h"

#include <algorithm>
#include <cerrno>

#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

constexpr auto kCauses = std::to_array<std::pair<int, Reason>>({
    {0, Reason::kParse},
    {ENOENT, Reason::kNotFound},
    {ENODEV, Reason::kNotFound},
    {EACCES, Reason::kDenied},
    {EPERM, Reason::kDenied},
    {EINVAL, Reason::kInvalid},
    {EOPNOTSUPP, Reason::kUnsupported},
    {ENODATA, Reason::kUnsupported},
    {ETIMEDOUT, Reason::kTimeout},
    {EEXIST, Reason::kDuplicate},
    {EFBIG, Reason::kTooLarge},
    {kNotThisKernel, Reason::kNotApplicable},
});

}  // namespace

Problem problem_from(std::string subject, const Error& error) {
  const auto* cause = std::ranges::find(kCauses, error.code, &std::pair<int, Reason>::first);
  const Reason reason = cause == kCauses.end() ? Reason::kIo : cause->second;
  return {reason, std::move(subject), error.message, std::string(info(reason).usual_fix)};
}

}  // namespace hca
