#pragma once

#include <span>
#include <string>

#include "base/duration.h"
#include "exporter/config/address.h"

// What the listeners do with sockets that CivetWeb does not do for them.
namespace hca {

// The value of CivetWeb's `listening_ports`.
std::string listening_ports(std::span<const Address> addresses, bool tls);

// Which address cannot be listened on, and why. CivetWeb does not say, so this binds them again.
Error why_unusable(std::span<const Address> addresses);

// Connects and hangs up. A listener sleeps for two seconds at a time unless someone does.
void wake(const Address& address);

// Reads and drops what a client sends, until it hangs up or `patience` runs out.
void discard_input(int socket, Duration patience);

}  // namespace hca
