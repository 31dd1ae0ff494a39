#include "collectors/control/fields.h"

#include "base/text.h"
#include "collectors/control/refusal.h"

namespace hca {

bool Fields::add(std::string name, Value value) {
  return entries_.emplace(std::move(name), Entry{std::move(value)}).second;
}

Fields::List Fields::list() const {
  List all;
  for (const auto& [name, entry] : entries_) all.emplace_back(name, entry.value);
  return all;
}

const Fields::Value* Fields::take(std::string_view name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  found->second.taken = true;
  return &found->second.value;
}

void Fields::require(std::string_view name) {
  if (!entries_.contains(name)) reject(name, "required");
}

std::optional<bool> Fields::flag(std::string_view name) {
  const Value* value = take(name);
  if (const auto* flag = std::get_if<bool>(value)) return *flag;
  if (value != nullptr) reject(name, "expected true or false");
  return std::nullopt;
}

std::optional<int64_t> Fields::integer(std::string_view name, int64_t least, int64_t most) {
  const Value* value = take(name);
  const auto* number = std::get_if<int64_t>(value);
  if (number != nullptr && *number >= least && *number <= most) return *number;
  if (value != nullptr) {
    reject(name,
           "expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return std::nullopt;
}

std::optional<std::string> Fields::text(std::string_view name) {
  const Value* value = take(name);
  if (const auto* text = std::get_if<std::string>(value)) return *text;
  if (value != nullptr) reject(name, "expected a string");
  return std::nullopt;
}

std::optional<Fields::Words> Fields::words(std::string_view name) {
  const Value* value = take(name);
  if (const auto* words = std::get_if<Words>(value)) return *words;
  if (const auto* word = std::get_if<std::string>(value)) return Words{*word};
  if (value != nullptr) reject(name, "expected a list of strings");
  return std::nullopt;
}

void Fields::reject(std::string_view name, std::string_view why) {
  if (!mistake_) mistake_ = std::string(name) + ": " + std::string(why);
}

Result<void> Fields::status() const {
  if (mistake_) return refuse(Refusal::kMalformed, *mistake_);
  return {};
}

Result<void> Fields::finish() const {
  for (const auto& [name, entry] : entries_) {
    if (!entry.taken) {
      return refuse(Refusal::kMalformed, in_quotes(name) + " is not a field of this request");
    }
  }
  return status();
}

std::string in_quotes(std::string_view text) {
  constexpr size_t kShown = 64;
  return "'" + clean_text(text.substr(0, kShown)) + (text.size() > kShown ? "...'" : "'");
}

}  // namespace hca
