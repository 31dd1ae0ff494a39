#pragma once

#include "base/json.h"
#include "base/result.h"
#include "model/host_state.h"

// A HostState as JSON, in version 1 of /api/v1/host. What is unknown is left out, and each time is
// in Unix seconds. A reader ignores the members and counters that it does not know.
namespace hca {

inline constexpr int kStateVersion = 1;

Json state_json(const HostState& host);
Json adapter_json(const Adapter& adapter, const HostState& host);

// In what these return, the clock is Unix time.
Result<HostState> parse_state(const Json& json);
Result<Adapter> parse_adapter(const Json& json);

}  // namespace hca
