#pragma once

#include <functional>
#include <string>

namespace hca {

class Log;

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
Audit audit_to(Log& log);

}  // namespace hca
