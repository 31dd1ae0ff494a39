#pragma once

#include <string>
#include <vector>

#include "exporter/admin/api/routes.h"
#include "exporter/admin/api/token.h"
#include "exporter/admin/core/background.h"
#include "exporter/http/message.h"
#include "exporter/views/metrics/own_metrics.h"

namespace hca {

// What the admin listener serves: the guard, then the route, then one audit line. Thread-safe.
class AdminApi {
 public:
  static constexpr size_t kMaxBodyBytes = size_t{64} * 1024;

  struct Parts {
    Faults& faults;
    Resets& resets;
    OwnMetrics& own_metrics;
    Audit audit;
    std::string token_file;
    std::vector<std::string> allowed;  // as in admin.allow
    Duration max_fault_duration;
  };

  explicit AdminApi(Parts parts) : parts_(std::move(parts)), guard_(parts_.token_file) {}

  Response handle(const Request& request);

  // Records and answers a request that never reached handle(), or that it threw on.
  Response answer_refused(std::string_view peer, int status, std::string_view cause);

  // Whether no request is waiting on the kernel. If one is, the destructor must not run.
  bool idle() { return background_.idle(); }

 private:
  void account(const AuditRecord& record);
  Result<Answer> admit(const Request& request, AuditRecord& record, Response& response);
  Result<Answer> run_with_deadline(const Route& route, Job job);

  Parts parts_;
  TokenGuard guard_;
  Background background_;
};

}  // namespace hca
