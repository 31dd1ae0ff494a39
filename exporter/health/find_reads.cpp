// Checks of whether the adapters are there, and answer.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string>

#include "collectors/kernel/kernel.h"
#include "exporter/health/finders.h"
#include "exporter/health/words.h"

namespace hca::find {
namespace {

// Whether it tells of a finished read. A slow one that failed may only have run out of time.
bool was_read(const Report* report) {
  if (report == nullptr) return false;
  return report->timing == Timing::kSlow ? report->outcome == Outcome::kOk
                                         : report->timing == Timing::kOnTime;
}

bool is_error(const Problem& problem) { return info(problem.reason).outcome == Outcome::kFailed; }

// Firmware refuses some counters for good, and a healthy adapter then has errors of these kinds.
bool is_fault(const Problem& problem) {
  const Reason reason = problem.reason;
  return is_error(problem) && reason != Reason::kInvalid && reason != Reason::kUnsupported &&
         reason != Reason::kDuplicate;
}

const Problem* first_problem(const Report& report, bool (*wanted)(const Problem&)) {
  const auto problems = report.batch.problems();
  const auto found = std::ranges::find_if(problems, wanted);
  return found == problems.end() ? nullptr : &*found;
}

const Error* listing_error(const Facts& facts) {
  return facts.host != nullptr && facts.host->listing_error ? &*facts.host->listing_error : nullptr;
}

std::string as_sentence(std::string text) {
  if (text.starts_with("sudo ")) text.insert(0, "run ");
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text + ".";
}

// Any other call can be dozens of firmware commands, or wait for a lock, on an adapter that works.
bool is_vital(const Report& report) {
  return report.collector->reach == Reach::kPortState ||
         report.collector->reach == Reach::kCounters;
}

}  // namespace

void no_adapters(const Facts& facts, const Policy& /*policy*/, Found& found) {
  if (facts.host == nullptr || facts.host->listing_error || !facts.devices.empty()) return;
  if (!facts.host->devices.empty()) {
    found.add_for_host("the device filter leaves out every adapter").fix =
        "Correct device.include or device.exclude.";
  } else if (const Problem* why = facts.why_no_devices()) {
    const bool is_path = why->reason == Reason::kNotMounted;
    found.add_for_host(is_path ? why->subject + ": " + why->cause : why->cause).fix =
        as_sentence(printable(why->fix));
  } else {
    found.add_for_host("the host has no RDMA adapters");
  }
}

void adapter_hung(const Facts& facts, const Policy& /*policy*/, Found& found) {
  if (facts.host == nullptr) found.add_for_host("listing the adapters does not return");
  for (const DeviceFacts* device : facts.adapters) {
    const auto hung = std::ranges::find_if(device->reports, [](const Report* report) {
      return report->timing == Timing::kStuck && is_vital(*report);
    });
    const Report* ports = device->report_of("ports");
    if (hung != device->reports.end() || (ports != nullptr && ports->timing == Timing::kSkipped)) {
      Finding& finding = found.add(*device, "hangs: a read of it does not return");
      if (hung != device->reports.end()) finding.collector = (*hung)->collector->name;
    }
  }
}

void state_unreadable(const Facts& facts, const Policy& /*policy*/, Found& found) {
  if (const Error* error = listing_error(facts); error != nullptr && !is_shortage(error->code)) {
    found.add_for_host("the adapters cannot be listed: " + error->message);
  }
  const auto is_to_blame = [](const Report* report) {
    return was_read(report) && !report->starved;
  };
  const auto because = [](const Report& report) {
    const Problem* problem = first_problem(report, is_error);
    return problem == nullptr ? "" : ": " + problem->cause;
  };
  for (const PortFacts* port : facts.ports) {
    if (port->state) continue;
    if (const Report* report = port->device->report_of("ports"); is_to_blame(report)) {
      found.add(*port, "does not give its state" + because(*report));
    }
  }
  for (const DeviceFacts* device : facts.adapters) {
    const Report* report = device->ports.empty() ? device->report_of("ports") : nullptr;
    if (is_to_blame(report) && report->outcome == Outcome::kFailed) {
      found.add(*device, "does not list its ports" + because(*report));
    }
  }
}

void counters_unreadable(const Facts& facts, const Policy& /*policy*/, Found& found) {
  const auto add_shortage = [&] {
    found.add_for_host("the exporter has run out of file descriptors").fix =
        "Raise its limit with LimitNOFILE= or ulimit -n, or the host's with fs.file-max.";
  };
  if (const Error* error = listing_error(facts); error != nullptr && is_shortage(error->code)) {
    add_shortage();
  }
  for (const DeviceFacts* device : facts.adapters) {
    if (std::ranges::any_of(device->reports, &Report::starved)) add_shortage();
    const Report* report = device->report_of("counters");
    if (!was_read(report) || report->starved) continue;
    const bool counts_traffic = std::ranges::any_of(
        device->ports, [](const PortFacts& port) { return port.received_bytes.has_value(); });
    if (const Problem* problem = first_problem(*report, counts_traffic ? is_fault : is_error)) {
      found.add(*device, "has counters that cannot be read: " + problem->cause);
    }
  }
}

void read_slow(const Facts& facts, const Policy& /*policy*/, Found& found) {
  for (const DeviceFacts* device : facts.adapters) {
    for (const Report* report : device->reports) {
      const bool is_slow = report->timing == Timing::kSlow;
      if (!is_slow && !(report->timing == Timing::kStuck && !is_vital(*report))) continue;
      const std::string_view collector = report->collector->name;
      const std::string what =
          is_slow ? fmt::format("answers too slowly for the {} collector", collector)
                  : fmt::format("does not answer the {} collector", collector);
      found.add(*device, what).collector = collector;
      break;
    }
  }
}

}  // namespace hca::find
