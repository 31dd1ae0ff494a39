#pragma once

#include <string>
#include <string_view>

#include "base/duration.h"

// Ready-made values for Setting::check.
namespace hca {

template <auto parse>
Result<void> parses(std::string_view text) {
  return parse(std::string(text)).map([](const auto& /*value*/) {});
}

template <auto parse>
Result<void> empty_or(std::string_view text) {
  return text.empty() ? Result<void>() : parses<parse>(text);
}

template <Duration::rep kMilliseconds>
Result<void> lasts_at_least(std::string_view text) {
  if (parse_duration(text).value_or(Duration(0)) >= Duration(kMilliseconds)) return {};
  return failure("expected at least " + format_duration(Duration(kMilliseconds)));
}

}  // namespace hca
