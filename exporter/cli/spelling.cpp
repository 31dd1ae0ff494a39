#include "exporter/cli/spelling.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace hca {
namespace {

// How many letters must be added, dropped, changed or swapped to turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t changed = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({changed, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string nearest(std::string_view typed, std::span<const std::string> known) {
  constexpr size_t kLongestName = 80;
  constexpr size_t kShortestPart = 3;
  const std::string word = lower_case(typed.substr(0, kLongestName));
  const size_t most_slips = std::clamp<size_t>(word.size() / 3, 1, 3);
  std::string best;
  size_t best_distance = std::string::npos;
  for (const std::string& name : known) {
    const size_t distance = edit_distance(word, name);
    // A part of a name counts too: `listen-address` means `web.listen-address`.
    const bool is_part = word.size() >= kShortestPart && name.find(word) != std::string::npos;
    if ((distance <= most_slips || is_part) && distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace hca
