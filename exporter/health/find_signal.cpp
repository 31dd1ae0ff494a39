// The checks of a link that is fading, while forward error correction still hides it.

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "exporter/health/finders.h"
#include "exporter/history/signal.h"
#include "model/words.h"

namespace hca::find {
namespace {

// A link makes errors while it trains. This takes 25 seconds at 400 Gb/s.
constexpr double kFewestBits = 1e13;

// The spans in which an active port's bits are judged, the most recent first.
std::vector<BitCounts> spans_of(const JudgedPort& port) {
  const BitCounts totals = bit_totals(*port.port);
  if (!port->is_active() || totals.bits == 0) return {};
  if (port.past == nullptr) return {totals};
  const SignalPast& past = port.past->signal;
  if (past.repaired_at != std::max(port.past->repaired_at, port.adapter.past->repaired_at))
    return {};
  return {past.lately, past.lately + past.earlier};
}

double raw_errors(const BitCounts& span) {
  return std::accumulate(span.raw.begin(), span.raw.end(), 0.0);
}

// Returns whether it found one. What applications suffer comes first.
bool judge_ratios(const JudgedPort& port, const BitCounts& span, const Policy& policy,
                  Found& found) {
  struct Ratio {
    std::string_view cause, words;
    double errors, limit;
  };
  // One bad codeword is many wrong bits, so the limit must allow this many before it can be judged.
  constexpr double kFewestAllowed = 10;
  for (const auto& [cause, words, errors, limit] :
       {Ratio{"symbol", "a symbol", span.symbol, policy.symbol_error_ratio},
        {"effective", "an effective", span.effective, policy.effective_error_ratio},
        {"raw", "a raw", raw_errors(span), policy.raw_error_ratio}}) {
    const double allowed = limit * span.bits;
    if (span.bits < kFewestBits || allowed < kFewestAllowed || errors <= allowed) continue;
    Finding& finding = found.add(port, fmt::format("has {} bit error ratio of {:.1e}, over {:.1e}",
                                                   words, errors / span.bits, limit));
    finding.cause = cause;
    finding.extent = errors / allowed;
    return true;
  }
  return false;
}

bool judge_lanes(const JudgedPort& port, const BitCounts& span, const Policy& policy,
                 Found& found) {
  // Lanes that a narrow link does not use have no errors, and must not count as good ones.
  const auto lanes = static_cast<size_t>(std::clamp(port->lanes.value_or(0), 0.0, 8.0));
  if (lanes < 2 || span.bits < kFewestBits ||
      raw_errors(span) < policy.lane_error_floor * span.bits)
    return false;
  auto sorted = span.raw;
  std::ranges::sort(sorted, std::greater());
  const double times = sorted[0] / std::max(sorted.at((lanes + 1) / 2), 1.0);
  if (times < policy.lane_error_factor) return false;
  const double lane_bits = span.bits / static_cast<double>(lanes);
  const auto worst = std::ranges::max_element(span.raw) - span.raw.begin() + 1;
  found
      .add(port, fmt::format("has a raw error ratio of {:.0e} on lane {}, and {:.0e} on others",
                             sorted[0] / lane_bits, worst, sorted[0] / times / lane_bits))
      .extent = times;
  return true;
}

template <class Judge>
void judge_spans(const Evidence& evidence, Found& found, Judge judge) {
  for (const JudgedPort& port : evidence.ports) {
    for (const BitCounts& span : spans_of(port)) {
      if (judge(port, span, evidence.policy, found)) break;
    }
  }
}

struct Fade {
  double decibels = 0;
  const Level* level = nullptr;
};

Fade worst_fade(const Port& port, const SignalPast& past) {
  Fade worst;
  for (const Cable& cable : port.cables) {
    for (const Level& level : cable.levels) {
      const auto first = past.first_light.find(light_key(port, cable, level));
      if (first == past.first_light.end()) continue;
      // To a tenth, so that firmware's whole decibels compare as they should.
      const double decibels = std::round(100 * std::log10(first->second / level.value)) / 10;
      if (decibels > worst.decibels) worst = {decibels, &level};
    }
  }
  return worst;
}

}  // namespace

void bit_error_ratio(const Evidence& evidence, Found& found) {
  judge_spans(evidence, found, judge_ratios);
}
void lane_worse(const Evidence& evidence, Found& found) {
  judge_spans(evidence, found, judge_lanes);
}

void light_faded(const Evidence& evidence, Found& found) {
  for (const JudgedPort& port : evidence.ports) {
    if (port.past == nullptr) continue;
    const auto [decibels, level] = worst_fade(*port.port, port.past->signal);
    if (level == nullptr || decibels <= evidence.policy.light_fade_decibels) continue;
    found
        .add(port, fmt::format("has lost {:.1f} dB of {} on lane {}, which is now {}", decibels,
                               level->quantity, level->lane, level_text(level->value, level->unit)))
        .extent = decibels;
  }
}

}  // namespace hca::find
