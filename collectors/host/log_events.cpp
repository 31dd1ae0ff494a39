#include "collectors/host/log_events.h"

#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

bool has_words(std::string_view text, std::string_view words) {
  while (!words.empty()) {
    const std::string_view piece = take_until(words, '*');
    const size_t at = text.find(piece);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + piece.size());
  }
  return true;
}

}  // namespace

// A record is `priority,sequence,time,flags;text` and then tags, one to a line. The kernel escapes
// newlines in the text, so text cannot pass for a tag.
std::optional<LoggedEvent> parse_log_record(const DriverTable& drivers, std::string_view record) {
  // Whatever is written from user space is given a facility, which makes its priority 8 or more.
  constexpr uint64_t kFirstUserPriority = 8;
  constexpr std::string_view kTag = "\n DEVICE=+";
  const size_t tag = record.find(kTag);
  const auto priority = parse_decimal(record.substr(0, record.find(',')));
  if (tag == std::string_view::npos || !priority || *priority >= kFirstUserPriority) return {};
  std::string_view device = record.substr(tag + kTag.size());
  device = device.substr(0, device.find('\n'));
  device.remove_prefix(device.find(':') + 1);  // the bus or the class
  const std::string_view text = record.substr(0, record.find('\n'));
  for (const Driver* driver : drivers.rows) {
    for (const LogEvent& known : driver->log_events) {
      if (has_words(text, known.words)) return {{device, known.words}};
    }
  }
  return {};
}

}  // namespace hca
