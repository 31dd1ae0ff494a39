#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "collectors/kernel/recording/recording.h"

namespace hca {

// It rises only when an older release would misread the file. Fields and calls may be added
// without that, since a reader passes over those that it does not know.
inline constexpr int kRecordingVersion = 1;

inline constexpr size_t kMaxRecordingBytes = size_t{64} << 20;

// JSON in plain ASCII, with one answer on each line.
std::string print_recording(const Recording& recording);

// The text may come from anyone. An error says what is wrong with it.
Result<Recording> parse_recording(std::string_view text);

}  // namespace hca
