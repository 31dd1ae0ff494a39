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
  std::string_view error_class{};
};

constexpr auto kSources = std::to_array<Source>({
    {"current_link_width", &family::kPcieLinkWidth, parse_link_width},
    {"max_link_width", &family::kPcieLinkMaxWidth, parse_link_width, Attribute::Use::kSeldom},
    {"current_link_speed", &family::kPcieLinkSpeed, parse_link_speed},
    {"max_link_speed", &family::kPcieLinkMaxSpeed, parse_link_speed, Attribute::Use::kSeldom},
    {"aer_dev_correctable", &family::kPcieErrors, parse_aer_total, Attribute::Use::kOften,
     "correctable"},
    {"aer_dev_nonfatal", &family::kPcieErrors, parse_aer_total, Attribute::Use::kOften, "nonfatal"},
    {"aer_dev_fatal", &family::kPcieErrors, parse_aer_total, Attribute::Use::kOften, "fatal"},
});

class PcieReader : public Reader {
 public:
  PcieReader(const Target& target, const ReaderContext& context) {
    const Device& device = *target.adapter;
    const SysfsDirectory function(device.pci_path, context);
    // A virtual function has no link of its own.
    const SysfsDirectory link = device.parent_pci_address.empty()
                                    ? function
                                    : SysfsDirectory(device.pci_path + "/physfn", context);
    const Labels labels{{"device", target.device}};
    for (const Source& source : kSources) {
      const bool errors = source.family == &family::kPcieErrors;
      if (errors && target.version == 0) continue;
      files_.push_back({&source, Attribute(errors ? function : link, source.file, source.use),
                        errors ? labels.with("class", source.error_class) : labels});
    }
    if (!device.has_local_parent()) path_.emplace(device.pci_path, labels, context);
  }

  void read(const Reading& reading, Batch& batch) override {
    const bool all = reading.due(everything_);
    for (File& file : files_) {
      // What is fixed or missing is looked at once a minute.
      const bool changing = file.value && file.source->use == Attribute::Use::kOften;
      if (all || changing || file.attribute.failing()) {
        file.value = file.attribute.read(batch, file.source->parse);
      }
      if (file.value && (*file.value > 0 || file.source->family == &family::kPcieErrors)) {
        batch.add(*file.source->family, file.labels, *file.value);
      }
    }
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
    Labels labels;
    std::optional<uint64_t> value{};
  };

  [[nodiscard]] uint64_t value_of(const Family& family) const {
    const auto family_of = [](const File& file) { return file.source->family; };
    return std::ranges::find(files_, &family, family_of)->value.value_or(0);
  }

  std::vector<File> files_;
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
                       &family::kPciePathMax, &family::kPciePathBottleneckInfo},
          .targets = pci_adapters,
          .make_reader = make_reader<PcieReader>};
}

}  // namespace hca
