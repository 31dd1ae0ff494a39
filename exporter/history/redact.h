#pragma once

#include "collectors/redaction/stand_ins.h"
#include "exporter/history/history.h"

namespace hca {

// Gives the history the same stand-ins as the rest of its recording.
void redact(History& history, StandIns& stand_ins);

}  // namespace hca
