#pragma once

#include <string>

#include "collectors/redaction/stand_ins.h"

namespace hca {

// The files of /proc/<pid>. A job is still a job afterwards, a pod a pod and a unit a unit.
void redact_cgroups(std::string& text, StandIns& stand_ins);
void redact_process_name(std::string& text, StandIns& stand_ins);
void redact_process_status(std::string& text, StandIns& stand_ins);

}  // namespace hca
