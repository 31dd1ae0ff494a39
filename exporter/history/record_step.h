#pragma once

#include "exporter/history/history.h"

namespace hca {

// Adds the events of a step to `now`, which the history's known state has already taken.
void record_step(History& history, const Step& step, const HostState& now, bool is_first);

}  // namespace hca
