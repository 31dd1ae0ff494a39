#include "collectors/core/query_group.h"

namespace hca {

void QueryGroup::probe_refused(const std::vector<Attribute*>& files, Batch& batch) {
  Batch unreported;  // the files report their own problems
  bool recovered = false;
  if (!backoff_.skip(unreported)) {
    Attribute& file = *files[turn_++ % files.size()];
    file.end_backoff();
    file.text(batch);
    recovered = !file.refused();
    if (!recovered) backoff_.failed(unreported, {Reason::kIo, {}, {}, {}});
  }
  for (Attribute* file : files) recovered ? file->end_backoff() : file->skip_next_read();
}

}  // namespace hca
