#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/result.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// What identifies a call into the kernel. Its turn and the size of its buffer do not, so that a
// later release finds its answers in an older recording.
struct Question {
  std::string subject;    // a path, an interface, a device or a netlink protocol
  std::string call;       // read, list, netlink...
  std::string request{};  // whatever else the answer depends on

  bool operator==(const Question&) const = default;
  bool operator<(const Question& other) const {
    return std::tie(subject, call, request) < std::tie(other.subject, other.call, other.request);
  }
};

// Every reply is a list of byte strings: a file's contents, a directory's entries, datagrams.
// Only one that arrives piece by piece can have both parts and an error.
struct KernelAnswer {
  std::vector<std::string> parts;
  std::optional<Error> error{};

  bool operator==(const KernelAnswer&) const = default;
};

inline Error never_returned() { return {kNeverReturned, "a read has not returned in time"}; }

using KernelAnswers = std::map<Question, KernelAnswer>;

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
