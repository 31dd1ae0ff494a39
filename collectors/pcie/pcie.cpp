#include "collectors/pcie/pcie.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/periodic.h"
#include "collectors/core/attribute.h"
#include "collectors/pcie/collectors.h"
#include "collectors/pcie/pcie_path.h"
#include "model/families/pcie.h"

namespace hca {
namespace {

struct Source {
  const char* file;
  const Family* family;
  Result<uint64_t> (*parse)(std::string_view);
  Attribute::Use use = Attribute::Use::kOften;
};

constexpr auto kSources = std::to_array<Source>({
    {"current_link_width", &family::kPcieLinkWidth, parse_link_width},
    {"max_link_width", &family::kPcieLinkMaxWidth, parse_link_width, Attribute::Use::kSeldom},
    {"current_link_speed", &family::kPcieLinkSpeed, parse_link_speed},
    {"max_link_speed", &family::kPcieLinkMaxSpeed, parse_link_speed, Attribute::Use::kSeldom},
});

// One class of AER errors, summed over some functions. These files count what a function itself
// detected. A root port's aer_rootport_total_ files also count every card below it.
class ErrorSum {
 public:
  ErrorSum(const Family& family, const Labels& labels, const std::string& error_class,
           const std::vector<SysfsDirectory>& functions)
      : family_(&family), labels_(labels.with("class", error_class)) {
    for (const SysfsDirectory& function : functions) {
      files_.push_back({{function, "aer_dev_" + error_class}});
    }
  }

  void read(bool everything, Batch& batch) {
    std::optional<uint64_t> sum;
    bool is_whole = true;
    for (auto& [file, has_answered] : files_) {
      if (!everything && !has_answered && !file.failing()) continue;
      const auto count = file.read(batch, parse_aer_total);
      if (count) sum = sum.value_or(0) + *count;
      has_answered = has_answered || count.has_value();
      // Part of the sum would look like a counter that was cleared.
      if (!count && (has_answered || file.failing())) is_whole = false;
    }
    if (sum && is_whole) batch.add(*family_, labels_, *sum);
  }

 private:
  struct Term {
    Attribute file;
    bool has_answered = false;  // a function without AER has no such file
  };

  const Family* family_;
  Labels labels_;
  std::vector<Term> files_;
};

class PcieReader : public Reader {
 public:
  PcieReader(const Target& target, const ReaderContext& context)
      : labels_{{"device", target.device}} {
    const Device& device = *target.adapter;
    const SysfsDirectory function(device.pci_path, context);
    // A virtual function has no link of its own.
    const SysfsDirectory link = device.parent_pci_address.empty()
                                    ? function
                                    : SysfsDirectory(device.pci_path + "/physfn", context);
    for (const Source& source : kSources) {
      files_.push_back({&source, Attribute(link, source.file, source.use)});
    }
    std::vector<SysfsDirectory> bridges;
    if (!device.has_local_parent()) {
      for (const std::string& path : bridges_above(device.pci_path)) {
        bridges.emplace_back(path, context);
      }
      path_.emplace(function, bridges, labels_);
    }
    if (target.version == 0) return;
    for (const char* error_class : {"correctable", "nonfatal", "fatal"}) {
      errors_.emplace_back(family::kPcieErrors, labels_, error_class, std::vector{function});
      if (bridges.empty()) continue;
      errors_.emplace_back(family::kPciePathErrors, labels_, error_class, bridges);
    }
  }

  void read(const Reading& reading, Batch& batch) override {
    const bool all = reading.due(everything_);
    for (File& file : files_) {
      // What is fixed or missing is looked at once a minute.
      const bool changing = file.value && file.source->use == Attribute::Use::kOften;
      if (all || changing || file.attribute.failing()) {
        file.value = file.attribute.read(batch, file.source->parse);
      }
      if (file.value.value_or(0) > 0) batch.add(*file.source->family, labels_, *file.value);
    }
    for (ErrorSum& sum : errors_) sum.read(all, batch);
    if (path_) {
      path_->read({value_of(family::kPcieLinkSpeed), value_of(family::kPcieLinkWidth)},
                  {value_of(family::kPcieLinkMaxSpeed), value_of(family::kPcieLinkMaxWidth)}, all,
                  batch);
    }
    if (batch.samples().empty() && batch.problems().empty()) batch.set_absent();
  }

 private:
  struct File {
    const Source* source;
    Attribute attribute;
    std::optional<uint64_t> value{};
  };

  [[nodiscard]] uint64_t value_of(const Family& family) const {
    const auto family_of = [](const File& file) { return file.source->family; };
    return std::ranges::find(files_, &family, family_of)->value.value_or(0);
  }

  Labels labels_;
  std::vector<File> files_;
  std::vector<ErrorSum> errors_;
  std::optional<PciePath> path_;
  Periodic everything_;
};

std::vector<Target> pci_adapters(const Survey& survey) {
  auto targets =
      adapters_where(survey.host, [](const Device& device) { return !device.pci_path.empty(); });
  // The version is 1 for the device that reports its function's errors.
  for (Target& target : targets) {
    target.version = survey.host.speaks_for_function(*target.adapter) ? 1 : 0;
  }
  return targets;
}

}  // namespace

Result<uint64_t> parse_link_speed(std::string_view text) {
  if (text.starts_with("Unknown")) return 0;
  constexpr double kFastest = 1e6;
  const size_t unit = text.find(" GT/s");
  const double giga = parse_real(text.substr(0, unit)).value_or(-1);
  if (unit == std::string_view::npos || giga < 0 || giga > kFastest) {
    return not_a("a speed such as '16.0 GT/s PCIe'", text);
  }
  return std::llround(giga * 1e9);
}

Result<uint64_t> parse_link_width(std::string_view text) {
  constexpr auto kWidths = std::to_array<uint64_t>({1, 2, 4, 8, 12, 16, 32});
  return parse_decimal(text).map(
      [&](uint64_t lanes) { return std::ranges::count(kWidths, lanes) > 0 ? lanes : 0; });
}

Result<uint64_t> parse_aer_total(std::string_view text) {
  const size_t start = text.rfind("TOTAL_ERR_");
  if (start == std::string_view::npos) return not_a("a TOTAL_ERR_ line", text);
  const std::string_view line = text.substr(start, text.find('\n', start) - start);
  return parse_decimal(line.substr(line.find(' ') + 1));
}

Collector pcie_collector() {
  return {.name = "pcie",
          .help = "Speed, width and errors of each adapter's PCIe link, and its path to the root",
          // Configuration space answers without the adapter's firmware, and explains a stuck card.
          .reach = Reach::kMemory,
          .families = {&family::kPcieLinkWidth, &family::kPcieLinkMaxWidth, &family::kPcieLinkSpeed,
                       &family::kPcieLinkMaxSpeed, &family::kPcieErrors, &family::kPciePath,
                       &family::kPciePathMax, &family::kPciePathBottleneckInfo,
                       &family::kPciePathErrors},
          .targets = pci_adapters,
          .make_reader = make_reader<PcieReader>};
}

}  // namespace hca
