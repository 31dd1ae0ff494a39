// Between a request and its place in a recording. The spelling of answers is a stored format.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <memory>

#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "collectors/kernel/recording/recording.h"

namespace hca {
namespace {

using Parts = std::vector<std::string>;

// In the order of EntryKind.
constexpr auto kEntryKinds = std::to_array<std::string_view>({"file", "directory", "link"});

// There is a `stored` for each type of reply. One that has none, such as a descriptor, leaves
// nothing.
Parts stored(const auto& /*reply*/) { return {}; }
Parts stored(std::string_view bytes) { return {std::string(bytes)}; }
Parts stored(const std::string& bytes) { return {bytes}; }
Parts stored(uint64_t magic) { return {fmt::format("{:#x}", magic)}; }

Parts stored(const FileStatus& status) {
  return {fmt::format("{} {} {} {}", status.is_directory ? "directory" : "file", status.inode,
                      status.links, status.modified_nanoseconds)};
}

Parts stored(const std::vector<DirectoryEntry>& entries) {
  Parts parts(entries.size());
  std::ranges::transform(entries, parts.begin(), [](const DirectoryEntry& entry) {
    return fmt::format("{} {} {}", kEntryKinds.at(static_cast<size_t>(entry.kind)), entry.inode,
                       entry.name);
  });
  return parts;
}

Parts stored(const ObjectCounts& counts) {
  Parts parts;
  for (const auto& [type, count] : counts) parts.push_back(fmt::format("{} {}", type, count));
  return parts;
}

std::string joined(const Parts& parts) { return fmt::format("{}", fmt::join(parts, "")); }

// The way back. A request has its own only if its reply is more than any run of bytes.
Result<std::string> restored(const auto& /*asked*/, const Parts& parts) { return joined(parts); }
Result<void> restored(const request::Write& /*asked*/, const Parts& /*parts*/) { return {}; }
Result<Fd> restored(const request::OpenDirectory& /*asked*/, const Parts& /*parts*/) { return {}; }

Result<std::string_view> restored(const request::ReadOnce& asked, const Parts& parts) {
  const std::string text = joined(parts);
  if (text.size() >= asked.buffer.size()) return too_large(asked.buffer.size() - 1);
  return std::string_view(asked.buffer.data(), text.copy(asked.buffer.data(), text.size()));
}

Result<std::string> restored(const request::ReadAll& asked, const Parts& parts) {
  std::string text = joined(parts);
  if (text.size() > asked.limit) return too_large(asked.limit);
  return text;
}

Result<std::vector<DirectoryEntry>> restored(const request::List& /*asked*/, const Parts& parts) {
  std::vector<DirectoryEntry> entries;
  for (const std::string& part : parts) {
    std::string_view name = part;
    const auto* kind = std::ranges::find(kEntryKinds, take_until(name, ' '));
    const auto inode = parse_decimal(take_until(name, ' '));
    if (kind == kEntryKinds.end() || !inode || name.empty() ||
        name.find('/') != std::string::npos) {
      return not_a("a recorded directory entry", part);
    }
    entries.push_back(
        {std::string(name), *inode, static_cast<EntryKind>(kind - kEntryKinds.begin())});
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

Result<FileStatus> restored(const request::Status& /*asked*/, const Parts& parts) {
  const std::string text = joined(parts);
  std::string_view rest = text;
  FileStatus status{.is_directory = take_until(rest, ' ') == "directory"};
  for (uint64_t* field : {&status.inode, &status.links, &status.modified_nanoseconds}) {
    const auto number = parse_decimal(take_until(rest, ' '));
    if (!number) return not_a("a recorded file status", text);
    *field = *number;
  }
  return status;
}

Result<std::string> restored(const request::RealPath& /*asked*/, const Parts& parts) {
  std::string path = joined(parts);
  if (path.starts_with('/') && path.size() < PATH_MAX) return path;
  return not_a("an absolute path", path);
}

Result<uint64_t> restored(const request::FileSystem& /*asked*/, const Parts& parts) {
  return parse_hex(joined(parts));
}

Result<std::string> restored(const request::Ethtool& asked, const Parts& parts) {
  std::string reply = joined(parts);
  const size_t room = asked.command.size() + asked.data_bytes;
  if (reply.find_first_not_of('\0', room) != std::string::npos) return system_failure(EFAULT);
  reply.resize(room);
  return reply;
}

Result<ObjectCounts> restored(const request::VerbsLimits& /*asked*/, const Parts& parts) {
  ObjectCounts counts;
  for (std::string_view part : parts) {
    const std::string_view type = take_until(part, ' ');
    const auto count = parse_decimal(part);
    if (!count) return failure(count.error());
    counts.emplace(type, *count);
  }
  return counts;
}

template <class Kind>
Result<Datagrams> restored_stream(const Kind& asked, const KernelAnswer& answer) {
  const Error end = answer.error.value_or(Error{EAGAIN, "the recorded reply ends here"});
  // EAGAIN is how a source that opened well says that it has nothing more.
  if (answer.parts.empty() && end.code != EAGAIN) return failure(end);
  // Copies of a source share its position, as they would share a socket.
  const auto next = std::make_shared<size_t>(0);
  Parts kept = answer.parts;
  // A later release may want fewer of the log's records.
  if constexpr (requires { asked.wanted; }) {
    std::erase_if(kept, [&](const auto& part) { return !part.empty() && !asked.wanted(part); });
  }
  return [parts = std::move(kept), end, next]() -> Result<std::string_view> {
    if (*next == parts.size()) return failure(end);
    const std::string& part = parts[(*next)++];
    if (part.empty()) return system_failure(EPIPE);
    return part;
  };
}

}  // namespace

std::optional<Question> question_or_refuse(KernelRequest request) {
  auto question = std::visit(
      [](auto* call) -> std::optional<Question> { return call->asked.question(); }, request);
  if (!question)
    restore(request, {{}, Error{EROFS, "nothing can be written while recording or replaying"}});
  while (question && question->subject.size() > 1 && question->subject.ends_with('/'))
    question->subject.pop_back();
  return question;
}

KernelAnswer answer_of(KernelRequest request) {
  const auto store = [](auto* call) -> KernelAnswer {
    if (!call->result) return {{}, call->result.error()};
    if constexpr (!std::is_same_v<decltype(call->result), Result<void>>)
      return {stored(*call->result)};
    return {};
  };
  return std::visit(store, request);
}

void restore(KernelRequest request, const KernelAnswer& answer) {
  const auto fill = [&]<class Kind>(KernelCall<Kind>* call) {
    if constexpr (kGivesStream<Kind>) {
      call->result = restored_stream(call->asked, answer);
    } else {
      call->result = answer.error ? failure(*answer.error) : restored(call->asked, answer.parts);
    }
  };
  std::visit(fill, request);
}

}  // namespace hca
