#pragma once

#include "collectors/control/control.h"

namespace hca {

Collector counters_collector();

// These clear an InfiniBand port's counters/ as `perfquery -R` does.
ResetControl port_errors_reset();
ResetControl port_wait_reset();
ResetControl port_all_reset();

}  // namespace hca
