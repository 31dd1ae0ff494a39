#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/text.h"

namespace hca {

// Gives each private value a stand-in of the same kind, and the same one every time. They are
// numbered as the values are met, so nothing of a value can be worked out from its stand-in.
class StandIns {
 public:
  // Each takes a value as the labels show it, and gives what they show after redaction.
  std::string host(std::string_view value);  // without its domain
  std::string guid(std::string_view value) { return in_hex(value, &StandIns::identifier); }
  std::string serial_number(std::string_view value) { return name(trim(value), "serial"); }
  std::string switch_name(std::string_view value) { return name(trim(value), "switch"); }

  // A device's or an interface's name, or any bytes that hold some. udev can name an interface
  // after its MAC address and a device after its GUID. Only those change, and keep their length.
  std::string device_names(std::string bytes);

  // `kind` and a number, such as host1. An empty name stays empty.
  std::string name(std::string_view value, std::string_view kind);

  // As many decimal digits as `value` has characters, but at least four.
  std::string digits(std::string_view value);

  // Each of these takes bytes in network order, and returns as many. Zeros stay zeros.
  std::string identifier(std::string_view bytes);  // a GUID, a MAC address or a UUID
  std::string ipv4(std::string_view bytes);
  std::string subnet(std::string_view bytes);  // the first half of an IPv6 address or a GID
  std::string ipv6(std::string_view bytes);    // or a GID; it stays link-local or IPv4 if it was

  // One of the above, for text of hex digits among punctuation, as in 0c42:a103:0065:2b1e.
  using OfBytes = std::string (StandIns::*)(std::string_view bytes);
  std::string in_hex(std::string_view text, OfBytes stand_in);

 private:
  uint64_t number_of(std::string_view value, std::string_view kind);

  // `start`, then zeros, and the value's number at the end.
  std::string numbered(std::string_view bytes, std::string_view start);

  std::map<std::string, std::map<std::string, uint64_t, std::less<>>, std::less<>> numbers_;
  std::map<std::string, std::string, std::less<>> names_;
};

}  // namespace hca
