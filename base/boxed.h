#pragma once

#include <memory>
#include <optional>
#include <utility>

namespace hca {

// An optional value that takes one word while it is empty, for what is large and seldom there.
// Until it is edited, it reads as an empty T.
template <class T>
class Boxed {
 public:
  Boxed() = default;
  Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Boxed(std::optional<T> value) : Boxed(value ? Boxed(std::move(*value)) : Boxed()) {}
  Boxed(const Boxed& other) : Boxed(other ? Boxed(*other) : Boxed()) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }

  [[nodiscard]] bool has_value() const { return value_ != nullptr; }
  explicit operator bool() const { return has_value(); }
  const T& operator*() const { return value_ ? *value_ : empty(); }
  const T* operator->() const { return &**this; }
  void reset() { value_.reset(); }

  T& edit() {
    if (!value_) value_ = std::make_unique<T>();
    return *value_;
  }

  bool operator==(const Boxed& other) const {
    return value_ && other ? *value_ == *other : value_ == other.value_;
  }

 private:
  static const T& empty() {
    static const T kEmpty{};
    return kEmpty;
  }

  std::unique_ptr<T> value_;
};

}  // namespace hca
