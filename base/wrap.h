#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace hca {

// The words of `text` in indented lines of at most `width` columns, each ending in a newline.
inline std::string wrap(std::string_view text, size_t width, size_t indent) {
  std::string lines;
  std::string line(indent, ' ');
  for (const std::string_view word : split(text, " ")) {
    if (line.size() > indent && line.size() + 1 + word.size() > width) {
      lines += line + '\n';
      line.assign(indent, ' ');
    }
    if (line.size() > indent) line += ' ';
    line += word;
  }
  return lines + line + '\n';
}

}  // namespace hca
