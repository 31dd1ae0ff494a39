#pragma once

#include "exporter/admin/faults/leases.h"
#include "exporter/admin/inventory.h"

namespace hca {

// Ends every fault in the journal, whatever the device filter says, and every fault on the host if
// the journal is damaged. Entries are removed only if the caller holds the journal's lock.
Leases::Disarmed recover(Leases& leases, Inventory& inventory);

}  // namespace hca
