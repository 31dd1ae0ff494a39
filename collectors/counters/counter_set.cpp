#include "collectors/counters/counter_set.h"

#include <algorithm>

#include "model/families/port_counters.h"

namespace hca {
namespace {

bool has(const FileNames& names, std::string_view name) {
  return std::ranges::binary_search(names, name);
}

constexpr auto kIsTraffic = [](const auto& counter) { return counter.row->is_traffic(); };

bool sums_traffic(const CommonSum& sum) { return sum.row()->is_traffic(); }

std::optional<uint64_t> read_counter(Attribute& file, Batch& batch) {
  const auto parse = [](std::string_view text) -> Result<std::optional<uint64_t>> {
    // Old kernels made these files even for drivers with nothing behind them.
    if (text.starts_with("N/A")) return std::nullopt;
    return parse_decimal(text);
  };
  return file.read(batch, parse).value_or(std::nullopt);
}

FileNames in_reading_order(const Driver& driver, FileNames names) {
  std::erase(names, "lifespan");
  std::stable_partition(names.begin(), names.end(), [&](const std::string& name) {
    return is_listed(driver.read_first, name);
  });
  return names;
}

}  // namespace

HwCounters::HwCounters(const CounterOrigin& origin, const FileNames& listing,
                       const ReaderContext& context)
    : mapper_(origin, in_reading_order(origin.driver, listing), context.catalog) {
  if (listing.empty()) return;
  const SysfsDirectory directory(origin.path, context);
  files_.reserve(listing.size());
  for (const std::string& name : in_reading_order(origin.driver, listing)) {
    files_.emplace_back(directory, name);
  }
}

void HwCounters::read(Batch& batch) {
  group_.probe(
      mapper_.counters(), [&](const auto& counter) { return &files_[counter.position]; }, batch);
  if (batch.wants_all()) {
    return mapper_.add(batch, [&](size_t i) { return read_counter(files_[i], batch); });
  }
  const auto needed = mapper_.needed_for([&](const Family& family) { return batch.wants(family); });
  mapper_.add(batch, [&](size_t i) -> std::optional<uint64_t> {
    if (std::ranges::binary_search(needed, i)) return read_counter(files_[i], batch);
    files_[i].restate(batch);
    return std::nullopt;
  });
}

void HwCounters::note_reset() {
  for (Attribute& file : files_) file.end_backoff();
  mapper_.note_reset();
}

PortCounters::PortCounters(const Device& device, uint32_t port, const PortListing& listing,
                           const HwCounters* device_level, TrafficSource& source,
                           const ReaderContext& context)
    : driver_(device.traits()),
      labels_(labels_of_port(device.name, port)),
      hw_({driver_, device.port_path(port) + "/hw_counters", device.name, port, listing.unwritten},
          listing.hw, context),
      source_(source) {
  plan_standard(device, port, listing, context);
  if (!listing.repeats_parent) plan_sums(hw_);
  if (device_level != nullptr) plan_sums(*device_level);
  drop_other_traffic_source();
}

void PortCounters::plan_standard(const Device& device, uint32_t port, const PortListing& listing,
                                 const ReaderContext& context) {
  const SysfsDirectory standard(device.port_path(port) + "/counters", context);
  const SysfsDirectory wide(device.port_path(port) + "/counters_ext", context);
  // The unicast files come only with the full extended set, whose traffic counters have 64 bits.
  const bool extended = has(listing.standard, "unicast_rcv_packets");
  standard_.reserve(listing.standard.size());
  for (const PortCounter& row : port_counters()) {
    if (is_listed(driver_.false_files, row.file) || !context.catalog.wants(row.family)) continue;
    if (listing.only_traffic_is_real && !row.is_traffic()) continue;
    // The parent reports those, and a sum over the host should count them once.
    if (device.has_local_parent() && row.is_of_wire()) continue;
    if (has(listing.wide, row.wide_file)) {
      standard_.push_back({&row, {wide, row.wide_file}});
    } else if (has(listing.standard, row.file)) {
      standard_.push_back({&row, {standard, row.file}});
      standard_.back().is_narrow = row.bits < 64 && !(extended && row.is_traffic());
    }
  }
}

// Only traffic may have two sources, until one of them has answered.
void PortCounters::plan_sums(const HwCounters& counters) {
  for (const CommonSum& sum : counters.common_sums()) {
    const bool taken =
        std::ranges::count(sums_, sum.row(), &CommonSum::row) > 0 ||
        (!sums_traffic(sum) && std::ranges::count(standard_, sum.row(), &Standard::row) > 0);
    if (!taken) sums_.push_back(sum);
  }
}

void PortCounters::read(Batch& batch) {
  // The standard's error counters come from one query, and those of traffic from another.
  wire_group_.probe(
      standard_, [](Standard& c) { return c.row->is_of_wire() ? &c.file : nullptr; }, batch);
  traffic_group_.probe(
      standard_, [](Standard& c) { return c.row->is_of_wire() ? nullptr : &c.file; }, batch);
  // Until its source is chosen, all of the traffic is read, and held back.
  const bool undecided = source_ == TrafficSource::kUndecided;
  Batch held;
  if (undecided) held.begin({}, nullptr);
  for (Standard& counter : standard_) {
    if (undecided && kIsTraffic(counter)) {
      read_standard(counter, batch, held);
    } else if (batch.wants(counter.row->family)) {
      read_standard(counter, batch, batch);
    } else {
      counter.file.restate(batch);
    }
  }
  hw_.read(batch);
  if (undecided) choose_traffic_source(held);
  if (source_ == TrafficSource::kStandard) {
    for (const Sample& sample : held.samples()) batch.add(sample, held.read_time(sample));
  }
  for (const CommonSum& sum : sums_) {
    if (source_ != TrafficSource::kUndecided || !sums_traffic(sum)) sum.add(labels_, batch);
  }
}

// Problems go to `batch`, and what was read to `samples`.
void PortCounters::read_standard(Standard& counter, Batch& batch, Batch& samples) {
  const std::optional<uint64_t> value = read_counter(counter.file, batch);
  if (!value || (driver_.fails_as_zero && !counter.zero_guard.believes(*value))) return;
  const PortCounter& row = *counter.row;
  const unsigned scale = row.in_words ? driver_.word_bytes : 1;
  samples.add(row.family, labels_, Value(Integer{*value} * scale));
  if (counter.is_narrow && *value == (uint64_t{1} << row.bits) - 1) {
    samples.add(family::kPortCountersSaturated, labels_.with("counter", row.short_name()), 1);
  }
}

void PortCounters::note_reset() {
  for (Standard& counter : standard_) {
    counter.file.end_backoff();
    counter.zero_guard = {};
  }
  hw_.note_reset();
}

// counters/ if it answers in full or has no rival, else hw_counters/ once that answers.
void PortCounters::choose_traffic_source(const Batch& standard_traffic) {
  const auto answered = std::ranges::count_if(standard_traffic.samples(), [](const Sample& sample) {
    return sample.family != &family::kPortCountersSaturated;
  });
  const auto sum_answered = [](const CommonSum& sum) {
    return sums_traffic(sum) && sum.has_value();
  };
  if (answered > 0 && (answered == std::ranges::count_if(standard_, kIsTraffic) ||
                       std::ranges::none_of(sums_, sums_traffic))) {
    source_ = TrafficSource::kStandard;
  } else if (std::ranges::any_of(sums_, sum_answered)) {
    source_ = TrafficSource::kHardware;
  }
  drop_other_traffic_source();
}

void PortCounters::drop_other_traffic_source() {
  if (source_ == TrafficSource::kStandard) std::erase_if(sums_, sums_traffic);
  if (source_ == TrafficSource::kHardware) std::erase_if(standard_, kIsTraffic);
}

}  // namespace hca
