#include "collectors/kernel/attribute.h"

#include <cerrno>

#include "base/files.h"
#include "base/text.h"

namespace hca {

SysfsDirectory::SysfsDirectory(std::string path, DescriptorBudget& budget)
    : state_(std::make_shared<State>(State{std::move(path), budget})) {
  if (auto fd = open_directory(state_->path)) {
    state_->held = budget.hold(*fd, DescriptorBudget::Kind::kDirectory);
  }
}

Result<Fd> SysfsDirectory::open(const std::string& name) const {
  const Fd& directory = state_->held.fd;
  return directory ? open_file(name, directory.get()) : open_file(path() + "/" + name);
}

std::optional<std::string> Attribute::text(Batch& batch) {
  return read(batch, [](std::string_view text) { return Result<std::string>(text); });
}

std::optional<std::string_view> Attribute::fetch(Batch& batch, Page& page) {
  if (backoff_.skip(batch)) return std::nullopt;
  const auto text = read_page(page);
  if (text) return trim(*text);
  // The descriptor of a removed file is dead for good, even if the file comes back.
  held_ = {};
  if (text.error().code == ENOENT) {
    backoff_.succeeded();
  } else if (is_shortage(text.error().code)) {
    batch.read_error(path(), text.error());  // not the file's fault, so no back-off
  } else {
    backoff_.failed(batch, path(), text.error());
  }
  return std::nullopt;
}

Result<std::string_view> Attribute::read_page(Page& page) {
  ssize_t size = 0;
  if (held_.fd) {
    size = ::pread(held_.fd.get(), page.data(), page.size(), 0);
    if (size < 0) return system_failure(errno);
  } else {
    auto fd = directory_.open(name_);
    if (!fd) return failure(fd.error());
    size = ::read(fd->get(), page.data(), page.size());
    if (size < 0) return system_failure(errno);
    if (use_ == Use::kOften) held_ = directory_.budget().hold(*fd, DescriptorBudget::Kind::kFile);
  }
  if (static_cast<size_t>(size) == page.size()) {
    return failure("larger than the 4095 bytes that a sysfs file can hold", EFBIG);
  }
  return std::string_view(page.data(), size);
}

}  // namespace hca
