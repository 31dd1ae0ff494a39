#pragma once

#include <openssl/ssl.h>
#include <re2/re2.h>

#include <array>
#include <chrono>
#include <map>
#include <optional>

#include "exporter/http/tls.h"

// The values that exporter-toolkit's file can hold, which are Go's, and what each means here.
namespace hca::toolkit {

template <class Meaning>
using Choice = std::pair<std::string_view, Meaning>;

inline constexpr auto kVersions = std::to_array<Choice<int>>({{"TLS10", TLS1_VERSION},
                                                              {"TLS11", TLS1_1_VERSION},
                                                              {"TLS12", TLS1_2_VERSION},
                                                              {"TLS13", TLS1_3_VERSION}});

inline constexpr auto kClientAuthTypes = std::to_array<Choice<ClientAuth>>(
    {{"NoClientCert", {}},
     {"RequestClientCert", {.request = true}},
     {"RequireAndVerifyClientCert", {.request = true, .require = true, .verify = true}},
     {"RequireAnyClientCert", {.request = true, .require = true}},
     {"RequireClientCert", {.request = true, .require = true}},  // the same, by its old name
     {"VerifyClientCertIfGiven", {.request = true, .verify = true}}});

// To OpenSSL's names. The suites of TLS 1.3 have an empty one: as in Go, they are always offered.
inline constexpr auto kCipherSuites = std::to_array<Choice<std::string_view>>(
    {{"TLS_AES_128_GCM_SHA256", ""},
     {"TLS_AES_256_GCM_SHA384", ""},
     {"TLS_CHACHA20_POLY1305_SHA256", ""},
     {"TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA", "ECDHE-ECDSA-AES128-SHA"},
     {"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256"},
     {"TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA", "ECDHE-ECDSA-AES256-SHA"},
     {"TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384", "ECDHE-ECDSA-AES256-GCM-SHA384"},
     {"TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256", "ECDHE-ECDSA-CHACHA20-POLY1305"},
     {"TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA", "ECDHE-RSA-AES128-SHA"},
     {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "ECDHE-RSA-AES128-GCM-SHA256"},
     {"TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA", "ECDHE-RSA-AES256-SHA"},
     {"TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384", "ECDHE-RSA-AES256-GCM-SHA384"},
     {"TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256", "ECDHE-RSA-CHACHA20-POLY1305"},
     {"TLS_RSA_WITH_AES_128_CBC_SHA", "AES128-SHA"},
     {"TLS_RSA_WITH_AES_128_GCM_SHA256", "AES128-GCM-SHA256"},
     {"TLS_RSA_WITH_AES_256_CBC_SHA", "AES256-SHA"},
     {"TLS_RSA_WITH_AES_256_GCM_SHA384", "AES256-GCM-SHA384"}});

inline constexpr auto kCurves = std::to_array<Choice<std::string_view>>(
    {{"CurveP256", "P-256"}, {"CurveP384", "P-384"}, {"CurveP521", "P-521"}, {"X25519", "X25519"}});

// Such as 100ms, 0.5s or 1m30s.
inline std::optional<std::chrono::duration<double>> parse_duration(const std::string& text) {
  static const std::map<std::string, double> seconds_in{
      {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const RE2 part(R"((\d*\.?\d+)(ns|us|µs|ms|s|m|h))");
  re2::StringPiece rest(text);
  std::chrono::duration<double> total{};
  double count = 0;
  std::string unit;
  while (RE2::Consume(&rest, part, &count, &unit)) {
    total += std::chrono::duration<double>(count * seconds_in.at(unit));
  }
  if (!rest.empty() && text != "0") return std::nullopt;
  return total;
}

}  // namespace hca::toolkit
