#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "collectors/core/backoff.h"
#include "collectors/core/catalog.h"
#include "collectors/core/collector.h"
#include "collectors/core/descriptor_budget.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// A sysfs directory that attributes are opened from. Copies share one descriptor.
class SysfsDirectory {
 public:
  SysfsDirectory(std::string path, const ReaderContext& context);

  [[nodiscard]] const std::string& path() const { return state_->path; }
  [[nodiscard]] Catalog& catalog() const { return state_->context.catalog; }

  // Reads one of its files. With `held`, the file stays open there if the budget allows.
  Result<std::string_view> read(const std::string& name, std::span<char> buffer,
                                DescriptorBudget::Held* held) const;

 private:
  struct State {
    std::string path;
    ReaderContext context;
    DescriptorBudget::Held held{};
  };

  std::shared_ptr<State> state_;
};

// The entries of a directory that is often missing. Any other failure is reported in the batch.
std::vector<DirectoryEntry> entries_of(Kernel& kernel, const std::string& path, Batch& batch);

// One sysfs file, read again and again. A missing file gives nothing, quietly. One that fails or
// does not parse gives nothing, is reported in the batch, and is backed off from.
// Not for debugfs, where an open file pins the driver's module.
class Attribute {
 public:
  enum class Use {
    kOften,   // keeps its descriptor, if the budget allows
    kSeldom,  // opened at each read
  };

  Attribute(SysfsDirectory directory, std::string_view name, Use use = Use::kOften)
      : directory_(std::move(directory)), name_(&directory_.catalog().keep(name)), use_(use) {}

  // `parse` turns the trimmed text into a Result<T>; this returns an optional<T>.
  template <class Parse>
  auto read(Batch& batch, Parse parse) {
    Page page;
    std::optional<typename decltype(parse(std::string_view()))::value_type> value;
    if (const auto text = fetch(batch, page)) {
      if (auto parsed = parse(*text)) {
        value = std::move(*parsed);
        backoff_.succeeded();
      } else {
        backoff_.failed(batch, path(), parsed.error());
      }
    }
    return value;
  }

  std::optional<uint64_t> number(Batch& batch) { return read(batch, parse_number); }
  std::optional<std::string> text(Batch& batch);

  // For a read that leaves the file out: its problem, if it has one, still stands.
  void restate(Batch& batch) const { backoff_.restate(batch); }

  void end_backoff() { backoff_ = {}; }
  void skip_next_read() { backoff_.skip_next(); }  // only while failing()

  [[nodiscard]] const std::string& name() const { return *name_; }
  [[nodiscard]] std::string path() const { return directory_.path() + "/" + *name_; }
  [[nodiscard]] bool failing() const { return backoff_.failing(); }
  [[nodiscard]] bool refused() const { return backoff_.refused(); }

 private:
  using Page = std::array<char, 4096>;

  std::optional<std::string_view> fetch(Batch& batch, Page& page);

  SysfsDirectory directory_;
  const std::string* name_;
  DescriptorBudget::Held held_;
  Backoff backoff_;
  Use use_;
};

}  // namespace hca
