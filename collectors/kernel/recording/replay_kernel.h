#pragma once

#include <set>

#include "collectors/kernel/recording/keyed_kernel.h"

namespace hca {

// Answers from a recording, the same each time, and makes no system call. What the recording lacks
// is absent: a file fails with ENOENT, and any other source with kNotThisKernel.
class ReplayKernel : public KeyedKernel {
 public:
  explicit ReplayKernel(KernelAnswers answers);

 private:
  Result<Parts> ask(const Question& question, const Call<Parts>& call) override;
  Result<Datagrams> ask_stream(const Question& question, const Call<Datagrams>& call) override;

  [[nodiscard]] Result<Parts> infer(const Question& question) const;

  const KernelAnswers answers_;
  std::set<std::string_view> files_;        // that were read
  std::set<std::string_view> directories_;  // that were listed or opened
};

}  // namespace hca
