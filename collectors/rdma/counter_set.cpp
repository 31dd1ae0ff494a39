#include "collectors/rdma/counter_set.h"

#include <algorithm>
#include <cerrno>
#include <set>

#include "base/text.h"

namespace hca {
namespace {

bool has(const FileNames& names, std::string_view name) {
  return std::ranges::binary_search(names, name);
}

constexpr auto kIsTraffic = [](const auto& counter) { return counter.row->is_traffic(); };

}  // namespace

HwCounters::HwCounters(const std::string& path, const FileNames& names, Level level,
                       const ReaderContext& context) {
  if (names.empty()) return;
  const SysfsDirectory directory(path, context);
  std::set<const Family*> taken;
  counters_.reserve(names.size());
  for (const std::string& name : names) {
    if (name == "lifespan") continue;
    auto family = hw_counter_family(context.catalog, level, name);
    if (family && !taken.insert(*family).second) {
      family = failure("another file already gives " + std::string((*family)->name), EEXIST);
    }
    if (family) {
      counters_.push_back({{directory, name}, *family});
    } else {
      refused_names_.push_back(problem_from((path + "/").append(name), family.error()));
    }
  }
  // mlx5 fills the kernel's cache only when this file is read. Before that, every other file
  // costs a refresh of its own.
  std::stable_partition(counters_.begin(), counters_.end(), [](const Counter& counter) {
    return counter.file.name().ends_with("rx_write_requests");
  });
}

void HwCounters::read(const CounterQuirks& quirks, const Labels& labels, Batch& batch) {
  for (Counter& counter : counters_) {
    counter.file.read(quirks, batch);
    if (const auto& value = counter.file.value()) batch.add(*counter.family, labels, *value);
  }
  for (const Problem& problem : refused_names_) batch.read_error(problem);
}

void HwCounters::note_reset() {
  for (Counter& counter : counters_) counter.file.note_reset();
}

std::vector<const CounterFile*> HwCounters::find(std::string_view hw_names) const {
  for (const std::string_view alternative : split(hw_names, "|")) {
    const auto terms = split(alternative, "+");
    std::vector<const CounterFile*> files;
    for (const Counter& counter : counters_) {
      if (std::ranges::count(terms, counter.file.name()) > 0) files.push_back(&counter.file);
    }
    if (files.size() == terms.size()) return files;
  }
  return {};
}

PortCounters::PortCounters(const Device& device, uint32_t port, const PortListing& listing,
                           const HwCounters* device_level, TrafficSource& source,
                           const ReaderContext& context)
    : quirks_(counter_quirks(device.driver)),
      labels_(Labels{{"device", device.name}}.with("port", port)),
      hw_(device.port_path(port) + "/hw_counters", listing.hw, Level::kPort, context),
      source_(source) {
  plan_standard(device.port_path(port), listing, context);
  for (const PortCounter& row : port_counters()) {
    auto files = hw_.find(row.hw_names);
    if (files.empty() && device_level != nullptr) files = device_level->find(row.hw_names);
    if (!files.empty()) sums_.push_back({&row, std::move(files)});
  }
  drop_other_traffic_source();
}

void PortCounters::plan_standard(const std::string& port_path, const PortListing& listing,
                                 const ReaderContext& context) {
  const SysfsDirectory standard(port_path + "/counters", context);
  const SysfsDirectory wide(port_path + "/counters_ext", context);
  const auto constant_files = split(quirks_.constant_files, " ");
  // The unicast files come only with the full extended set, whose traffic counters have 64 bits.
  const bool extended = has(listing.standard, "unicast_rcv_packets");
  standard_.reserve(listing.standard.size());
  for (const PortCounter& row : port_counters()) {
    if (std::ranges::count(constant_files, row.file) > 0) continue;
    if (listing.only_traffic_is_real && !row.is_traffic()) continue;
    if (has(listing.wide, row.wide_file)) {
      standard_.push_back({&row, {wide, std::string(row.wide_file)}, std::nullopt});
    } else if (has(listing.standard, row.file)) {
      standard_.push_back({&row, {standard, std::string(row.file)}, std::nullopt});
      const bool narrow = row.bits < 64 && !(extended && row.is_traffic());
      if (narrow) standard_.back().ceiling = (uint64_t{1} << row.bits) - 1;
    }
  }
}

void PortCounters::read(Batch& batch) {
  for (Standard& counter : standard_) counter.file.read(quirks_, batch);
  hw_.read(quirks_, labels_, batch);
  if (source_ == TrafficSource::kUndecided) choose_traffic_source();

  const bool chosen = source_ != TrafficSource::kUndecided;
  for (const Standard& counter : standard_) {
    if (chosen || !kIsTraffic(counter)) add_standard(counter, batch);
  }
  for (const Sum& sum : sums_) {
    const auto value = chosen || !kIsTraffic(sum) ? sum.value() : std::nullopt;
    if (value) batch.add(sum.row->family, labels_, Value(*value));
  }
}

void PortCounters::note_reset() {
  for (Standard& counter : standard_) counter.file.note_reset();
  hw_.note_reset();
}

// counters/ if it answers in full or has no rival, else hw_counters/ once that answers.
void PortCounters::choose_traffic_source() {
  const auto answered = [](const Standard& c) { return kIsTraffic(c) && c.file.value(); };
  const auto failed = [](const Standard& c) { return kIsTraffic(c) && !c.file.value(); };
  const auto sum_answered = [](const Sum& sum) { return kIsTraffic(sum) && sum.value(); };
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
  const auto& value = counter.file.value();
  if (!value) return;
  const Family& family = counter.row->family;
  const unsigned scale = counter.row->in_words ? quirks_.word_bytes : 1;
  batch.add(family, labels_, Value(Integer{*value} * scale));
  if (value == counter.ceiling) {
    const auto short_name = stem(family).substr(std::string_view("rdma_port_").size());
    batch.add(kCountersSaturated, labels_.with("counter", short_name), 1);
  }
}

std::optional<Integer> PortCounters::Sum::value() const {
  Integer total = 0;
  for (const CounterFile* file : files) {
    if (!file->value()) return std::nullopt;
    total += *file->value();
  }
  return total;
}

}  // namespace hca
