#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "exporter/http/credentials.h"

namespace hca {

struct Login {
  std::string user;
  std::string password;
};

std::optional<Login> parse_basic_login(std::string_view authorization);
bool is_bcrypt_hash(std::string_view text);

// Checks passwords. A check is slow on purpose, so one runs at a time, few may wait, and results
// are remembered: wrong passwords take one core at most, and never delay a known right one.
// Thread-safe.
class BasicAuth {
 public:
  using Users = std::map<std::string, std::string>;  // name to bcrypt hash
  enum class Verdict { kAccepted, kRefused, kBusy };

  static constexpr int kMaxPendingChecks = 8;

  // With no users, everyone is accepted.
  Verdict check(const Users& users, std::string_view authorization);

 private:
  static constexpr size_t kMaxRemembered = 1024;

  std::shared_future<bool> find_or_queue(const std::string& hash, const Login& login);

  std::mutex hashing_;
  std::atomic<int> pending_ = 0;
  std::mutex mutex_;
  std::map<Digest, std::shared_future<bool>> results_;
};

}  // namespace hca
