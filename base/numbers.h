#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace hca {

inline constexpr double kBytesPerGigabit = 125e6;

// Each takes the whole text but surrounding white space, and refuses overflow.
Result<uint64_t> parse_decimal(std::string_view text);
Result<int64_t> parse_signed(std::string_view text);
Result<uint64_t> parse_hex(std::string_view text);     // with or without 0x
Result<uint64_t> parse_number(std::string_view text);  // hex after 0x, else decimal; never octal
Result<double> parse_real(std::string_view text);      // finite, with no exponent

// The error for text that is not `what`, quoting its beginning.
tl::unexpected<Error> not_a(std::string_view what, std::string_view text);

}  // namespace hca
