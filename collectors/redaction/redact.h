#pragma once

#include <string>

#include "collectors/kernel/recording/recording.h"
#include "collectors/redaction/stand_ins.h"

namespace hca {

// Replaces host names, GUIDs, addresses, serial numbers, and the names of jobs, pods and processes.
// The result replays as the original does, with stand-ins in the labels. It has no history: the
// caller can redact that with the same `stand_ins`.
Recording redact(const Recording& recording, const std::string& procfs, StandIns& stand_ins);

}  // namespace hca
