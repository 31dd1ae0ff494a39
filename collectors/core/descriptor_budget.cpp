#include "collectors/core/descriptor_budget.h"

#include <sys/resource.h>

#include <algorithm>

namespace hca {
namespace {

size_t spare_descriptors() {
  constexpr size_t kLeftForOtherUses = 768;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur - std::min<size_t>(limit.rlim_cur, kLeftForOtherUses);
}

}  // namespace

DescriptorBudget::DescriptorBudget(size_t max_files)
    : max_files_(std::min(max_files, spare_descriptors() / 3 * 2)),
      max_directories_(std::min(max_files, spare_descriptors() - max_files_)) {}

bool DescriptorBudget::take(Kind kind) {
  auto& count = kind == Kind::kFile ? files_ : directories_;
  const size_t limit = kind == Kind::kFile ? max_files_ : max_directories_;
  size_t held = count.load();
  while (held < limit) {
    if (count.compare_exchange_weak(held, held + 1)) return true;
  }
  return false;
}

}  // namespace hca
