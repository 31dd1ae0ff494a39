#include "exporter/admin/core/audit.h"

#include "exporter/log/log.h"

namespace hca {

Audit audit_to(Log& log) {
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
