#pragma once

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
  explicit NetlinkAttributes(std::string_view bytes) : bytes_(bytes) {}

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

}  // namespace hca
