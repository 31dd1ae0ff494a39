#include "exporter/config/pattern.h"

#include <re2/re2.h>

namespace hca {

Result<Pattern> Pattern::compile(const std::string& text) {
  Pattern pattern;
  if (text.empty()) return pattern;
  pattern.compiled_ = std::make_shared<const RE2>(text, RE2::Quiet);
  if (!pattern.compiled_->ok()) {
    return failure("expected an RE2 pattern (" + pattern.compiled_->error() + ")");
  }
  return pattern;
}

bool Pattern::matches(std::string_view text) const {
  return compiled_ && RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

}  // namespace hca
