#pragma once

#include "collectors/control/control.h"

namespace hca::hfi1 {

// Packet drops through hfi1_<unit>/fault/. It never reads `opcodes`: while that set is empty, a
// read corrupts kernel memory.
FaultControl fault_control();

}  // namespace hca::hfi1
