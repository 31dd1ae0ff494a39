#pragma once

#include <algorithm>
#include <vector>

#include "collectors/core/attribute.h"

namespace hca {

// Backs off from files that one firmware query answers. While every one of them is refused, an
// attempt tries only one. They take turns at that, so that one bad file cannot hide the rest.
class QueryGroup {
 public:
  // Call before reading the files. `file_of` gives an item's Attribute, or null if it is no member.
  template <class Items, class FileOf>
  void probe(Items& items, FileOf file_of, Batch& batch) {
    const auto answers = [&](auto& item) {
      const Attribute* file = file_of(item);
      return file != nullptr && !file->refused();
    };
    if (std::ranges::any_of(items, answers)) return backoff_.succeeded();
    std::vector<Attribute*> files;
    for (auto& item : items) {
      if (Attribute* file = file_of(item)) files.push_back(file);
    }
    if (files.size() > 1) probe_refused(files, batch);
  }

 private:
  void probe_refused(const std::vector<Attribute*>& files, Batch& batch);

  Backoff backoff_;
  size_t turn_ = 0;
};

}  // namespace hca
