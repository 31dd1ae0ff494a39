#include "collectors/kernel/watched_kernel.h"

#include <algorithm>
#include <utility>

namespace hca {

template <class Kind>
constexpr bool kOpensNothing =
    std::is_same_v<Kind, request::Status> || std::is_same_v<Kind, request::LinkTarget> ||
    std::is_same_v<Kind, request::RealPath> || std::is_same_v<Kind, request::FileSystem>;

Result<void> WatchedKernel::end_breakdown() {
  if (breakdown_ == 0) return {};
  return system_failure(std::exchange(breakdown_, 0));
}

Clock::duration WatchedKernel::longest_call_since(Clock::time_point start) const {
  const Clock::duration ended = long_call_ended_.load() > start ? long_call_.load() : Duration(0);
  return std::max(ended, Clock::now() - last_call());
}

// A call is taken to last until the next begins. It matters to scrapes up to twice its own length,
// so it is forgotten after that long.
void WatchedKernel::note_call() {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const auto now = Clock::now();
  const Clock::duration lasted = now - last_call_.load(kRelaxed);
  const Clock::duration longest = long_call_.load(kRelaxed);
  last_call_.store(now, kRelaxed);
  if (lasted < longest && now - long_call_ended_.load(kRelaxed) < 2 * longest) return;
  long_call_.store(lasted, kRelaxed);
  long_call_ended_.store(now, kRelaxed);
}

void WatchedKernel::note_failure(int code) {
  if (is_shortage(code) || code == kNeverReturned) breakdown_ = code;
}

void WatchedKernel::serve(KernelRequest request) {
  const auto watch = [&]<class Kind>(KernelCall<Kind>* call) {
    if (breakdown_ != 0 && !kOpensNothing<Kind>) {
      call->result = system_failure(breakdown_);
      return;
    }
    note_call();
    inner_.serve(request);
    if (!call->result) return note_failure(call->result.error().code);
    if constexpr (kGivesStream<Kind>) {
      call->result = Datagrams([this, next = std::move(*call->result)] {
        note_call();
        auto part = next();
        if (!part) note_failure(part.error().code);
        return part;
      });
    }
  };
  std::visit(watch, request);
}

}  // namespace hca
