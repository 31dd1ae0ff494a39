#include "exporter/remote/transfer.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hca::remote {
namespace {

// CURLOPT_QUICK_EXIT, from libcurl 7.87: a name lookup that timed out is not waited for.
constexpr int kQuickExit = 322;

Error error_of_status(long status, std::string_view route, bool has_password) {
  if (status == 404)
    return {kTooOld, fmt::format("runs an older release without {}, or another program", route)};
  if (status == 401)
    return {kRefused,
            has_password ? "refuses the user name or the password" : "asks for a password"};
  if (status == 403) return {kRefused, "refuses us, with HTTP status 403"};
  if (status / 100 == 3) return {kUnreadable, "answers with a redirect, which is never followed"};
  return {kUnreadable, fmt::format("answers with HTTP status {}", status)};
}

}  // namespace

Transfer::Transfer(const Libcurl& curl, const Access& access, size_t& buffered)
    : curl_(curl),
      access_(access),
      buffered_(buffered),
      easy_(curl.easy_init(), curl.easy_cleanup) {}

Transfer::~Transfer() {
  if (multi_ != nullptr) curl_.remove(multi_, handle());
  buffered_ -= body_.size();
}

CURLcode Transfer::start(CURLM* multi, const NamedHost& host, const std::string& path) {
  if (!easy_) return CURLE_OUT_OF_MEMORY;
  route_ = path.substr(0, path.find('?'));
  CURLcode code = CURLE_OK;
  const auto set = [&](CURLoption option, auto value) {
    if (code == CURLE_OK) code = curl_.set(handle(), option, value);
  };
  const auto set_if_given = [&](CURLoption option, const std::string& text) {
    if (!text.empty()) set(option, text.c_str());
  };
  set(CURLOPT_URL, (host.url + path).c_str());
  set(CURLOPT_FOLLOWLOCATION, 0L);
  // Each of these overrides the environment, even when it is empty.
  set(CURLOPT_PROXY, access_.proxy.c_str());
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(access_.timeout.count()));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_USERAGENT, "hca-exporter");
  // No host is asked twice, and libcurl searches what it keeps for every request.
  set(CURLOPT_FORBID_REUSE, 1L);
  set(CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEFUNCTION, &Transfer::take_body);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_HEADERFUNCTION, &Transfer::take_header);
  set(CURLOPT_HEADERDATA, this);
  set_if_given(CURLOPT_USERNAME, access_.username);
  set_if_given(CURLOPT_PASSWORD, access_.password);
  set_if_given(CURLOPT_CAINFO, access_.ca_file);
  set_if_given(CURLOPT_SSLCERT, access_.cert_file);
  set_if_given(CURLOPT_SSLKEY, access_.key_file);
  // OpenSSL would ask at the terminal for the phrase of an encrypted key, once for each host.
  set(CURLOPT_KEYPASSWD, "");
  if (const auto address = access_.addresses.find(lower_case(host.node));
      address != access_.addresses.end()) {
    connect_to_ = "::" + address->second + ":";
    connect_to_list_.data = connect_to_.data();
    set(CURLOPT_CONNECT_TO, &connect_to_list_);
  }
  // Not every libcurl knows these two, and one that does not has no folder of authorities.
  if (!access_.ca_file.empty()) curl_.set(handle(), CURLOPT_CAPATH, nullptr);
  curl_.set(handle(), static_cast<CURLoption>(kQuickExit), 1L);
  if (code != CURLE_OK) return code;
  if (curl_.add(multi, handle()) != CURLM_OK) return CURLE_OUT_OF_MEMORY;
  multi_ = multi;
  return CURLE_OK;
}

Reply Transfer::finish(CURLcode code) {
  const double now = seconds_since_1970();
  const long status = info(CURLINFO_RESPONSE_CODE);
  if (status > 200) return {failure(error_of_status(status, route_, !access_.password.empty()))};
  if (code != CURLE_OK) return {failure(error_of(code))};
  return {parse_reply(body_), asked_at_, now};
}

// When memory runs short, a reply of the usual size still has room.
size_t Transfer::take_body(char* bytes, size_t /*size*/, size_t count, void* self) {
  constexpr size_t kUsualReply = size_t{64} << 10;
  auto& transfer = *static_cast<Transfer*>(self);
  const size_t size = transfer.body_.size() + count;
  if (size > kLargestReply) {
    transfer.excess_ = fmt::format("it is over {} MiB", kLargestReply >> 20);
  } else if (size > kUsualReply && transfer.buffered_ > kMostBuffered) {
    transfer.excess_ = "it is one of too many large ones";
  } else {
    transfer.body_.append(bytes, count);
    transfer.buffered_ += count;
    return count;
  }
  return 0;
}

size_t Transfer::take_header(char* /*bytes*/, size_t /*size*/, size_t count, void* self) {
  constexpr size_t kLargestHeaders = size_t{16} << 10;
  auto& transfer = *static_cast<Transfer*>(self);
  transfer.header_bytes_ += count;
  if (transfer.header_bytes_ <= kLargestHeaders) return count;
  transfer.excess_ = "its headers are too long";
  return 0;
}

long Transfer::info(CURLINFO what) const {
  long value = 0;
  if (easy_) curl_.get(handle(), what, &value);
  return value;
}

// libcurl's details name the host and the time, so they would keep like failures from sharing a
// line.
Error Transfer::error_of(CURLcode code) const {
  if (!excess_.empty()) return unreadable(excess_).value();
  const std::string detail = tamed(detail_.front() != '\0' ? detail_.data() : curl_.describe(code));
  const auto system_code = static_cast<int>(info(CURLINFO_OS_ERRNO));
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return {kSilent, "does not answer within " + format_duration(access_.timeout)};
    case CURLE_COULDNT_RESOLVE_HOST:
      return {kSilent, "does not answer: its name is unknown"};
    case CURLE_COULDNT_CONNECT:
      return {kSilent,
              "does not answer: " +
                  (system_code != 0 ? system_failure(system_code).value().message : detail)};
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return {kRefused, "cannot be asked over TLS: " + detail};
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
      return {kRefused, "hangs up, and may want TLS or a client certificate: " + detail};
    default:
      return {kUnreadable, "cannot be read: " + detail};
  }
}

}  // namespace hca::remote
