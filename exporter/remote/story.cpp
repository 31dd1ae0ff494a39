#include "exporter/remote/story.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace hca::remote {
namespace {

// When a cause can be felt. Two clocks may each be a little wrong.
Period reach_of(const HostEvent& cause) {
  return {cause.after - 2 * kClockTolerance, cause.before + kLongestEffect};
}

// Tells quickly whether any of a set of periods overlaps another.
class Overlaps {
 public:
  explicit Overlaps(const std::vector<Period>& periods) {
    for (const auto& [since, until] : periods) {
      starts_.push_back(since);
      ends_.push_back(until);
    }
    std::ranges::sort(starts_);
    std::ranges::sort(ends_);
  }

  [[nodiscard]] bool any_with(Period period) const {
    const auto begun = std::ranges::upper_bound(starts_, period.until) - starts_.begin();
    return begun > std::ranges::lower_bound(ends_, period.since) - ends_.begin();
  }

 private:
  std::vector<double> starts_, ends_;
};

// When the symptoms set in, or only those of one name. One that has gone on for hours points to
// nothing that came later.
Overlaps onsets_among(const EventList& events, std::string_view name = "") {
  std::vector<Period> onsets;
  for (const HostEvent* event : events) {
    if (event->sign == Sign::kSymptom && (name.empty() || event->name == name))
      onsets.push_back({event->after, std::min(event->before, event->after + kLongestEffect)});
  }
  return Overlaps(onsets);
}

// A cause that broke connections is likelier than one that only made them retry, and that than one
// which nobody felt. Then a loss is likelier than errors, and the first than what it may have set
// off.
std::vector<EventList> suspects_among(EventList causes, const EventList& events) {
  const Overlaps symptoms = onsets_among(events);
  const Overlaps breaks = onsets_among(events, "retries_exceeded");
  std::ranges::stable_sort(causes, {}, [&](const HostEvent* cause) {
    const Period reach = reach_of(*cause);
    return std::tuple(!breaks.any_with(reach), !symptoms.any_with(reach), cause->sign,
                      cause->before);
  });
  std::map<std::tuple<const NamedHost*, std::string_view, std::string_view>, size_t> places;
  std::vector<EventList> suspects;
  for (const HostEvent* cause : causes) {
    const size_t place =
        places.try_emplace({cause->host, cause->device, cause->port}, suspects.size())
            .first->second;
    suspects.resize(places.size());
    suspects[place].push_back(cause);
  }
  return suspects;
}

}  // namespace

Story story_of(std::span<const HostEvents> hosts, Period period) {
  Story story{period, hosts};
  for (const HostEvents& host : hosts) {
    for (const HostEvent& event : host.events) story.events.push_back(&event);
  }
  std::ranges::stable_sort(story.events, {}, [](const HostEvent* event) {
    return std::pair(event->after, event->before);
  });
  EventList causes;
  std::vector<Period> reaches;
  std::map<const NamedHost*, std::vector<Period>> own_reaches;
  for (const HostEvent* event : story.events) {
    if (!event->is_cause()) continue;
    causes.push_back(event);
    reaches.push_back(reach_of(*event));
    own_reaches[event->host].push_back(reaches.back());
  }
  story.suspects = suspects_among(std::move(causes), story.events);
  const Overlaps of_any_host(reaches);
  const std::map<const NamedHost*, Overlaps> of_host(own_reaches.begin(), own_reaches.end());
  for (const HostEvent* event : story.events) {
    const Period when{event->after, event->before};
    const auto own = of_host.find(event->host);
    if (event->sign != Sign::kSymptom || (own != of_host.end() && own->second.any_with(when)))
      continue;
    (of_any_host.any_with(when) ? story.victims : story.unexplained).push_back(event);
  }
  return story;
}

}  // namespace hca::remote
