#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/result.h"

namespace hca {

// The named values of one request. Take every field that you know, then call finish(): a value of
// the wrong kind reads as absent, and finish() reports the first mistake.
class Fields {
 public:
  using Words = std::vector<std::string>;
  // std::monostate stands for a value that no field can have, such as null or a fraction.
  using Value = std::variant<std::monostate, bool, int64_t, std::string, Words>;

  using List = std::vector<std::pair<std::string, Value>>;

  // False if the name is already there.
  bool add(std::string name, Value value);

  [[nodiscard]] List list() const;

  void require(std::string_view name);
  std::optional<bool> flag(std::string_view name);
  std::optional<int64_t> integer(std::string_view name, int64_t least, int64_t most);
  std::optional<std::string> text(std::string_view name);
  std::optional<Words> words(std::string_view name);  // a lone string is a list of one

  // Records a mistake that only the caller can see.
  void reject(std::string_view name, std::string_view why);

  // The first mistake so far.
  [[nodiscard]] Result<void> status() const;
  // The same, but a field that nobody took comes first: it is often the missing one, misspelt.
  [[nodiscard]] Result<void> finish() const;

 private:
  struct Entry {
    Value value;
    bool taken = false;
  };

  const Value* take(std::string_view name);

  std::map<std::string, Entry, std::less<>> entries_;
  std::optional<std::string> mistake_;
};

// A caller's text in quotes, cut short, for an error message.
std::string in_quotes(std::string_view text);

}  // namespace hca
