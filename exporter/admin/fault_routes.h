#pragma once

#include "exporter/admin/call.h"
#include "exporter/admin/faults.h"

namespace hca {

// The four requests to /admin/fault. They may block.
Result<Answer> list_faults(Faults& faults);
Result<Answer> arm_fault(Faults& faults, Call& call, Duration longest);
Result<Answer> disarm_fault(Faults& faults, const Call& call, const Leases::Ending& begun);
// `begun` are the leases that this request has told to end already.
Result<Answer> disarm_every_fault(Faults& faults, const Call& call, const Leases::Ending& begun);

// What became of those leases, to follow the message of a request that gives up.
std::string account_for(const Leases::Ending& begun);

}  // namespace hca
