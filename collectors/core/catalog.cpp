#include "collectors/core/catalog.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace hca {
namespace {

bool is_legal(const Family& family) {
  const auto letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto legal = [&](char c) { return letter(c) || (c >= '0' && c <= '9') || c == '_'; };
  return family.name.ends_with(sample_suffix(family.type)) && !stem(family).empty() &&
         letter(family.name.front()) && std::ranges::all_of(family.name, legal);
}

// OpenMetrics reserves a counter's _created name whether or not it is written.
std::vector<std::string> names_reserved_by(const Family& family) {
  std::vector names{std::string(family.name), std::string(stem(family))};
  if (family.type == Type::kCounter) names.push_back(names.back() + "_created");
  return names;
}

}  // namespace

Result<void> Catalog::add(const Family& family) {
  const std::scoped_lock lock(mutex_);
  return claim(family);
}

Result<const Family*> Catalog::intern(std::string_view name, Type type, std::string_view help,
                                      Profile profile) {
  const std::scoped_lock lock(mutex_);
  const auto known = taken_.find(name);
  if (known != taken_.end() && known->second->name == name && known->second->type == type) {
    return known->second;
  }
  if (owned_.size() >= kMaxFamilies) return failure("too many different metric names");
  Owned& owned = owned_.emplace_back(Owned{std::string(name), clean_text(help), {}});
  owned.family = {owned.name, type, "", owned.help, profile};
  if (auto claimed = claim(owned.family); !claimed) {
    owned_.pop_back();
    return failure(claimed.error());
  }
  return &owned.family;
}

const std::string& Catalog::keep(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto known = kept_.find(name);
  return known != kept_.end() ? *known : *kept_.emplace(name).first;
}

std::shared_ptr<const void> Catalog::find_shared(const std::string& key,
                                                 std::shared_ptr<const void> otherwise) {
  const std::scoped_lock lock(mutex_);
  if (auto known = shared_[key].lock()) return known;
  std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
  shared_[key] = otherwise;
  return otherwise;
}

Result<void> Catalog::claim(const Family& family) {
  if (!is_legal(family)) return failure(std::string(family.name) + " is not a legal metric name");
  const auto names = names_reserved_by(family);
  for (const std::string& name : names) {
    const auto holder = taken_.find(name);
    if (holder != taken_.end() && holder->second != &family) {
      return failure(std::string(family.name) + " clashes with " +
                     std::string(holder->second->name));
    }
  }
  for (const std::string& name : names) taken_.emplace(name, &family);
  return {};
}

}  // namespace hca
