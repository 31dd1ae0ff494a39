#include "collectors/kernel/recording/keyed_kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

// In the order of EntryKind and of Mad::Kind.
constexpr auto kEntryKinds = std::to_array<std::string_view>({"file", "directory", "link"});
constexpr auto kMadKinds = std::to_array<std::string_view>({"performance", "clear", "neighbor"});

Question about(std::string path, std::string call, std::string request = "") {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return {std::move(path), std::move(call), std::move(request)};
}

// `link 4711 mlx5_0`: the kind, the inode and the name.
std::string print_entry(const DirectoryEntry& entry) {
  return fmt::format("{} {} {}", kEntryKinds.at(static_cast<size_t>(entry.kind)), entry.inode,
                     entry.name);
}

Result<DirectoryEntry> parse_entry(std::string_view text) {
  std::string_view name = text;
  const auto* kind = std::ranges::find(kEntryKinds, take_until(name, ' '));
  const auto inode = parse_decimal(take_until(name, ' '));
  if (kind == kEntryKinds.end() || !inode || name.empty() || name.find('/') != std::string::npos) {
    return not_a("a recorded directory entry", text);
  }
  return DirectoryEntry{std::string(name), *inode,
                        static_cast<EntryKind>(kind - kEntryKinds.begin())};
}

Result<std::vector<DirectoryEntry>> parse_listing(const std::vector<std::string>& parts) {
  std::vector<DirectoryEntry> entries;
  for (const std::string& part : parts) {
    auto entry = parse_entry(part);
    if (!entry) return failure(entry.error());
    entries.push_back(std::move(*entry));
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

// `directory 4711 3 1700000000000000000`: the kind, the inode, the links and the last change.
std::string print_status(const FileStatus& status) {
  return fmt::format("{} {} {} {}", status.is_directory ? "directory" : "file", status.inode,
                     status.links, status.modified_nanoseconds);
}

Result<FileStatus> parse_status(const std::string& text) {
  std::string_view rest = text;
  FileStatus status{.is_directory = take_until(rest, ' ') == "directory"};
  for (uint64_t* field : {&status.inode, &status.links, &status.modified_nanoseconds}) {
    const auto number = parse_decimal(take_until(rest, ' '));
    if (!number) return not_a("a recorded file status", text);
    *field = *number;
  }
  return status;
}

// A part for each type: `qp 262144`.
std::vector<std::string> print_counts(const ObjectCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [type, count] : counts) parts.push_back(fmt::format("{} {}", type, count));
  return parts;
}

Result<ObjectCounts> parse_counts(const std::vector<std::string>& parts) {
  ObjectCounts counts;
  for (std::string_view part : parts) {
    const std::string_view type = take_until(part, ' ');
    const auto count = parse_decimal(part);
    if (!count) return failure(count.error());
    counts.emplace(type, *count);
  }
  return counts;
}

tl::unexpected<Error> read_only() {
  return failure("nothing can be written while recording or replaying", EROFS);
}

}  // namespace

Result<std::string> KeyedKernel::ask_bytes(const Question& question,
                                           const Call<std::string>& call) {
  const auto whole = [](std::string bytes) { return Parts{std::move(bytes)}; };
  return ask(question, [&](Kernel& host) { return call(host).map(whole); })
      .map([](const Parts& parts) { return fmt::format("{}", fmt::join(parts, "")); });
}

Result<std::string_view> KeyedKernel::read_once(const ShortFile& file, std::span<char> buffer) {
  const auto text = ask_bytes(about(file.path(), "read"), [&](Kernel& host) {
    return host.read_once(file, buffer).map([](auto bytes) { return std::string(bytes); });
  });
  if (!text) return failure(text.error());
  if (text->size() >= buffer.size()) return too_large(buffer.size() - 1);
  return std::string_view(buffer.data(), text->copy(buffer.data(), buffer.size()));
}

Result<std::string> KeyedKernel::read_all(const std::string& path, size_t limit, size_t offset) {
  auto text = ask_bytes(about(path, "read", offset == 0 ? "" : fmt::format("from {}", offset)),
                        [&](Kernel& host) { return host.read_all(path, limit, offset); });
  if (text && text->size() > limit) return too_large(limit);
  return text;
}

Result<Fd> KeyedKernel::open_directory(const std::string& path) {
  Fd opened;
  const auto open = [&](Kernel& host) {
    return host.open_directory(path).map([&](Fd fd) {
      opened = std::move(fd);
      return Parts();
    });
  };
  return ask(about(path, "open_directory"), open).map([&](const Parts& /*none*/) {
    return std::move(opened);
  });
}

Result<std::vector<DirectoryEntry>> KeyedKernel::list(const std::string& path) {
  const auto print = [](const std::vector<DirectoryEntry>& entries) {
    Parts parts(entries.size());
    std::ranges::transform(entries, parts.begin(), print_entry);
    return parts;
  };
  return ask(about(path, "list"), [&](Kernel& host) { return host.list(path).map(print); })
      .and_then(parse_listing);
}

Result<FileStatus> KeyedKernel::status(const std::string& path) {
  const auto call = [&](Kernel& host) { return host.status(path).map(print_status); };
  return ask_bytes(about(path, "status"), call).and_then(parse_status);
}

Result<std::string> KeyedKernel::link_target(const std::string& path) {
  return ask_bytes(about(path, "link"), [&](Kernel& host) { return host.link_target(path); });
}

Result<std::string> KeyedKernel::real_path(const std::string& path) {
  auto real =
      ask_bytes(about(path, "real_path"), [&](Kernel& host) { return host.real_path(path); });
  if (!real || (real->starts_with('/') && real->size() < PATH_MAX)) return real;
  return not_a("an absolute path", *real);
}

Result<uint64_t> KeyedKernel::file_system_magic(const std::string& path) {
  const auto print = [](uint64_t magic) { return fmt::format("{:#x}", magic); };
  const auto call = [&](Kernel& host) { return host.file_system_magic(path).map(print); };
  return ask_bytes(about(path, "file_system"), call).and_then(parse_hex);
}

Result<Datagrams> KeyedKernel::netlink(int protocol, std::string_view request) {
  return ask_stream({std::to_string(protocol), "netlink", std::string(request)},
                    [&](Kernel& host) { return host.netlink(protocol, request); });
}

Result<std::string> KeyedKernel::ethtool(const std::string& interface, std::string_view command,
                                         size_t data_bytes) {
  // Most of a command's structure is empty room for the reply.
  std::string request(command.substr(0, command.find_last_not_of('\0') + 1));
  auto reply = ask_bytes({interface, "ethtool", std::move(request)}, [&](Kernel& host) {
    return host.ethtool(interface, command, data_bytes);
  });
  if (!reply) return reply;
  const size_t room = command.size() + data_bytes;
  if (reply->find_first_not_of('\0', room) != std::string::npos) return system_failure(EFAULT);
  reply->resize(room);
  return reply;
}

Result<ObjectCounts> KeyedKernel::verbs_limits(const std::string& device, uint32_t index) {
  const auto call = [&](Kernel& host) {
    return host.verbs_limits(device, index).map(print_counts);
  };
  return ask({device, "verbs_limits"}, call).and_then(parse_counts);
}

Result<std::string> KeyedKernel::mad(const Mad& request) {
  if (request.kind == Mad::Kind::kClearPerformance) return read_only();
  const std::string_view kind = kMadKinds.at(static_cast<size_t>(request.kind));
  return ask_bytes({fmt::format("{}/{}", request.device, request.port), "mad",
                    fmt::format("{} {:#x}", kind, request.attribute)},
                   [&](Kernel& host) { return host.mad(request); });
}

// A recording holds only the records that were wanted, and a later release may want fewer.
Result<Datagrams> KeyedKernel::kernel_log(RecordFilter wanted) {
  const auto call = [&](Kernel& host) { return host.kernel_log(wanted); };
  return ask_stream({"/dev/kmsg", "kernel_log"}, call).map([&](const Datagrams& next) -> Datagrams {
    return [next, wanted] {
      auto record = next();
      while (record && !wanted(*record)) record = next();
      return record;
    };
  });
}

Result<void> KeyedKernel::write(const std::string& /*path*/, std::string_view /*bytes*/) {
  return read_only();
}

Result<void> KeyedKernel::check_write(const std::string& /*path*/) { return read_only(); }

}  // namespace hca
