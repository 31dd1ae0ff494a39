// The `mlx4_diag` collector: the diag_counters/ that old vendor drivers have for hw_counters/.
#include "collectors/drivers/mlx4/diag.h"

#include <cerrno>

#include "collectors/core/attribute.h"
#include "collectors/counters/counter_mapper.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/signed_counter.h"
#include "model/families/port_counters.h"

namespace hca::mlx4 {
namespace {

std::vector<Target> mlx4_adapters(const Survey& survey) {
  return adapters_where(survey.host, [](const Device& device) { return device.driver == "mlx4"; });
}

class DiagReader : public Reader {
 public:
  DiagReader(const Target& target, const ReaderContext& context)
      : device_(target.adapter), context_(context) {}

  void read(const Reading& reading, Batch& batch) override {
    if (files_.empty()) find_counters(batch);
    if (!mapper_ || files_.empty()) {
      if (batch.outcome() == Outcome::kOk) batch.set_absent();
      return;
    }
    if (reading.renewal == Renewal::kReset) {
      for (Attribute& file : files_) file.end_backoff();
      mapper_->note_reset();
    }
    mapper_->add(batch, [&](size_t i) { return files_[i].read(batch, parse_signed_counter); });
    // They are the whole device's, and so a port's only if there is no other.
    if (device_->ports.size() != 1) return;
    const Labels port = Labels{{"device", device_->name}}.with("port", device_->ports.front());
    for (const CommonSum& sum : mapper_->common_sums()) sum.add(port, batch);
  }

 private:
  void find_counters(Batch& batch) {
    // The `counters` collector then gives these same series.
    if (context_.kernel.exists(device_->path + "/hw_counters")) return;
    const SysfsDirectory directory(device_->path + "/diag_counters", context_);
    const auto entries = context_.kernel.list(directory.path());
    if (!entries) {
      if (entries.error().code != ENOENT) batch.read_error(directory.path(), entries.error());
      return;
    }
    std::vector<std::string> names;
    for (const DirectoryEntry& entry : *entries) {
      if (entry.name == "clear_diag") continue;
      names.push_back(entry.name);
      // Kernels of this age may not refresh a file that is kept open.
      files_.emplace_back(directory, entry.name, Attribute::Use::kSeldom);
    }
    mapper_.emplace(CounterOrigin{device_->traits(), directory.path(), device_->name}, names,
                    context_.catalog);
  }

  std::shared_ptr<const Device> device_;
  ReaderContext context_;
  std::vector<Attribute> files_;
  std::optional<CounterMapper> mapper_;
};

}  // namespace

Collector diag_collector() {
  // Each file costs a firmware command, hence the interval.
  return {.name = "mlx4_diag",
          .help = "Transport error counters of ConnectX-3 and older, under old vendor drivers",
          .min_interval = std::chrono::seconds(10),
          .families =
              counter_families(driver_with(&Driver::name, "mlx4"), {&family::kDeviceHwCounters}),
          .targets = mlx4_adapters,
          .make_reader = make_reader<DiagReader>};
}

}  // namespace hca::mlx4
