#pragma once

#include <set>
#include <string>

#include "collectors/kernel/kernel.h"

namespace hca {

// What is at the bottom of an interface's bonds and VLANs, or else the interface itself.
// `net` is class/net in sysfs.
std::set<std::string> lowest_interfaces(Kernel& kernel, const std::string& net,
                                        const std::string& interface);

// Whether the interface in this sysfs directory stands for another function, and so has no wire.
bool is_representor(Kernel& kernel, const std::string& path);

}  // namespace hca
