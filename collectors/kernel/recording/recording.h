#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// Every reply is a list of byte strings: a file's contents, a directory's entries, datagrams.
// Only one that arrives piece by piece can have both parts and an error.
struct KernelAnswer {
  std::vector<std::string> parts;
  std::optional<Error> error{};

  bool operator==(const KernelAnswer&) const = default;
};

inline Error never_returned() { return {kNeverReturned, "a read has not returned in time"}; }

using KernelAnswers = std::map<Question, KernelAnswer>;

// A request that would change the host has none, and is failed here with EROFS.
std::optional<Question> question_or_refuse(KernelRequest request);

// Of a request that has been served. A stream's parts are not in it, since they are yet to come.
KernelAnswer answer_of(KernelRequest request);

// Gives the request its result. The answer may come from anyone.
void restore(KernelRequest request, const KernelAnswer& answer);

// One scrape's worth of a host. format.h describes the stored form.
struct Recording {
  using Texts = std::map<std::string, std::string>;

  Texts origin;    // for people: the release, the commit, the kernel and the time
  Texts settings;  // those that decide what is read, by their flags' names
  KernelAnswers answers;
  std::string history{};  // what the daemon remembered, as whole lines; empty for none

  bool operator==(const Recording&) const = default;
};

}  // namespace hca
