#pragma once

#include <string>
#include <string_view>

#include "exporter/health/facts.h"

// How findings, the log and the status page put facts into words.
namespace hca {

// Outside text on one line, fit for a terminal.
std::string printable(std::string_view text);

std::string counted(double count, std::string_view noun);  // "1 lane", "4 lanes"
std::string rate_text(double bytes_per_second);            // "400 Gb/s"
std::string link_text(Number rate, Number lanes);          // "400 Gb/s 4X"
std::string time_text(double seconds);                     // "3 hours"
std::string state_name(Number state);                      // "ACTIVE"
std::string physical_state_name(Number state);             // "LinkUp"

// What a repair ticket needs. Each is empty where it is unknown.
std::string switch_port_of(const PortFacts& port);  // "leaf-7 port 12"
std::string cables_of(const PortFacts& port);       // serial numbers
std::string gpus_of(const DeviceFacts& device);     // PCI addresses

}  // namespace hca
