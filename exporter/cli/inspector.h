#pragma once

#include <future>
#include <string>

#include "exporter/cli/runtime.h"
#include "exporter/health/look.h"
#include "exporter/history/history.h"

namespace hca {

// For a replay: the text of the recording's history.
inline constexpr TextSetting kRecordedHistory{"recorded-history", "", ""};

// Judges the host for a command, which reads the present itself and takes only the past from the
// stored history. It writes nothing.
class Inspector {
 public:
  // It starts to read the history, beside whatever the caller reads next.
  explicit Inspector(Runtime& runtime, bool with_workloads = false);
  static constexpr bool kWithWorkloads = true;

  // Reads the adapters once, and judges them.
  Look look();
  // Brings the history up to this state, which under replay is given the recording's time.
  Findings judge(HostState& state);

  // After judge(), this is null if there is none to go by.
  [[nodiscard]] const History* history() const {
    return history_ && is_believed_ ? &*history_ : nullptr;
  }
  // What is stored, even where the host shows no adapter by which to tell that it is its own.
  Result<History>& stored();
  // A sentence for a verdict that was reached without history, or else nothing.
  [[nodiscard]] std::string note() const;

 private:
  Runtime& runtime_;
  Clock::time_point deadline_;
  std::future<Result<History>> reading_;
  Result<History> history_;
  bool is_believed_ = true;
};

// The history in a recording that is being replayed.
Result<History> recorded_history(const Settings& settings);

}  // namespace hca
