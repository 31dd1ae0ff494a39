#pragma once

#include <string>
#include <string_view>

#include "collectors/redaction/stand_ins.h"

namespace hca {

// The files of /proc/<pid>. A job is still a job afterwards, a pod a pod and a unit a unit.
void redact_cgroups(std::string& text, StandIns& stand_ins);
void redact_process_name(std::string& text, StandIns& stand_ins);
void redact_process_status(std::string& text, StandIns& stand_ins);

// Replaces the GUIDs and addresses in one datagram of RDMA netlink, and blanks its memory keys.
void redact_rdma_netlink(std::string& datagram, StandIns& stand_ins);

// Replaces the serial number and blanks the date, if `request` asked ethtool for those bytes of a
// module. Any other datagram of generic netlink is left as it is.
void redact_module(std::string_view request, std::string& datagram, StandIns& stand_ins);

// The same for the page in which mlx5's firmware describes a module.
void redact_module_page(std::string& page, StandIns& stand_ins);

// The GUIDs of the system, the node and the port at the other end of a cable.
void redact_node_info(std::string& reply, StandIns& stand_ins);

// NVIDIA's file about a GPU, of which only the UUID's line is kept.
void redact_gpu_information(std::string& text, StandIns& stand_ins);

// A datagram of the network stack. It keeps flow control, and which interfaces share a subnet.
void redact_route_netlink(std::string& datagram, StandIns& stand_ins);

// A record of the kernel log, of which only the device and the event's fixed words are kept.
void redact_log_record(std::string& record, StandIns& stand_ins);

}  // namespace hca
