#pragma once

#include <array>
#include <map>
#include <string>

#include "model/step.h"

// What the history keeps of the signal on a port's cable.
namespace hca {

struct History;

// Bits received, and how many of them were wrong.
struct BitCounts {
  double bits = 0, effective = 0, symbol = 0;
  std::array<double, 8> raw{};  // by lane

  void add(const Counter& counter, double amount);
  BitCounts operator+(BitCounts other) const;
};

// As firmware has counted since it was last cleared.
BitCounts bit_totals(const Port& port);

struct SignalPast {
  // Months of good bits would hide a link that has just begun to fail. So only the last two spans
  // are kept, and a span ends after as many bits as 400 Gb/s carries in 125 minutes.
  static constexpr double kSpanBits = 3e15;

  BitCounts earlier, lately;
  double repaired_at = 0;                     // the repair that they count from
  double explained_down_at = 0;               // the last link loss whose reason is in the log
  std::map<std::string, double> first_light;  // in watts, by light_key()
};

// Empty unless the level is light that a link can work with. The port must have current levels.
std::string light_key(const Port& port, const Cable& cable, const Level& level);

// Call it once the step's events are in the history.
void follow_signal(History& history, const Step& step, const HostState& now);

}  // namespace hca
