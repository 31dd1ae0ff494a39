#pragma once

#include "exporter/admin/inventory.h"
#include "exporter/admin/leases.h"

namespace hca {

// Ends every fault in the journal, whatever the device filter says, and every fault on the host if
// the journal is damaged. Entries are removed only if the caller holds the journal's lock.
Leases::Disarmed replay_journal(Leases& leases, Inventory& inventory, const Audit& audit);

}  // namespace hca
