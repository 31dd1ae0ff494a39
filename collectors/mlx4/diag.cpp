// The `mlx4_diag` collector: the diag_counters/ that old vendor drivers have for hw_counters/.
#include "collectors/mlx4/diag.h"

#include <cerrno>

#include "collectors/core/zero_guard.h"
#include "collectors/kernel/attribute.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/signed_counter.h"
#include "collectors/rdma/hw_counter_names.h"

namespace hca::mlx4 {
namespace {

std::vector<Target> mlx4_adapters(const Survey& survey) {
  return adapters_where(survey.host, [](const Device& device) { return device.driver == "mlx4"; });
}

class DiagReader : public Reader {
 public:
  DiagReader(const Target& target, const ReaderContext& context)
      : path_(target.path), context_(context), labels_{{"device", target.device}} {}

  void read(const Reading& reading, Batch& batch) override {
    if (counters_.empty()) find_counters(batch);
    for (Counter& counter : counters_) {
      if (reading.renewal == Renewal::kReset) {
        counter.file.end_backoff();
        counter.zero_guard = {};
      }
      // The oldest driver answers 0 when its firmware command fails.
      const auto value = counter.file.read(batch, parse_signed_counter);
      if (value && counter.zero_guard.believes(*value)) batch.add(*counter.family, labels_, *value);
    }
    if (counters_.empty() && batch.outcome() == Outcome::kOk) batch.set_absent();
  }

 private:
  struct Counter {
    Attribute file;
    const Family* family;
    ZeroGuard zero_guard{};
  };

  void find_counters(Batch& batch) {
    // The `counters` collector then gives these same series.
    if (context_.kernel.exists(path_ + "/hw_counters")) return;
    const SysfsDirectory directory(path_ + "/diag_counters", context_);
    const auto entries = context_.kernel.list(directory.path());
    if (!entries) {
      if (entries.error().code != ENOENT) batch.read_error(directory.path(), entries.error());
      return;
    }
    for (const DirectoryEntry& entry : *entries) {
      if (entry.name == "clear_diag") continue;
      // Kernels of this age may not refresh a file that is kept open.
      Attribute file(directory, entry.name, Attribute::Use::kSeldom);
      if (const auto family = hw_counter_family(context_.catalog, Level::kDevice, entry.name)) {
        counters_.push_back({std::move(file), *family});
      } else {
        batch.read_error(file.path(), family.error());
      }
    }
  }

  std::string path_;
  ReaderContext context_;
  Labels labels_;
  std::vector<Counter> counters_;
};

}  // namespace

Collector diag_collector() {
  // Each file costs a firmware command, hence the interval.
  return {.name = "mlx4_diag",
          .help = "Transport error counters of ConnectX-3 and older, under old vendor drivers",
          .min_interval = std::chrono::seconds(10),
          .families = {&kDeviceHwCounters},
          .targets = mlx4_adapters,
          .make_reader = make_reader<DiagReader>};
}

}  // namespace hca::mlx4
