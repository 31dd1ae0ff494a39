#include "collectors/kernel/problem.h"

#include <algorithm>
#include <cerrno>

#include "collectors/kernel/kernel.h"

namespace hca {
namespace {

struct Cause {
  int code;
  Reason reason;
  std::string_view fix{};  // if not the usual one
};

constexpr auto kCauses = std::to_array<Cause>({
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
    {kNotThisKernel, Reason::kNotApplicable,
     "set path.sysfs to where sysfs is mounted; to look at another host, use `record` there"},
});

}  // namespace

Problem problem_from(std::string subject, const Error& error) {
  const auto* cause = std::ranges::find(kCauses, error.code, &Cause::code);
  const Reason reason = cause == kCauses.end() ? Reason::kIo : cause->reason;
  const bool special = cause != kCauses.end() && !cause->fix.empty();
  return {reason, std::move(subject), error.message,
          std::string(special ? cause->fix : info(reason).usual_fix)};
}

}  // namespace hca
