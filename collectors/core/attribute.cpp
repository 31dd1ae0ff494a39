#include "collectors/core/attribute.h"

#include <cerrno>
#include <utility>

#include "base/text.h"
#include "collectors/kernel/kernel.h"

namespace hca {

void SysfsDirectory::State::hold_open() {
  if (std::exchange(was_tried, true)) return;
  auto opened = context.kernel.open_directory(path);
  if (opened && *opened && context.descriptors.take(DescriptorBudget::Kind::kDirectory)) {
    fd = std::move(*opened);
  }
}

SysfsDirectory::State::~State() {
  if (fd) context.descriptors.give_back(DescriptorBudget::Kind::kDirectory);
}

Attribute& Attribute::operator=(Attribute&& other) noexcept {
  std::swap(directory_, other.directory_);
  std::swap(held_, other.held_);
  name_ = other.name_;
  backoff_ = std::move(other.backoff_);
  use_ = other.use_;
  return *this;
}

void Attribute::close() {
  if (std::exchange(held_, {})) context().descriptors.give_back(DescriptorBudget::Kind::kFile);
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
  Fd opened;
  const auto text = context().kernel.read_once(
      {directory_.path(), *name_, &directory_.state_->fd, held_ ? &held_ : &opened}, page);
  if (opened && use_ == Use::kOften && context().descriptors.take(DescriptorBudget::Kind::kFile)) {
    held_ = std::move(opened);
  }
  if (text) return trim(*text);
  if (is_shortage(text.error().code)) return std::nullopt;  // not the file's fault
  // The descriptor of a removed file is dead for good, even if the file comes back.
  close();
  if (text.error().code == ENOENT) {
    backoff_.succeeded();
  } else {
    backoff_.failed(batch, path(), text.error());
  }
  return std::nullopt;
}

}  // namespace hca
