#pragma once

#include "model/host_state.h"
#include "model/labels.h"

// How the samples of the common families become a HostState.
namespace hca {

// Whether the findings or the history need this family.
bool is_judged(const Family& family);

// Whether it has any place in a HostState.
bool is_in_state(const Family& family);

// Puts one sample in its place, if it has one. `adapter` is null for a sample of the host.
void take_sample(HostState& host, Adapter* adapter, const Family& family, const Labels& labels,
                 Value value, double read_at);

}  // namespace hca
