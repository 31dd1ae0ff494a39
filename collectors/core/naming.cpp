#include "collectors/core/naming.h"

#include <array>
#include <utility>

namespace hca {
namespace {

// Spellings that the general rule would split in the wrong place.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kRespellings{
    {{",32", ""}, {"SDma", "Sdma"}, {"H/W", "HW"}}};

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string respelt(std::string_view driver_name) {
  std::string name(driver_name);
  for (const auto& [from, to] : kRespellings) {
    for (size_t at = name.find(from); at != std::string::npos; at = name.find(from, at)) {
      name.replace(at, from.size(), to);
    }
  }
  return name;
}

}  // namespace

std::string metric_name_part(std::string_view driver_name) {
  const std::string name = respelt(driver_name);
  std::string part;
  char previous = '\0';
  for (size_t i = 0; i < name.size(); previous = name[i++]) {
    const char c = name[i];
    if (!is_upper(c) && !is_lower(c) && !is_digit(c)) continue;
    const bool after_word = is_lower(previous) || is_digit(previous);
    const bool after_separator = !after_word && !is_upper(previous);
    const bool starts_word = is_upper(c) && (after_word || is_lower(name[i + 1]));
    if ((after_separator || starts_word) && !part.empty()) part += '_';
    part += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return part;
}

}  // namespace hca
