#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace hca {

// A set of labels. Values may be any bytes: they are cut to kMaxValueBytes and cleaned here.
// Making one costs far more than copying it, so prepare it once and keep it in the reader.
class Labels {
 public:
  using Pairs = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  static constexpr size_t kMaxValueBytes = 256;

  // A value as a label would hold it.
  static std::string cleaned(std::string_view value);

  Labels() = default;
  Labels(Pairs pairs);

  [[nodiscard]] Labels with(std::string_view name, std::string_view value) const;
  [[nodiscard]] Labels with(std::string_view name, uint64_t value) const;
  [[nodiscard]] Labels without(std::string_view name) const;

  // A label's value. As in Prometheus, a missing label is an empty one.
  std::string_view operator[](std::string_view name) const;

  // As it is written on the page, `a="x",b="y"`.
  [[nodiscard]] std::string_view text() const {
    return data_ ? std::string_view(data_->bytes.data(), data_->text_size) : std::string_view();
  }
  [[nodiscard]] size_t hash() const { return data_ ? data_->hash : 0; }

  bool operator==(const Labels& other) const { return text() == other.text(); }
  bool operator<(const Labels& other) const { return text() < other.text(); }

 private:
  struct Draft;
  struct Data {
    std::string bytes;  // the text, and then each name and each value, followed by a NUL
    uint32_t text_size;
    uint32_t hash;
  };

  explicit Labels(const Draft& draft);

  template <class Visit>
  void for_each(Visit visit) const;

  std::shared_ptr<const Data> data_;
};

}  // namespace hca
