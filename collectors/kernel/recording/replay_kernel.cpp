#include "collectors/kernel/recording/replay_kernel.h"

#include <linux/netlink.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace hca {
namespace {

constexpr auto kCallsOnFiles = std::to_array<std::string_view>(
    {"read", "open_directory", "list", "status", "link", "real_path", "file_system"});

// Release 0.2.0 ended each request about an RDMA port with attribute 97, which changed no reply.
Question as_first_recorded(Question question) {
  if (question.call != "netlink" || question.request.size() < sizeof(nlmsghdr)) return question;
  constexpr nlattr kDriverDetails{NLA_HDRLEN + 1, 97};
  question.request.append(reinterpret_cast<const char*>(&kDriverDetails), NLA_HDRLEN);
  question.request.append("\1\0\0\0", 4);
  const auto length = static_cast<uint32_t>(question.request.size());
  std::memcpy(question.request.data(), &length, sizeof length);
  return question;
}

bool has_below(const std::set<std::string_view>& paths, const std::string& directory) {
  const std::string prefix = directory + "/";
  const auto first = paths.lower_bound(prefix);
  return first != paths.end() && first->starts_with(prefix);
}

}  // namespace

ReplayKernel::ReplayKernel(KernelAnswers answers) : answers_(std::move(answers)) {
  for (const auto& [question, answer] : answers_) {
    if (answer.error) continue;
    if (question.call == "read") files_.insert(question.subject);
    if (question.call == "list" || question.call == "open_directory") {
      directories_.insert(question.subject);
    }
  }
}

void ReplayKernel::serve(KernelRequest request) {
  const auto question = question_or_refuse(request);
  if (!question) return;
  auto found = answers_.find(*question);
  if (found == answers_.end()) found = answers_.find(as_first_recorded(*question));
  restore(request, found == answers_.end() ? infer(*question) : found->second);
}

// The release that made the recording may have read a file without first asking if it is there.
KernelAnswer ReplayKernel::infer(const Question& question) const {
  const auto& [path, call, request] = question;
  if (std::ranges::count(kCallsOnFiles, call) == 0) {
    return {{}, Error{kNotThisKernel, "the recording does not hold it"}};
  }
  if (call == "status" && files_.contains(path)) return {{"file 0 1 0"}};
  const bool is_directory =
      directories_.contains(path) || has_below(directories_, path) || has_below(files_, path);
  if (is_directory && call == "status") return {{"directory 0 2 0"}};
  if (is_directory && call == "open_directory") return {};
  return {{}, system_failure(ENOENT).value()};
}

}  // namespace hca
