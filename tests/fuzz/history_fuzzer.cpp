#include "exporter/history/format.h"
#include "exporter/history/timeline.h"
#include "tests/fuzz/fuzzing.h"

namespace hca {

// Whatever is read must be stored in a form that is read whole.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto parsed = parse_history(fuzzing::text_of(data, size));
  if (!parsed) return 0;
  const History& history = parsed->history;
  timeline_text(timeline_of(&history, "", {0, history.known.time}, history.known.time));
  const auto again = parse_history(print_history(history));
  fuzzing::require(again && again->history.log.size() == history.log.size());
  return 0;
}

}  // namespace hca
