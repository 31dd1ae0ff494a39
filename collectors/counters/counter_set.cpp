#include "collectors/counters/counter_set.h"

#include <algorithm>

#include "model/families/port_counters.h"

namespace hca {
namespace {

bool has(const FileNames& names, std::string_view name) {
  return std::ranges::binary_search(names, name);
}

constexpr auto kIsTraffic = [](const auto& counter) { return counter.row->is_traffic(); };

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
  mapper_.add(batch, [&](size_t i) { return read_counter(files_[i], batch); });
}

void HwCounters::note_reset() {
  for (Attribute& file : files_) file.end_backoff();
  mapper_.note_reset();
}

PortCounters::PortCounters(const Device& device, uint32_t port, const PortListing& listing,
                           const HwCounters* device_level, TrafficSource& source,
                           const ReaderContext& context)
    : driver_(device.traits()),
      labels_(Labels{{"device", device.name}}.with("port", port)),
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
      const bool narrow = row.bits < 64 && !(extended && row.is_traffic());
      if (narrow) standard_.back().ceiling = (uint64_t{1} << row.bits) - 1;
    }
  }
}

// Only traffic may have two sources, until one of them has answered.
void PortCounters::plan_sums(const HwCounters& counters) {
  for (CommonSum& sum : counters.common_sums()) {
    const bool taken =
        std::ranges::count(sums_, sum.row, &CommonSum::row) > 0 ||
        (!kIsTraffic(sum) && std::ranges::count(standard_, sum.row, &Standard::row) > 0);
    if (!taken) sums_.push_back(std::move(sum));
  }
}

void PortCounters::read(Batch& batch) {
  // The standard's error counters come from one query, and those of traffic from another.
  wire_group_.probe(
      standard_, [](Standard& c) { return c.row->is_of_wire() ? &c.file : nullptr; }, batch);
  traffic_group_.probe(
      standard_, [](Standard& c) { return c.row->is_of_wire() ? nullptr : &c.file; }, batch);
  for (Standard& counter : standard_) {
    counter.value = read_counter(counter.file, batch);
    if (counter.value && driver_.fails_as_zero && !counter.zero_guard.believes(*counter.value)) {
      counter.value.reset();
    }
  }
  hw_.read(batch);
  if (source_ == TrafficSource::kUndecided) choose_traffic_source();

  const bool chosen = source_ != TrafficSource::kUndecided;
  for (const Standard& counter : standard_) {
    if (chosen || !kIsTraffic(counter)) add_standard(counter, batch);
  }
  for (const CommonSum& sum : sums_) {
    if (chosen || !kIsTraffic(sum)) sum.add(labels_, batch);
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
void PortCounters::choose_traffic_source() {
  const auto answered = [](const Standard& c) { return kIsTraffic(c) && c.value; };
  const auto failed = [](const Standard& c) { return kIsTraffic(c) && !c.value; };
  const auto sum_answered = [](const CommonSum& sum) { return kIsTraffic(sum) && sum.value(); };
  if (std::ranges::any_of(standard_, answered) &&
      (std::ranges::none_of(standard_, failed) || std::ranges::none_of(sums_, kIsTraffic))) {
    source_ = TrafficSource::kStandard;
  } else if (std::ranges::any_of(sums_, sum_answered)) {
    source_ = TrafficSource::kHardware;
  }
  drop_other_traffic_source();
}

void PortCounters::drop_other_traffic_source() {
  if (source_ == TrafficSource::kStandard) std::erase_if(sums_, kIsTraffic);
  if (source_ == TrafficSource::kHardware) std::erase_if(standard_, kIsTraffic);
}

void PortCounters::add_standard(const Standard& counter, Batch& batch) const {
  if (!counter.value) return;
  const unsigned scale = counter.row->in_words ? driver_.word_bytes : 1;
  batch.add(counter.row->family, labels_, Value(Integer{*counter.value} * scale));
  if (counter.value == counter.ceiling) {
    batch.add(family::kPortCountersSaturated, labels_.with("counter", counter.row->short_name()),
              1);
  }
}

}  // namespace hca
