#include "exporter/remote/ask.h"

#include <sys/resource.h>

#include <algorithm>
#include <map>

#include "exporter/remote/transfer.h"

namespace hca::remote {
namespace {

// Few requests are fresh at a time, so that none times out while we work on others. One stops being
// fresh when we have sat idle for a moment since it began, so that a silent host holds nobody up.
constexpr size_t kMostFresh = 64;
constexpr Duration kFreshFor(25);

// A lookup takes up to three descriptors beside the connection's.
size_t most_open_transfers() {
  constexpr rlim_t kMost = 2048;
  constexpr rlim_t kOurOwn = 8;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp(limit.rlim_cur / 4, kOurOwn + 1, kMost + kOurOwn) - kOurOwn;
}

class Round {
 public:
  Round(const Libcurl& curl, const Access& access,
        const std::function<void(size_t, const Reply&)>& take)
      : curl_(curl), access_(access), take_(take), multi_(curl.multi_init(), curl.multi_cleanup) {}

  [[nodiscard]] bool is_idle() const { return open_.empty(); }

  [[nodiscard]] size_t room() const {
    const size_t most_fresh = buffered_ > kMostBuffered / 4 ? 1 : kMostFresh;
    const auto fresh = std::ranges::count_if(
        open_, [&](const auto& entry) { return waited_ - entry.second.began < kFreshFor; });
    return std::min(most_fresh - std::min<size_t>(fresh, most_fresh), most_open_ - open_.size());
  }

  void start(size_t place, const NamedHost& host, const std::string& path) {
    auto transfer = std::make_unique<Transfer>(curl_, access_, buffered_);
    const CURLcode code = transfer->start(multi_.get(), host, path);
    if (code != CURLE_OK) return take_(place, transfer->finish(code));
    CURL* handle = transfer->handle();
    open_.emplace(handle, Open{place, waited_, std::move(transfer)});
  }

  // Waits a moment for the network, and hands on the replies that are whole.
  bool advance() {
    // With no descriptor to wait for, as during a lookup, libcurl would return at once.
    curl_waitfd none{CURL_SOCKET_BAD, 0, 0};
    const Clock::time_point before = Clock::now();
    if (curl_.wait(multi_.get(), &none, 1, static_cast<int>(kFreshFor.count()), nullptr) !=
        CURLM_OK)
      return false;
    waited_ += Clock::now() - before;
    int left = 0;
    if (curl_.perform(multi_.get(), &left) != CURLM_OK) return false;
    while (const CURLMsg* message = curl_.next_message(multi_.get(), &left)) {
      const auto done = open_.extract(message->easy_handle);
      take_(done.mapped().place, done.mapped().transfer->finish(message->data.result));
    }
    return true;
  }

 private:
  struct Open {
    size_t place;
    Clock::duration began;  // on the scale of waited_
    std::unique_ptr<Transfer> transfer;
  };

  const Libcurl& curl_;
  const Access& access_;
  const std::function<void(size_t, const Reply&)>& take_;
  size_t most_open_ = most_open_transfers();
  size_t buffered_ = 0;
  Clock::duration waited_{};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::map<CURL*, Open> open_;
};

}  // namespace

Result<void> ask_hosts(std::span<const NamedHost> hosts, const Access& access,
                       const std::function<std::string()>& path,
                       const std::function<void(size_t, const Reply&)>& take) {
  if (std::ranges::all_of(hosts, &NamedHost::is_recording)) return {};
  const Libcurl curl;
  if (!curl.is_whole) {
    return failure(
        "asking other hosts needs libcurl.so.4: install libcurl4, or on Red Hat systems libcurl");
  }
  if (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return failure("libcurl cannot start");
  Round round(curl, access, take);
  for (size_t next = 0; next < hosts.size() || !round.is_idle();) {
    const size_t end = std::min(hosts.size(), next + round.room());
    for (; next < end; ++next) {
      if (!hosts[next].is_recording()) round.start(next, hosts[next], path());
    }
    if (!round.advance()) return failure("libcurl cannot go on, for lack of memory or descriptors");
  }
  return {};
}

}  // namespace hca::remote
