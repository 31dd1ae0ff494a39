#pragma once

#include <vector>

namespace hca {

// A part of the state that most ports and adapters lack, and that then takes almost no room. It
// reads as an empty one until it is edited.
template <class Part>
class Seldom {
 public:
  const Part* operator->() const {
    static const Part kEmpty;
    return parts_.empty() ? &kEmpty : parts_.data();
  }
  Part& edit() { return parts_.empty() ? parts_.emplace_back() : parts_.front(); }
  explicit operator bool() const { return !parts_.empty(); }

 private:
  std::vector<Part> parts_;  // at most one
};

}  // namespace hca
