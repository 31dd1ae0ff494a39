#include "collectors/core/attribute.h"

#include <cerrno>

#include "base/text.h"
#include "collectors/kernel/kernel.h"

namespace hca {

SysfsDirectory::SysfsDirectory(std::string path, const ReaderContext& context)
    : state_(std::make_shared<State>(State{std::move(path), context})) {
  if (auto fd = context.kernel.open_directory(state_->path); fd && *fd) {
    state_->held = context.descriptors.hold(*fd, DescriptorBudget::Kind::kDirectory);
  }
}

Result<std::string_view> SysfsDirectory::read(const std::string& name, std::span<char> buffer,
                                              DescriptorBudget::Held* held) const {
  Fd opened;
  Fd* const kept = held != nullptr && held->fd ? &held->fd : &opened;
  auto text =
      state_->context.kernel.read_once({state_->path, name, &state_->held.fd, kept}, buffer);
  if (held != nullptr && opened)
    *held = state_->context.descriptors.hold(opened, DescriptorBudget::Kind::kFile);
  return text;
}

std::vector<DirectoryEntry> entries_of(Kernel& kernel, const std::string& path, Batch& batch) {
  auto entries = kernel.list(path);
  if (entries) return std::move(*entries);
  const int code = entries.error().code;
  if (code != ENOENT && code != ENOTDIR) batch.read_error(path, entries.error());
  return {};
}

std::optional<std::string> Attribute::text(Batch& batch) {
  return read(batch, [](std::string_view text) { return Result<std::string>(text); });
}

std::optional<std::string_view> Attribute::fetch(Batch& batch, Page& page) {
  if (backoff_.skip(batch)) return std::nullopt;
  const auto text = directory_.read(*name_, page, use_ == Use::kOften ? &held_ : nullptr);
  if (text) return trim(*text);
  if (is_shortage(text.error().code)) return std::nullopt;  // not the file's fault
  // The descriptor of a removed file is dead for good, even if the file comes back.
  held_ = {};
  if (text.error().code == ENOENT) {
    backoff_.succeeded();
  } else {
    backoff_.failed(batch, path(), text.error());
  }
  return std::nullopt;
}

}  // namespace hca
