#include "exporter/http/basic_auth.h"

#include <crypt.h>
#include <openssl/evp.h>
#include <re2/re2.h>

#include <memory>

namespace hca {
namespace {

std::optional<std::string> decode_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  const int padding = int{text.ends_with("=")} + int{text.ends_with("==")};
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return bytes;
}

bool matches(const std::string& password, const std::string& hash) {
  const auto scratch = std::make_unique<crypt_data>();  // on the stack, 32 KiB would stay resident
  const char* result = crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof(crypt_data));
  return result != nullptr && same_secret(result, hash);
}

bool is_known_wrong(const std::shared_future<bool>& result) {
  return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready && !result.get();
}

}  // namespace

std::optional<Login> parse_basic_login(std::string_view authorization) {
  const auto text = decode_base64(credentials_in(authorization, "Basic"));
  // bcrypt would stop reading at a NUL.
  if (!text || text->find('\0') != std::string::npos) return std::nullopt;
  const size_t colon = text->find(':');
  if (colon == std::string::npos) return std::nullopt;
  return Login{text->substr(0, colon), text->substr(colon + 1)};
}

bool is_bcrypt_hash(std::string_view text) {
  return RE2::FullMatch(re2::StringPiece(text.data(), text.size()),
                        R"(\$2[aby]\$(0[4-9]|[12][0-9]|3[01])\$[./A-Za-z0-9]{53})");
}

BasicAuth::Verdict BasicAuth::check(const Users& users, std::string_view authorization) {
  if (users.empty()) return Verdict::kAccepted;
  const auto login = parse_basic_login(authorization);
  if (!login) return Verdict::kRefused;
  // An unknown user takes as long as a known one.
  const auto user = users.find(login->user);
  const auto result = find_or_queue((user == users.end() ? users.begin() : user)->second, *login);
  if (!result.valid()) return Verdict::kBusy;
  return result.get() && user != users.end() ? Verdict::kAccepted : Verdict::kRefused;
}

std::shared_future<bool> BasicAuth::find_or_queue(const std::string& hash, const Login& login) {
  const Digest key = digest_of(hash + login.user + ":" + login.password);
  const std::scoped_lock lock(mutex_);
  if (const auto found = results_.find(key); found != results_.end()) return found->second;
  if (pending_ >= kMaxPendingChecks) return {};
  if (results_.size() >= kMaxRemembered) {
    std::erase_if(results_, [](const auto& entry) { return is_known_wrong(entry.second); });
  }
  ++pending_;
  // Deferred: the first caller to ask for the result computes it, and the others wait for that.
  return results_[key] = std::async(std::launch::deferred, [this, hash, password = login.password] {
           const std::scoped_lock one_at_a_time(hashing_);
           const bool right = matches(password, hash);
           --pending_;
           return right;
         });
}

}  // namespace hca
