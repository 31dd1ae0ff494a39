#pragma once

#include "base/json.h"
#include "exporter/health/look.h"
#include "exporter/history/history.h"

namespace hca {

// What /api/v1/host tells: the state, the findings, and the errors of repaired ports since their
// repair. `history` may be null.
Json host_json(const Look& look, const History* history);

}  // namespace hca
