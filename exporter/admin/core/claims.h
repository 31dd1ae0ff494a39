#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace hca {

// Counts the work that is under way on each subject, such as a device. Thread-safe.
class Claims {
 public:
  // Counts for as long as it lives.
  using Claim = std::unique_ptr<Claims, std::function<void(Claims*)>>;

  // Null if there are `most` on that subject already.
  Claim take(const std::string& subject, size_t most) {
    Claim::deleter_type release = [subject](Claims* claims) {
      const std::scoped_lock lock(claims->mutex_);
      if (--claims->counts_.at(subject) == 0) claims->counts_.erase(subject);
    };
    const std::scoped_lock lock(mutex_);
    size_t& count = counts_[subject];
    if (count >= most) return {};
    ++count;
    return {this, std::move(release)};
  }

  bool empty() {
    const std::scoped_lock lock(mutex_);
    return counts_.empty();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, size_t> counts_;
};

}  // namespace hca
