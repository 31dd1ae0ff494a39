#pragma once

#include <string>
#include <string_view>

#include "exporter/admin/core/call.h"
#include "exporter/admin/faults/faults.h"
#include "exporter/admin/resets/resets.h"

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

struct Route {
  enum class Kind {
    kList,
    kChange,  // takes fields of its own, and checks them
    kDisarm,  // first ends our lease on the call's device, or without a device all of them
  };

  std::string_view method;
  std::string_view path;
  std::string_view needs;   // in admin.allow
  std::string_view action;  // in the audit log and the metrics
  Result<Answer> (*answer)(Job& job);
  Kind kind = Kind::kList;
  const Route* if_disabled = nullptr;  // takes a body with `"enable": false`
};

}  // namespace hca
