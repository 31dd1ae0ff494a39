#include "base/text.h"
#include "exporter/remote/check_report.h"
#include "exporter/remote/compare.h"
#include "exporter/remote/story_report.h"
#include "tests/fuzz/fuzzing.h"

namespace hca::remote {
namespace {

void require_plain(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    fuzzing::require(printable(line) == line);
  }
}

}  // namespace

// Each line is one host's reply, to both routes. The reports must stay text, and JSON.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr double kNow = 1.8e9;
  const std::vector<NamedHost> named{
      {"a1", "a1", "http://a1"}, {"a2", "a2", "http://a2"}, {"a3", "a3", "http://a3"}};
  Settings settings;
  settings.set("expect.ports", "2");
  const Policy policy(settings, [] { return LeasedDevices(); });
  const EventQuery query{{0, kNow}};
  std::vector<HostSummary> summaries;
  std::vector<HostEvents> events;
  std::string_view text = fuzzing::text_of(data, size);
  for (const NamedHost& host : named) {
    const Reply reply{parse_reply(take_until(text, '\n')), kNow, kNow};
    summaries.push_back(summarize(host, reply, policy));
    events.push_back(events_in(host, reply, query, policy, 4));
  }
  compare_hosts(summaries, policy);
  const Story story = story_of(events, query.period);
  require_plain(hosts_text(summaries) + story_text(story));
  fuzzing::require(Json::accept(hosts_json(summaries)) && Json::accept(story_json(story)));
  return 0;
}

}  // namespace hca::remote
