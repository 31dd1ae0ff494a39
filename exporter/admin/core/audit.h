#pragma once

#include <functional>
#include <string>

#include "exporter/log/log.h"

namespace hca {

// A request, or something that happened to a fault with nobody asking.
struct AuditRecord {
  std::string peer{};
  std::string request{};  // method and path
  std::string action{};
  std::string device{};
  std::string parameters{};
  std::string reason{};
  std::string result{};
  int status = 0;
  std::string detail{};
};

// Must not block.
using Audit = std::function<void(const AuditRecord&)>;

// One line for each record, at every log level, with long texts cut.
inline Audit audit_to(Log& log) {
  return [&log](const AuditRecord& record) {
    Log::Fields fields{{"peer", record.peer},
                       {"request", record.request},
                       {"action", record.action},
                       {"device", record.device},
                       {"parameters", record.parameters},
                       {"reason", record.reason},
                       {"result", record.result},
                       {"status", record.status == 0 ? "" : std::to_string(record.status)},
                       {"detail", record.detail}};
    std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
    constexpr size_t kLongestValue = 1024;
    for (auto& [name, value] : fields) {
      if (value.size() > kLongestValue) value.replace(kLongestValue, value.npos, "...");
    }
    log.write(Log::Level::kAudit, "audit", fields);
  };
}

}  // namespace hca
