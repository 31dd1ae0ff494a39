// The `mlx5_resources` collector: what a function holds, as far as it costs no firmware command.
#include <map>

#include "collectors/discovery/debug_file.h"
#include "collectors/discovery/debugfs_targets.h"
#include "collectors/drivers/mlx5/mlx5.h"
#include "collectors/drivers/mlx5/object_formats.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/signed_counter.h"

namespace hca::mlx5 {
namespace {

constexpr Family kObjects{
    "rdma_mlx5_objects", Type::kGauge, "device type",
    "QPs, CQs and EQs in debugfs, which omits DEVX QPs and includes the Ethernet driver's CQs."};
constexpr Family kPages{"rdma_mlx5_firmware_pages", Type::kGauge, "device",
                        "Host pages of 4 KiB that are lent to the firmware."};
constexpr Family kFunctionPages{"rdma_mlx5_firmware_function_pages", Type::kGauge,
                                "device function",
                                "The part of those pages that is lent for other functions."};
constexpr Family kPageFailures{"rdma_mlx5_firmware_page_failures_total", Type::kCounter,
                               "device operation",
                               "Firmware pages that could not be allocated, given or reclaimed."};
constexpr Family kCacheKeys{"rdma_mlx5_mr_cache_keys", Type::kGauge, "device order",
                            "Memory keys of one size class in the MR cache, idle or in use."};
constexpr Family kCacheIdle{"rdma_mlx5_mr_cache_idle_keys", Type::kGauge, "device order",
                            "Memory keys that are ready for use in the MR cache."};
constexpr Family kCacheLimit{"rdma_mlx5_mr_cache_limit_keys", Type::kGauge, "device order",
                             "Number of idle keys below which the MR cache is refilled."};
constexpr Family kCacheMisses{"rdma_mlx5_mr_cache_misses_total", Type::kCounter, "device order",
                              "Memory registrations that found no idle key in the MR cache."};
constexpr Family kDropTimeouts{
    "rdma_mlx5_delay_drop_timeouts_total", Type::kCounter, "device",
    "Times that a raw-packet queue gave up waiting for receive buffers."};
constexpr Family kDropQueues{"rdma_mlx5_delay_drop_queues", Type::kGauge, "device",
                             "Raw-packet queues that wait for receive buffers before dropping."};
constexpr Family kDropWait{"rdma_mlx5_delay_drop_timeout_seconds", Type::kGauge, "device",
                           "How long those queues wait."};
constexpr Family kBondActive{"rdma_mlx5_bond_active", Type::kGauge, "device",
                             "1 if the function is part of an active hardware bond."};
constexpr Family kBondMembers{"rdma_mlx5_bond_members", Type::kGauge, "device",
                              "Functions in the active bond."};
constexpr Family kBondInfo{"rdma_mlx5_bond_info", Type::kInfo, "device type port_selection",
                           "The kind of the active bond."};

Result<Value> count(std::string_view text) {
  return parse_decimal(text).map([](uint64_t number) { return Value(Integer{number}); });
}

Result<Value> signed_count(std::string_view text) {
  return parse_signed_counter(text).map([](uint64_t number) { return Value(Integer{number}); });
}

Result<Value> microseconds(std::string_view text) {
  return parse_decimal(text).map(
      [](uint64_t time) { return Value(static_cast<double>(time) / 1e6); });
}

// A file that holds one number.
struct Row {
  std::string_view file;
  const Family* family;
  std::string_view label{};
  std::string_view label_value{};
  Result<Value> (*parse)(std::string_view text) = count;
  bool writable = false;  // and so closed by lockdown
};

constexpr auto kDeviceRows = std::to_array<Row>({
    {"pages/fw_pages_total", &kPages},
    {"pages/fw_pages_vfs", &kFunctionPages, "function", "vf"},
    {"pages/fw_pages_sfs", &kFunctionPages, "function", "sf"},
    {"pages/fw_pages_host_pf", &kFunctionPages, "function", "host_pf"},
    {"pages/fw_pages_ec_vfs", &kFunctionPages, "function", "ec_vf"},
    {"pages/fw_pages_alloc_failed", &kPageFailures, "operation", "allocate"},
    {"pages/fw_pages_give_dropped", &kPageFailures, "operation", "give"},
    {"pages/fw_pages_reclaim_discard", &kPageFailures, "operation", "reclaim"},
    {.file = "delay_drop/num_timeout_events", .family = &kDropTimeouts, .parse = signed_count},
    {"delay_drop/num_rqs", &kDropQueues},
    {.file = "delay_drop/timeout", .family = &kDropWait, .parse = microseconds, .writable = true},
});

constexpr auto kCacheRows = std::to_array<Row>({
    {"cur", &kCacheIdle},
    {.file = "size", .family = &kCacheKeys, .writable = true},
    {.file = "limit", .family = &kCacheLimit, .writable = true},
    {.file = "miss", .family = &kCacheMisses, .writable = true},
});

// Some rows' files, each with its labels.
class Figures {
 public:
  Figures(Kernel& kernel, const std::string& directory, const std::string& prefix,
          std::span<const Row> rows, const Labels& labels) {
    for (const Row& row : rows) {
      figures_.push_back({&row,
                          {kernel, directory, prefix + std::string(row.file)},
                          row.label.empty() ? labels : labels.with(row.label, row.label_value)});
    }
  }

  // The kernel logs every refusal, so the first that shows lockdown spares the other files.
  void read(const Fd* directory, bool& locked_down, Batch& batch) {
    for (auto& [row, file, labels] : figures_) {
      if (row->writable && locked_down) continue;
      if (const auto value = file.value(batch, row->parse, directory)) {
        batch.add(*row->family, labels, *value);
      }
      locked_down = locked_down || file.locked_down();
    }
  }

 private:
  struct Figure {
    const Row* row;
    DebugFile file;
    Labels labels;
  };

  std::vector<Figure> figures_;
};

class Bond {
 public:
  Bond(Kernel& kernel, const std::string& directory)
      : state_(kernel, directory, "lag/state"),
        members_(kernel, directory, "lag/members"),
        type_(kernel, directory, "lag/type"),
        port_selection_(kernel, directory, "lag/port_sel_mode") {}

  void read(const Labels& labels, Batch& batch) {
    const auto active = state_.value(batch, parse_state);
    if (active) batch.add(kBondActive, labels, *active);
    // The files that describe a bond refuse while there is none.
    if (active != true) return;
    if (const auto members = members_.value(batch, count_lines)) {
      batch.add(kBondMembers, labels, *members);
    }
    const auto type = type_.value(batch, word<bond_type>);
    const auto selection = port_selection_.value(batch, word<bond_port_selection>);
    if (!type) return;
    batch.add(kBondInfo,
              labels.with("type", *type).with("port_selection", selection.value_or(kUnknown)), 1);
  }

 private:
  static Result<bool> parse_state(std::string_view text) {
    text = trim(text);
    if (text != "active" && text != "disabled") return not_a("active or disabled", text);
    return text == "active";
  }

  static Result<size_t> count_lines(std::string_view text) { return split(text, "\n").size(); }

  template <auto recognise>
  static Result<std::string_view> word(std::string_view text) {
    return recognise(text);
  }

  DebugFile state_;
  DebugFile members_;
  DebugFile type_;
  DebugFile port_selection_;
};

// NVIDIA's own driver keeps the MR cache in sysfs.
bool has_cache_in_sysfs(Kernel& kernel, const Target& target) {
  return target.adapter && kernel.exists(target.adapter->path + "/mr_cache");
}

// That cache can be read without debugfs. Such a target has no `path`.
std::vector<Target> resource_targets(const Survey& survey) {
  std::vector<Target> targets = debug_targets(survey);
  for (Target& target : targets) {
    if (target.obstacle && has_cache_in_sysfs(survey.kernel, target)) target.obstacle.reset();
  }
  return targets;
}

class ResourcesReader : public Reader {
 public:
  ResourcesReader(const Target& target, const ReaderContext& context)
      : kernel_(context.kernel),
        path_(target.path),
        cache_path_((has_cache_in_sysfs(kernel_, target) ? target.adapter->path : path_) +
                    "/mr_cache"),
        labels_{{"device", target.device}},
        figures_(kernel_, path_, "", kDeviceRows, labels_),
        bond_(kernel_, path_) {}

  void read(const Reading& reading, Batch& batch) override {
    bool locked_down = false;
    if (const auto cache = read_cache(locked_down, batch); !cache) {
      report_debug_directory(batch, cache_path_, cache.error());
    }
    if (!path_.empty()) return read_debugfs(locked_down, batch);
    if (const auto obstacle = debugfs_obstacle(reading.host, kRoot)) batch.fail(*obstacle);
  }

 private:
  void read_debugfs(bool& locked_down, Batch& batch) {
    for (const ObjectType& type : {kQps, kCqs, kEqs}) {
      if (const auto objects = list_objects(kernel_, path_, type)) {
        batch.add(kObjects, labels_.with("type", type.label), objects->size());
      } else {
        report_debug_directory(batch, (path_ + "/").append(type.directory), objects.error());
      }
    }
    if (const auto directory = kernel_.open_directory(path_)) {
      figures_.read(&*directory, locked_down, batch);
    } else {
      report_debug_directory(batch, path_, directory.error());
    }
    bond_.read(labels_, batch);
  }

  Result<void> read_cache(bool& locked_down, Batch& batch) {
    const auto directory = kernel_.open_directory(cache_path_);
    if (!directory) return failure(directory.error());
    const auto entries = kernel_.list(cache_path_);
    if (!entries) return failure(entries.error());
    for (const DirectoryEntry& entry : *entries) {
      const auto order = parse_decimal(entry.name);
      if (!order) continue;
      auto known = cache_orders_.find(entry.name);
      if (known == cache_orders_.end()) {
        Figures figures(kernel_, cache_path_, entry.name + "/", kCacheRows,
                        labels_.with("order", *order));
        known = cache_orders_.emplace(entry.name, std::move(figures)).first;
      }
      known->second.read(&*directory, locked_down, batch);
    }
    return {};
  }

  Kernel& kernel_;
  std::string path_;
  std::string cache_path_;
  Labels labels_;
  Figures figures_;
  std::map<std::string, Figures> cache_orders_;
  Bond bond_;
};

}  // namespace

Collector resources_collector() {
  // It counts as reaching hardware because the bond's files wait for a lock that is held across
  // firmware commands.
  return {.name = "mlx5_resources",
          .help = "mlx5 object counts, firmware pages, MR cache, delay drop and bond state",
          .debug_root = kRoot,
          .families = {&kObjects, &kPages, &kFunctionPages, &kPageFailures, &kCacheKeys,
                       &kCacheIdle, &kCacheLimit, &kCacheMisses, &kDropTimeouts, &kDropQueues,
                       &kDropWait, &kBondActive, &kBondMembers, &kBondInfo},
          .targets = resource_targets,
          .make_reader = make_reader<ResourcesReader>};
}

}  // namespace hca::mlx5
