#include "exporter/remote/host_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/numbers.h"
#include "base/text.h"

namespace hca::remote {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr size_t kMostDigits = 18;
constexpr size_t kLongestName = 253;

// Its numbers are padded with zeros to the width of the first.
struct Range {
  uint64_t first = 0, last = 0;
  size_t width = 0;
};

bool is_index(std::string_view text) {
  return !text.empty() && text.size() <= kMostDigits &&
         text.find_first_not_of(kDigits) == std::string_view::npos;
}

Result<Range> parse_range(std::string_view text) {
  const size_t dash = text.find('-');
  const std::string_view first = text.substr(0, dash);
  const std::string_view last = dash == std::string_view::npos ? first : text.substr(dash + 1);
  if (!is_index(first) || !is_index(last)) return not_a("a number or a range such as 01-64", text);
  const Range range{*parse_decimal(first), *parse_decimal(last), first.size()};
  if (range.last < range.first) return failure(fmt::format("the range {} runs backwards", text));
  return range;
}

// Some text, and the brackets after it if there are any.
struct Piece {
  std::string_view text;
  std::vector<Range> ranges{};
};

Result<Piece> take_piece(std::string_view& item) {
  Piece piece{item.substr(0, item.find_first_of("[]"))};
  item.remove_prefix(piece.text.size());
  if (item.empty()) return piece;
  const size_t end = item.find(']');
  if (item.front() != '[' || end == std::string_view::npos)
    return failure("a bracket has no partner");
  std::string_view inside = item.substr(1, end - 1);
  item.remove_prefix(end + 1);
  for (auto left = std::ranges::count(inside, ',') + 1; left > 0; --left) {
    const auto range = parse_range(trim(take_until(inside, ',')));
    if (!range) return failure(range.error());
    piece.ranges.push_back(*range);
  }
  return piece;
}

std::vector<std::string> extended(std::vector<std::string> names, const Piece& piece) {
  for (std::string& name : names) name += piece.text;
  if (piece.ranges.empty()) return names;
  std::vector<std::string> longer;
  for (const std::string& name : names) {
    for (const Range& range : piece.ranges) {
      for (uint64_t number = range.first; number <= range.last; ++number) {
        longer.push_back(fmt::format("{}{:0{}}", name, number, range.width));
      }
    }
  }
  return longer;
}

// Slurm takes brackets only at the end of a name.
struct NameParts {
  std::string_view scheme, stem, index, rest;
};

NameParts parts_of(std::string_view name) {
  const size_t mark = name.find("://");
  const std::string_view scheme = name.substr(0, mark == std::string_view::npos ? 0 : mark + 3);
  const std::string_view after = name.substr(scheme.size());
  const std::string_view host = after.substr(0, after.find_first_of(":/"));
  const std::string_view rest = after.substr(host.size());
  const bool is_path_or_ipv6 =
      scheme.empty() && !rest.empty() && (rest.front() != ':' || !is_index(rest.substr(1)));
  if (is_path_or_ipv6 || host.starts_with('[')) return {"", name, "", ""};
  const std::string_view index = host.substr(host.find_last_not_of(kDigits) + 1);
  if (!is_index(index)) return {scheme, host, "", rest};
  return {scheme, host.substr(0, host.size() - index.size()), index, rest};
}

// By their length first.
using Indexes = std::set<std::pair<size_t, std::string_view>>;

std::string fold_indexes(const Indexes& indexes) {
  if (indexes.size() == 1) return std::string(indexes.begin()->second);
  std::vector<std::string> ranges;
  std::string_view first;
  std::string next;
  for (const auto& [length, index] : indexes) {
    if (index == next) {
      ranges.back() = fmt::format("{}-{}", first, index);
    } else {
      ranges.emplace_back(first = index);
    }
    next = fmt::format("{:0{}}", *parse_decimal(index) + 1, first.size());
  }
  return fmt::format("[{}]", fmt::join(ranges, ","));
}

}  // namespace

std::vector<std::string_view> list_items(std::string_view list) {
  constexpr std::string_view kSeparators = ", \t\r\n";
  std::vector<std::string_view> items;
  size_t start = 0;
  bool is_inside = false;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      is_inside = list[at] == '[' || (is_inside && list[at] != ']');
      if (is_inside || kSeparators.find(list[at]) == std::string_view::npos) continue;
    }
    if (at > start) items.push_back(list.substr(start, at - start));
    start = at + 1;
  }
  return items;
}

Result<std::vector<std::string>> expand_item(std::string_view item, size_t room) {
  std::vector<Piece> pieces;
  double count = 1;
  size_t length = 0;
  while (!item.empty()) {
    auto piece = take_piece(item);
    if (!piece) return failure(piece.error());
    double numbers = 0;
    size_t width = 0;
    for (const Range& range : piece->ranges) {
      numbers += static_cast<double>(range.last - range.first + 1);
      width = std::max({width, range.width, std::to_string(range.last).size()});
    }
    count *= std::max(numbers, 1.0);
    length += piece->text.size() + width;
    if (length > kLongestName)
      return failure(fmt::format("a name can have at most {} characters", kLongestName));
    pieces.push_back(std::move(*piece));
  }
  if (count > static_cast<double>(room))
    return failure(fmt::format("at most {} hosts can be named", kMostHosts));
  std::vector<std::string> names(1);
  for (const Piece& piece : pieces) names = extended(std::move(names), piece);
  return names;
}

std::string fold_names(const std::vector<std::string_view>& names) {
  using Stems = std::map<std::pair<std::string_view, bool>, Indexes>;
  std::map<std::pair<std::string_view, std::string_view>, Stems> lists;
  for (const std::string_view name : names) {
    const NameParts parts = parts_of(name);
    lists[{parts.scheme, parts.rest}][{parts.stem, !parts.index.empty()}].emplace(
        parts.index.size(), parts.index);
  }
  std::vector<std::string> words;
  for (const auto& [around, stems] : lists) {
    std::vector<std::string> items;
    for (const auto& [stem, indexes] : stems) {
      items.push_back(
          fmt::format("{}{}{}{}", around.first, stem.first, fold_indexes(indexes), around.second));
    }
    words.push_back(fmt::to_string(fmt::join(items, ",")));
  }
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace hca::remote
