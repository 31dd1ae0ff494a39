#include "collectors/redaction/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/numbers.h"

namespace hca {
namespace {

using namespace std::string_view_literals;

bool is_zero(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string::npos; }

}  // namespace

std::string StandIns::host(std::string_view value) {
  return name(trim(take_until(value, '.')), "host");
}

std::string StandIns::device_names(std::string bytes) {
  for (const std::string_view prefix : {"enx", "ibx", "iwx", "opx", "opax", "rdmax", "rocex"}) {
    for (size_t at = bytes.find(prefix); at != std::string::npos; at = bytes.find(prefix, at)) {
      at += prefix.size();
      const size_t size =
          std::min(bytes.find_first_not_of("0123456789abcdef", at), bytes.size()) - at;
      if (size == 12 || size == 16) bytes.replace(at, size, guid(bytes.substr(at, size)));
    }
  }
  return bytes;
}

uint64_t StandIns::number_of(std::string_view value, std::string_view kind) {
  auto& numbers = numbers_[std::string(kind)];
  return numbers.try_emplace(std::string(value), numbers.size() + 1).first->second;
}

std::string StandIns::numbered(std::string_view bytes, std::string_view start) {
  if (is_zero(bytes)) return std::string(bytes);
  std::string result(start);
  result.resize(bytes.size());
  uint64_t number = number_of(bytes, start);
  for (auto byte = result.rbegin(); byte != result.rend() && number > 0; ++byte, number >>= 8) {
    *byte = static_cast<char>(static_cast<uint8_t>(*byte) | (number & 0xff));
  }
  return result;
}

std::string StandIns::name(std::string_view value, std::string_view kind) {
  if (value.empty()) return {};
  const auto [known, is_new] = names_.try_emplace(std::string(value));
  if (is_new) known->second = fmt::format("{}{}", kind, number_of(value, kind));
  return known->second;
}

std::string StandIns::digits(std::string_view value) {
  // With no zero in front, so that it reads the same as a number and as text.
  const size_t width = std::max<size_t>(value.size(), 4) - 1;
  return fmt::format("9{:0{}}", number_of(value, fmt::format("{} digits", width)), width);
}

// The first byte marks it as locally administered.
std::string StandIns::identifier(std::string_view bytes) { return numbered(bytes, "\x02"); }

// The others come from 198.18.0.0/15, which is set aside for tests.
std::string StandIns::ipv4(std::string_view bytes) {
  constexpr auto kLinkLocal = "\xa9\xfe"sv;
  return numbered(bytes, bytes.starts_with(kLinkLocal) ? kLinkLocal : "\xc6\x12"sv);
}

// The others come from 2001:db8::/32, which is set aside for examples.
std::string StandIns::subnet(std::string_view bytes) {
  constexpr auto kLinkLocal = "\xfe\x80"sv;
  if (!bytes.starts_with(kLinkLocal)) return numbered(bytes, "\x20\x01\x0d\xb8"sv);
  return is_zero(bytes.substr(2)) ? std::string(bytes) : numbered(bytes, kLinkLocal);
}

std::string StandIns::ipv6(std::string_view bytes) {
  constexpr auto kMappedIpv4 = "\0\0\0\0\0\0\0\0\0\0\xff\xff"sv;
  if (bytes.starts_with(kMappedIpv4)) {
    return std::string(kMappedIpv4) + ipv4(bytes.substr(kMappedIpv4.size()));
  }
  // The second half is often the port's GUID, and so gets that GUID's stand-in.
  const size_t half = bytes.size() / 2;
  return subnet(bytes.substr(0, half)) + identifier(bytes.substr(half));
}

std::string StandIns::in_hex(std::string_view text, OfBytes stand_in) {
  std::vector<size_t> places;
  for (size_t i = 0; i < text.size(); ++i) {
    if (std::isxdigit(static_cast<unsigned char>(text[i])) != 0) places.push_back(i);
  }
  std::string bytes((places.size() + 1) / 2, '\0');
  const auto shift = [](size_t digit) { return digit % 2 == 0 ? 4 : 0; };
  for (size_t i = 0; i < places.size(); ++i) {
    const uint64_t digit = parse_hex(text.substr(places[i], 1)).value_or(0);
    bytes[i / 2] = static_cast<char>(static_cast<uint8_t>(bytes[i / 2]) | digit << shift(i));
  }
  bytes = (this->*stand_in)(bytes);
  std::string result(text);
  for (size_t i = 0; i < places.size(); ++i) {
    result[places[i]] = "0123456789abcdef"[static_cast<uint8_t>(bytes[i / 2]) >> shift(i) & 0xf];
  }
  return result;
}

}  // namespace hca
