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

void RecordingKernel::serve(KernelRequest request) {
  const auto question = question_or_refuse(request);
  if (!question) return;
  std::unique_lock lock(mutex_);
  Entry& entry = entries_.emplace_back(Entry{.question = *question, .under_way = true});
  last_call_ = Clock::now();
  lock.unlock();
  host_->serve(request);
  lock.lock();
  entry = {*question, answer_of(request)};
  const auto follow = [&]<class Kind>(KernelCall<Kind>* call) {
    if constexpr (kGivesStream<Kind>) {
      if (!call->result) return;
      call->result =
          Datagrams([this, &entry, source = *call->result] { return next_part(entry, source); });
    }
  };
  std::visit(follow, request);
}

Result<std::string_view> RecordingKernel::next_part(Entry& entry, const Datagrams& source) {
  std::unique_lock lock(mutex_);
  entry.under_way = true;
  last_call_ = Clock::now();
  lock.unlock();
  auto part = source();
  lock.lock();
  entry.under_way = false;
  // An empty part marks where the source lost something and went on.
  const bool goes_on = part || part.error().code == EPIPE;
  if (goes_on) entry.answer.parts.emplace_back(part.value_or(""));
  entry.answer.error = goes_on ? std::nullopt : std::optional(part.error());
  return part;
}

}  // namespace hca
