#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hca {

// Without the white space and NULs at either end.
std::string_view trim(std::string_view text);

// The trimmed, non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Whether `word` is one of `words`, which are separated by spaces.
bool has_word(std::string_view words, std::string_view word);

// Outside bytes as valid UTF-8, with no control character but tab and newline.
std::string clean_text(std::string_view bytes);

}  // namespace hca
