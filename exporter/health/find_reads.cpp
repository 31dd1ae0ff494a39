// Checks of whether the adapters answer.

#include "exporter/health/finders.h"

namespace hca::find {
namespace {

using Part = FailedRead::Part;
using How = FailedRead::How;

std::string because(const FailedRead& read) { return read.cause.empty() ? "" : ": " + read.cause; }

bool has(const std::vector<FailedRead>& failures, How how) {
  return std::ranges::count(failures, how, &FailedRead::how) > 0;
}

}  // namespace

// Any other call can be dozens of firmware commands, or wait for a lock, on an adapter that works.
void adapter_hung(const Evidence& evidence, Found& found) {
  if (has(evidence.host.failures, How::kStuck))
    found.add_for_host("listing the adapters does not return");
  const auto is_hang = [](const FailedRead& read) {
    return (read.how == How::kStuck && read.part != Part::kOther) ||
           (read.how == How::kSkipped && read.part == Part::kState);
  };
  for (const JudgedAdapter& adapter : evidence.adapters) {
    if (std::ranges::any_of(adapter->failures, is_hang))
      found.add(adapter, "hangs: a read of it does not return");
  }
}

void state_unreadable(const Evidence& evidence, Found& found) {
  for (const FailedRead& listing : evidence.host.failures) {
    if (listing.how == How::kFailed)
      found.add_for_host("the adapters cannot be listed" + because(listing));
  }
  for (const JudgedAdapter& adapter : evidence.adapters) {
    const FailedRead* read = failed_read(*adapter, Part::kState, How::kFailed);
    if (read == nullptr) continue;
    if (adapter->ports.empty()) found.add(adapter, "does not list its ports" + because(*read));
    for (const Port& port : adapter->ports) {
      if (!port.state && adapter->is_network_port(port))
        found.add(JudgedPort{adapter, &port}, "does not give its state" + because(*read));
    }
  }
}

void counters_unreadable(const Evidence& evidence, Found& found) {
  bool is_starved = has(evidence.host.failures, How::kStarved);
  for (const JudgedAdapter& adapter : evidence.adapters) {
    is_starved = is_starved || has(adapter->failures, How::kStarved);
    if (const FailedRead* read = failed_read(*adapter, Part::kCounters, How::kFailed)) {
      found.add(adapter, "has counters that cannot be read" + because(*read));
    }
  }
  if (!is_starved) return;
  found.add_for_host("the exporter has run out of file descriptors").fix =
      "Raise its limit with LimitNOFILE= or ulimit -n, or the host's with fs.file-max.";
}

void read_slow(const Evidence& /*evidence*/, const JudgedAdapter& adapter, Found& found) {
  const auto read = std::ranges::find_if(adapter->failures, [](const FailedRead& one) {
    return one.how == How::kSlow || (one.how == How::kStuck && one.part == Part::kOther);
  });
  if (read == adapter->failures.end()) return;
  found.add(adapter, "{} the {} collector",
            read->how == How::kSlow ? "answers too slowly for" : "does not answer",
            read->collector);
}

}  // namespace hca::find
