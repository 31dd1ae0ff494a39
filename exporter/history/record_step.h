#pragma once

#include <cmath>

#include "base/text.h"
#include "exporter/history/history.h"

namespace hca {

// Adds the events of a step to `now`, which the history's known state has already taken.
void record_step(History& history, const Step& step, const HostState& now, bool is_first);

// Whether it counts the times that a link went down.
bool is_loss(const Counter& counter);

// A time and a text as an event keeps them, so that they are the same after storing.
inline double stored_time(double time) { return std::round(time * 1000) / 1000; }
inline std::string stored_text(std::string_view text) { return printable(text.substr(0, 80)); }

}  // namespace hca
