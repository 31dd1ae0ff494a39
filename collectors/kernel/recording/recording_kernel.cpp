#include "collectors/kernel/recording/recording_kernel.h"

#include <cerrno>

namespace hca {

KernelAnswers RecordingKernel::answers() const {
  const std::scoped_lock lock(mutex_);
  KernelAnswers answers;
  // Of two answers to one question the later stands, since it may be a retry. But one buffer being
  // too small says nothing against what another has held.
  for (const Entry& entry : entries_) {
    const auto [known, is_new] = answers.try_emplace(entry.question, entry.answer);
    const bool too_large = entry.answer.error && entry.answer.error->code == EFBIG;
    if (!is_new && !too_large) known->second = entry.answer;
  }
  for (const Entry& entry : entries_) {
    if (entry.under_way) answers[entry.question] = {entry.answer.parts, never_returned()};
  }
  return answers;
}

Clock::time_point RecordingKernel::last_call() const {
  const std::scoped_lock lock(mutex_);
  return last_call_;
}

RecordingKernel::Entry& RecordingKernel::add(const Question& question) {
  const std::scoped_lock lock(mutex_);
  return entries_.emplace_back(Entry{.question = question, .under_way = true});
}

template <class Run, class Keep>
std::invoke_result_t<Run> RecordingKernel::watch(Entry& entry, Run call, Keep keep) {
  std::unique_lock lock(mutex_);
  entry.under_way = true;
  last_call_ = Clock::now();
  lock.unlock();
  auto result = call();
  lock.lock();
  entry.under_way = false;
  if (result) {
    keep(*result);
  } else {
    entry.answer.error = result.error();
  }
  return result;
}

Result<KeyedKernel::Parts> RecordingKernel::ask(const Question& question, const Call<Parts>& call) {
  Entry& entry = add(question);
  return watch(
      entry, [&] { return call(*host_); }, [&](const Parts& parts) { entry.answer.parts = parts; });
}

Result<Datagrams> RecordingKernel::ask_stream(const Question& question,
                                              const Call<Datagrams>& call) {
  Entry& entry = add(question);
  auto source = watch(
      entry, [&] { return call(*host_); }, [](const Datagrams& /*source*/) {});
  if (!source) return source;
  return [this, &entry, next = *source] {
    // An empty part marks where the source lost something and went on.
    const auto next_or_gap = [&] {
      const auto part = next();
      return !part && part.error().code == EPIPE ? std::string_view() : part;
    };
    const auto part = watch(entry, next_or_gap, [&](std::string_view bytes) {
      entry.answer.parts.emplace_back(bytes);
      entry.answer.error.reset();
    });
    return part && part->empty() ? system_failure(EPIPE) : part;
  };
}

}  // namespace hca
