#pragma once

#include <string>

#include "collectors/kernel/recording/recording.h"

namespace hca {

// Replaces host names, GUIDs, addresses, serial numbers, and the names of jobs, pods and processes.
// The result replays as the original does, with stand-ins in the labels.
Recording redact(const Recording& recording, const std::string& procfs);

}  // namespace hca
