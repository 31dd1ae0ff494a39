#include "collectors/discovery/debug_file.h"

#include "collectors/discovery/debugfs_targets.h"
#include "collectors/kernel/kernel.h"

namespace hca {

void DebugFile::require(Batch& batch) const {
  if (last_errno_ == ENOENT) batch.set_absent();
  if (locked_down()) batch.fail(lockdown());
}

bool DebugFile::skip(Batch& batch) {
  if (!locked_down() || lockdown_retry_.due()) return backoff_.skip(batch);
  batch.note(lockdown());
  return true;
}

void DebugFile::failed(Batch& batch, const Error& error) {
  if (is_shortage(error.code)) return;  // not the file's fault
  last_errno_ = error.code;
  if (error.code == ENOENT) {
    backoff_.succeeded();
  } else if (locked_down()) {
    // Lockdown spares read-only files, so it need not stop the collector. The kernel logs each
    // refusal, so the next attempt waits for an hour.
    lockdown_retry_.due();
    batch.note(lockdown());
  } else {
    backoff_.failed(batch, debugfs_problem(path(), error));
  }
}

Problem DebugFile::lockdown() const { return debugfs_problem(path(), {EPERM, ""}); }

void report_debug_directory(Batch& batch, std::string path, const Error& error) {
  if (error.code != ENOENT) Backoff().failed(batch, debugfs_problem(std::move(path), error));
}

}  // namespace hca
