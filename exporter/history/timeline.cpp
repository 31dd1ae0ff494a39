#include "exporter/history/timeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "model/words.h"

namespace hca {
namespace {

// A reason is dated at the end of its loss, which is also the start of the next look's events.
void add_reason(Event& loss, const EventLog& log) {
  const auto reasons = log.all().find({loss.adapter, loss.port, std::string(event::kDownReason)});
  const auto counter = Counter::named(loss.name);
  if (reasons == log.all().end() || (counter ? !is_loss(*counter) : loss.name != event::kPortDown))
    return;
  for (const Event& reason : reasons->second.events) {
    if (reason.before <= (loss.after + loss.before) / 2 || reason.before > loss.before + 1)
      continue;
    std::string_view text = reason.to;
    loss.side = take_until(text, ' ');
    loss.reason = text;
  }
}

std::vector<const Stay*> stays_in(const Stays& all, const Period& period, double now) {
  std::vector<const Stay*> stays;
  for (const auto* list : {&all.ended, &all.lasting}) {
    for (const Stay& stay : *list) {
      if (stay.from <= period.until + 1 && (stay.until == 0 ? now : stay.until) >= period.since)
        stays.push_back(&stay);
    }
  }
  return stays;
}

Period span_of(const std::vector<const Stay*>& stays, const Period& within, double now) {
  Period span{within.until, within.since};
  for (const Stay* stay : stays) {
    span = {std::min(span.since, stay->from),
            std::max(span.until, stay->until == 0 ? now : stay->until)};
  }
  return {std::max(span.since, within.since), std::min(span.until, within.until)};
}

// A counter that rose for days may have outlasted thousands of jobs, so only the latest are named.
void add_workloads(Event& event, const std::vector<const Stay*>& stays) {
  constexpr size_t kMostNamed = 16;
  for (auto stay = stays.rbegin(); stay != stays.rend() && event.workloads.size() < kMostNamed;
       ++stay) {
    if ((*stay)->covers(event) && std::ranges::count(event.workloads, (*stay)->user) == 0)
      event.workloads.push_back((*stay)->user);
  }
}

}  // namespace

Timeline timeline_of(const History* history, const std::string& host, Period period, double now,
                     std::string_view job, size_t most) {
  const auto stays =
      history != nullptr ? stays_in(history->stays, period, now) : std::vector<const Stay*>();
  std::vector<const Stay*> of_job;
  std::ranges::copy_if(stays, std::back_inserter(of_job),
                       [&](const Stay* stay) { return stay->is_of(job); });
  if (!of_job.empty()) period = span_of(of_job, period, now);
  Timeline timeline{host, now, period};
  const auto add_unseen = [&](double since, double until) {
    const Period part{std::max(since, period.since), std::min({until, period.until, now})};
    if (part.since < part.until) timeline.unseen.push_back(part);
  };
  if (history == nullptr) {
    timeline.note = "No history is kept on this host.";
    add_unseen(0, now);
    return timeline;
  }
  if (!job.empty() && of_job.empty()) {
    timeline.note =
        history->stays.are_hidden
            ? "Only the daemon's user and root may read which jobs ran."
            : printable(fmt::format(
                  "Job {} was not seen on this host, which needs the workloads collector.", job));
    return timeline;
  }
  const auto is_wanted = [&](const Event& event) {
    return job.empty() ||
           std::ranges::any_of(of_job, [&](const Stay* stay) { return stay->covers(event); });
  };
  const double oldest = now - history->retention;
  add_unseen(0, std::max(history->began_at, oldest));
  // What was seen at this very look can be dated a moment after it.
  const double until = period.until >= now ? HUGE_VAL : period.until;
  for (Event& event : history->log.between(std::max(period.since, oldest), until, is_wanted)) {
    if (event.name == event::kDownReason) continue;
    event.name == event::kUnwatched ? add_unseen(event.after, event.before)
                                    : timeline.events.push_back(std::move(event));
  }
  auto& events = timeline.events;
  events.erase(events.begin(),
               events.end() - static_cast<ptrdiff_t>(std::min(most, events.size())));
  for (Event& event : events) {
    add_reason(event, history->log);
    add_workloads(event, stays);
  }
  if (!history->is_watched) add_unseen(history->known.time, now);
  return timeline;
}

Json timeline_json(const Timeline& timeline) {
  Json json{{"events", Json::array()},
            {"unseen", Json::array()},
            {"host", timeline.host},
            {"time", stored_time(timeline.time)},
            {"since", stored_time(timeline.period.since)},
            {"until", stored_time(timeline.period.until)}};
  for (const Event& event : timeline.events) {
    Json& one =
        json["events"].emplace_back(Json{{"after", stored_time(event.after)},
                                         {"before", stored_time(event.before)},
                                         {"host", timeline.host},
                                         {"device", event.device},
                                         {"port", event.port ? std::to_string(*event.port) : ""},
                                         {"event", event.name},
                                         {"count", event.count},
                                         {"message", message_of(event)}});
    if (!event.side.empty()) one.update({{"side", event.side}, {"reason", event.reason}});
    for (const auto& [kind, name] : event.workloads) {
      one["workloads"].push_back({{"kind", kind}, {"workload", name}});
    }
    if (event.mark == Event::Mark::kSettling) one["while_starting"] = true;
  }
  for (const auto& [after, before] : timeline.unseen) {
    json["unseen"].push_back({{"after", stored_time(after)}, {"before", stored_time(before)}});
  }
  if (!timeline.note.empty()) json["note"] = timeline.note;
  return json;
}

std::string period_text(double after, double before) {
  constexpr size_t kDateLength = 11;
  const std::string from = date_text(after);
  const std::string to = date_text(before);
  if (from == to) return date_text(after);
  return from + " - " + (to.starts_with(from.substr(0, kDateLength)) ? to.substr(kDateLength) : to);
}

std::string timeline_text(const Timeline& timeline) {
  if (!timeline.note.empty()) return timeline.note + "\n";
  size_t name_width = 0;
  for (const Event& event : timeline.events) name_width = std::max(name_width, event.name.size());
  std::string text;
  for (const Event& event : timeline.events) {
    text += fmt::format("{:30}  {:{}}  {}\n", period_text(event.after, event.before), event.name,
                        name_width, message_of(event));
  }
  if (text.empty())
    text = fmt::format("No events in {}.\n",
                       period_text(timeline.period.since, timeline.period.until));
  for (const auto& [after, before] : timeline.unseen) {
    text += fmt::format("Nothing watched in {}.\n", period_text(after, before));
  }
  return text;
}

}  // namespace hca
