#pragma once

#include <string>
#include <vector>

#include "exporter/admin/api/token.h"
#include "exporter/admin/faults/faults.h"
#include "exporter/admin/resets/resets.h"
#include "exporter/http/message.h"
#include "exporter/views/metrics/own_metrics.h"

namespace hca {

// One request, with all that its route needs. It can outlive its caller's patience.
struct Job {
  Faults& faults;
  Resets& resets;
  Duration longest_fault;
  Call call;
  Leases::Ending begun{};  // the leases that this request has told to end already
};

// The four requests to /admin/fault. They may block.
Result<Answer> list_faults(Job& job);
Result<Answer> arm_fault(Job& job);
Result<Answer> disarm_fault(Job& job);
Result<Answer> disarm_every_fault(Job& job);

// What became of those leases, to follow the message of a request that gives up.
std::string account_for(const Leases::Ending& begun);

// What the admin listener serves: the guard, then the route, then one audit line. Thread-safe.
class AdminApi {
 public:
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
  bool idle() { return unfinished_.empty(); }

 private:
  void account(const AuditRecord& record);
  Result<Answer> admit(const Request& request, AuditRecord& record, Response& response);

  Parts parts_;
  TokenGuard guard_;
  Claims unfinished_;
};

}  // namespace hca
