#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "collectors/kernel/kernel.h"

struct nlmsghdr;

namespace hca {

// A run of netlink attributes. It is a view, of bytes that are aligned as netlink aligns them.
class NetlinkAttributes {
 public:
  explicit NetlinkAttributes(std::string_view bytes, size_t header_bytes = 0)
      : bytes_(bytes.substr(std::min(header_bytes, bytes.size()))) {}

  // Calls `visit` with each attribute's type and payload.
  void for_each(const std::function<void(uint16_t, std::string_view)>& visit) const;

  // Each of these is empty if the attribute is missing or too short.
  [[nodiscard]] std::optional<std::string_view> payload(uint16_t type) const;
  [[nodiscard]] std::optional<std::string_view> text(uint16_t type) const;

  template <class Number>
  [[nodiscard]] std::optional<Number> number(uint16_t type) const {
    const auto bytes = payload(type);
    if (!bytes || bytes->size() < sizeof(Number)) return std::nullopt;
    Number value;
    std::memcpy(&value, bytes->data(), sizeof value);
    return value;
  }

  [[nodiscard]] NetlinkAttributes nested(uint16_t type) const {
    return NetlinkAttributes(payload(type).value_or(std::string_view()));
  }

  // Every nest of one type, as the entries of a table are.
  [[nodiscard]] std::vector<NetlinkAttributes> every(uint16_t type) const;

 private:
  std::string_view bytes_;
};

// The kernel repeats an entry that is too big for a datagram without end, so a dump is bounded.
inline constexpr size_t kMaxDumpDatagrams = 20'000;

// Passes each message's payload to `take`. After an error, what was passed is not the whole reply.
Result<void> exchange(Kernel& kernel, int protocol, const nlmsghdr& request,
                      const std::function<void(std::string_view payload)>& take);

tl::unexpected<Error> cut_short();

// Room for one request, to be filled with mnl_attr_put.
class NetlinkRequest {
 public:
  enum class Kind { kSingle, kDump };

  NetlinkRequest(uint16_t type, Kind kind);

  nlmsghdr* get() { return reinterpret_cast<nlmsghdr*>(bytes_); }

 private:
  alignas(uint32_t) char bytes_[256]{};
};

// The number that this kernel gives a generic netlink family. ENOENT if it has none of that name.
Result<uint16_t> generic_family(Kernel& kernel, const char* name);

NetlinkRequest generic_request(uint16_t family, uint8_t command,
                               NetlinkRequest::Kind kind = NetlinkRequest::Kind::kSingle);

// Passes the attributes of each message of the reply to `take`.
Result<void> generic_exchange(Kernel& kernel, const nlmsghdr& request,
                              const std::function<void(const NetlinkAttributes&)>& take);

}  // namespace hca
