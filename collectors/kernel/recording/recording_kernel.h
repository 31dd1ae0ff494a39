#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "base/duration.h"
#include "collectors/kernel/recording/keyed_kernel.h"

namespace hca {

// Passes each call on to another Kernel, and keeps the answer.
class RecordingKernel : public KeyedKernel {
 public:
  explicit RecordingKernel(std::unique_ptr<Kernel> host) : host_(std::move(host)) {}

  // The answers so far. A call that is still under way has the error kNeverReturned.
  [[nodiscard]] KernelAnswers answers() const;

  // When the latest call into the host began.
  [[nodiscard]] Clock::time_point last_call() const;

 private:
  struct Entry {
    Question question;
    KernelAnswer answer{};
    bool under_way = false;
  };

  Result<Parts> ask(const Question& question, const Call<Parts>& call) override;
  Result<Datagrams> ask_stream(const Question& question, const Call<Datagrams>& call) override;

  Entry& add(const Question& question);

  // Runs `call` without the lock, and then lets `keep` add a successful result to the entry.
  template <class Run, class Keep>
  std::invoke_result_t<Run> watch(Entry& entry, Run call, Keep keep);

  std::unique_ptr<Kernel> host_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  Clock::time_point last_call_;
};

}  // namespace hca
