#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/duration.h"
#include "collectors/kernel/recording/recording.h"

namespace hca {

// Passes each call on to another Kernel, and keeps the answer.
class RecordingKernel : public Kernel {
 public:
  explicit RecordingKernel(std::unique_ptr<Kernel> host) : host_(std::move(host)) {}

  void serve(KernelRequest request) override;

  // The answers so far. A call that is still under way has the error kNeverReturned.
  [[nodiscard]] KernelAnswers answers() const;

  // When the latest call into the host began.
  [[nodiscard]] Clock::time_point last_call() const;

 private:
  Result<std::string_view> next_part(KernelAnswer& answer, const Datagrams& source);

  std::unique_ptr<Kernel> host_;
  mutable std::mutex mutex_;
  std::deque<std::pair<Question, KernelAnswer>> entries_;
  Clock::time_point last_call_;
};

}  // namespace hca
