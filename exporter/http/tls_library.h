#pragma once

#include "base/result.h"

namespace hca {

// Makes CivetWeb able to speak TLS. Call it before the first server starts, and start no HTTPS
// listener if it fails: that would crash at its first connection.
Result<void> load_tls_library();

}  // namespace hca
