#pragma once

#include <set>

#include "collectors/kernel/recording/recording.h"

namespace hca {

// Answers from a recording, the same each time, and makes no system call. What the recording lacks
// is absent: a file fails with ENOENT, and any other source with kNotThisKernel.
class ReplayKernel : public Kernel {
 public:
  explicit ReplayKernel(KernelAnswers answers);

  void serve(KernelRequest request) override;

 private:
  [[nodiscard]] KernelAnswer infer(const Question& question) const;

  const KernelAnswers answers_;
  std::set<std::string_view> files_;        // that were read
  std::set<std::string_view> directories_;  // that were listed or opened
};

}  // namespace hca
