#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hca {

enum class Severity { kWarning, kCritical };

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::kCritical ? "critical" : "warning";
}

// As it starts a line in `check` and `top`.
constexpr std::string_view heading_of(Severity severity) {
  return severity == Severity::kCritical ? "CRITICAL: " : "WARNING: ";
}

struct Facts;
struct Policy;
class Found;

// One row of the table in checks.cpp.
struct Check {
  std::string_view name;  // the `check` label
  Severity severity;
  void (*find)(const Facts& facts, const Policy& policy, Found& found);
  std::string_view finds;  // for the reference page
  std::string_view fix;
  // The collectors that it reads besides `device` and `ports`, split by spaces. A name that
  // starts with * stands for any driver's.
  std::string_view needs{};
  // The checks that tell the same fault better. Where one of them stands, this one is left out.
  std::string_view yields_to{};
};

// Something that is wrong with this host. Its text is printable and on one line.
struct Finding {
  const Check* check = nullptr;
  std::string device;   // empty for the host
  std::string port;     // empty for a whole device
  std::string summary;  // "mlx5_2/1 has 1 lane of 4"
  std::string place;    // the switch port, the cable and the GPU, where they are known
  std::string fix;
  double extent = 0;             // among the findings of one check, the greatest is the worst
  std::string_view collector{};  // set if it is about how one collector's read went
  std::optional<std::chrono::system_clock::time_point> since{};  // only the daemon knows

  [[nodiscard]] Severity severity() const { return check->severity; }
  [[nodiscard]] std::string message() const {
    return place.empty() ? summary : summary + " (" + place + ")";
  }
};

// The worst comes first.
using Findings = std::vector<Finding>;

}  // namespace hca
