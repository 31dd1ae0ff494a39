#include <set>

#include "exporter/remote/host_list.h"
#include "exporter/remote/named_host.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::remote {
namespace {

std::set<std::string> names_of(const std::vector<NamedHost>& hosts) {
  std::set<std::string> names;
  for (const NamedHost& host : hosts) names.insert(host.url);
  return names;
}

}  // namespace

// Whatever is taken names no user, and the list that is printed for it names the same hosts.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t kMostTried = 2000;
  const std::string_view text = fuzzing::text_of(data, size);
  for (const std::string_view item : list_items(text)) {
    const auto names = expand_item(item, kMostTried);
    if (!names && names.error().message.starts_with("at most")) return 0;
  }
  const auto hosts = parse_hosts({std::string(text)}, false);
  if (!hosts || hosts->front().is_recording()) return 0;
  std::vector<std::string_view> names;
  for (const NamedHost& host : *hosts) {
    fuzzing::require(host.url.find_first_of("@?# \\") == std::string::npos);
    names.push_back(host.name);
  }
  const std::string folded = fold_names(names);
  if (text.find_first_of("/:") != std::string_view::npos || folded.ends_with(".json")) return 0;
  const auto again = parse_hosts({folded}, false);
  fuzzing::require(again && names_of(*again) == names_of(*hosts));
  return 0;
}

}  // namespace hca::remote
