#include "collectors/host/log_events.h"

#include "base/numbers.h"
#include "collectors/drivers/table.h"

namespace hca {

// A record is `priority,sequence,time,flags;text` and then tags, one to a line. The kernel escapes
// newlines in the text, so text cannot pass for a tag.
std::optional<LoggedEvent> parse_log_record(std::string_view record) {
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
  for (const Driver* driver : drivers()) {
    for (const LogEvent& known : driver->log_events) {
      if (text.find(known.words) != std::string_view::npos)
        return {{device, known.name, known.words}};
    }
  }
  return {};
}

}  // namespace hca
