#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"

namespace re2 {
class RE2;
}

namespace hca {

// An unanchored RE2 pattern. An empty one is "none", and matches nothing. Thread-safe.
class Pattern {
 public:
  static Result<Pattern> compile(const std::string& text);

  [[nodiscard]] bool empty() const { return compiled_ == nullptr; }
  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace hca
