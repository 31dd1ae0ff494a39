#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace hca {

// A label set as it will be written, `a="x",b="y"`. Values may be any bytes: they are cut to
// kMaxValueBytes, cleaned and escaped here. Prepare one once and keep it in the reader.
class Labels {
 public:
  static constexpr size_t kMaxValueBytes = 256;

  Labels() = default;
  Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs);

  [[nodiscard]] Labels with(std::string_view name, std::string_view value) const;
  [[nodiscard]] Labels with(std::string_view name, uint64_t value) const;

  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  void append(std::string_view name, std::string_view value);

  std::string text_;
};

}  // namespace hca
