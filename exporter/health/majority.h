#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

// "Most" is over half of the members, those whose value is unknown included.
namespace hca {

// The highest value that most members reach. `value_of` gives an optional.
template <class Member, class ValueOf>
auto reached_by_most(const std::vector<Member>& members, ValueOf value_of) {
  std::vector<std::decay_t<std::invoke_result_t<ValueOf, Member>>> values;
  values.reserve(members.size());
  for (const Member& member : members) values.push_back(std::invoke(value_of, member));
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end(), std::greater());
  return *middle;
}

// The value that most members have, if there is one. It can only be the one in the middle.
template <class Member, class ValueOf>
auto shared_by_most(const std::vector<Member>& members, ValueOf value_of) {
  auto middle = reached_by_most(members, value_of);
  const auto sharing = static_cast<size_t>(std::ranges::count(members, middle, value_of));
  if (2 * sharing <= members.size()) middle.reset();
  return middle;
}

}  // namespace hca
