#pragma once

#include <string>

#include "collectors/redaction/stand_ins.h"

namespace hca {

// Replaces the GUIDs and addresses in one datagram of RDMA netlink, and blanks its memory keys.
void redact_rdma_netlink(std::string& datagram, StandIns& stand_ins);

}  // namespace hca
