#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "exporter/http/tls.h"

// The values that exporter-toolkit's file can hold, which are Go's, and what each means here.
namespace hca::toolkit {

const std::map<std::string, int>& versions();
const std::map<std::string, ClientAuth>& client_auth_types();

// To OpenSSL's names. The suites of TLS 1.3 have an empty one: as in Go, they are always offered.
const std::map<std::string, std::string>& cipher_suites();
const std::map<std::string, std::string>& curves();

// Such as 100ms, 0.5s or 1m30s.
std::optional<std::chrono::duration<double>> parse_duration(const std::string& text);

}  // namespace hca::toolkit
