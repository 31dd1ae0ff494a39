#include "collectors/counters/counter_mapper.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "collectors/core/naming.h"

namespace hca {
namespace {

// The kernel gives no type. It goes by the name alone, so that drivers can share a family.
Type type_of(std::string_view name) {
  if (is_listed("active_* watermark_* current_* db_fifo_register*", name)) return Type::kGauge;
  return is_listed("num_qps_congested* num_qps_recovered*", name) ? Type::kUntyped : Type::kCounter;
}

// Those that the shipped alerts ask for.
constexpr std::string_view kMinimalCounters =
    "rdma_*_hw_re*_cqe_error_total rdma_*_hw_re*_cqe_flush_error_total "
    "rdma_port_hw_rx_drops_total rdma_port_hw_rx_roce_discards_total rdma_*_hw_sq_num_tree_total "
    "rdma_port_hw_unresponsive_remote_events_total";

Result<const Family*> own_family(Catalog& catalog, const std::string& scope,
                                 std::string_view name) {
  const std::string part = metric_name_part(name);
  if (part.empty()) return not_a("a name with a letter or digit", name);
  const Type type = type_of(part);
  const std::string full = "rdma_" + scope + "_hw_" + part + std::string(sample_suffix(type));
  auto family =
      catalog.intern(full, type, "The driver's " + scope + " statistic " + part + ".",
                     is_listed(kMinimalCounters, full) ? Profile::kMinimal : Profile::kDefault);
  if (!family) return failure(family.error().message, EEXIST);
  return family;
}

std::optional<CounterPlan::Sum> find_sum(const Driver& driver, const PortCounter& row,
                                         const CounterPlan& plan) {
  for (const std::string_view alternative : split(driver.counters_for(row.family), "|")) {
    const auto terms = split(alternative, "+");
    CounterPlan::Sum sum{&row, {}};
    for (size_t i = 0; i < plan.counters.size(); ++i) {
      if (std::ranges::count(terms, plan.counters[i].name.base) > 0) sum.terms.push_back(i);
    }
    if (sum.terms.size() == terms.size()) return sum;
  }
  return std::nullopt;
}

void find_sums(const Driver* own, CounterPlan& plan) {
  const auto candidates = own->borrows_from.empty() ? std::span(&own, 1) : own->borrows_from;
  plan.sums.clear();
  for (const PortCounter& row : port_counters()) {
    for (const Driver* driver : candidates) {
      if (auto sum = find_sum(*driver, row, plan)) {
        plan.sums.push_back(std::move(*sum));
        break;
      }
    }
  }
}

std::vector<size_t> positions_needed(const Driver& driver, const CounterPlan& plan,
                                     const FamilyFilter& wanted) {
  std::vector<bool> needed;
  for (const auto& counter : plan.counters) needed.push_back(wanted(*counter.family));
  for (const CounterPlan::Sum& sum : plan.sums) {
    if (!wanted(sum.row->family)) continue;
    for (const size_t term : sum.terms) needed[term] = true;
  }
  const bool any = std::ranges::count(needed, true) > 0;
  std::vector<size_t> positions;
  for (size_t i = 0; i < needed.size(); ++i) {
    const CounterPlan::Counter& counter = plan.counters[i];
    // Reading one of these first saves firmware commands for the rest.
    if (needed[i] || (any && is_listed(driver.read_first, counter.name.base))) {
      positions.push_back(counter.position);
    }
  }
  return positions;
}

CounterPlan plan_counters(const CounterOrigin& origin, std::span<const std::string> names,
                          Catalog& catalog) {
  CounterPlan plan;
  std::set<std::pair<const Family*, uint64_t>> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto name =
        origin.parse_name != nullptr ? origin.parse_name(names[i]) : CounterName{names[i]};
    auto family = name.and_then([&](const CounterName& parsed) {
      return own_family(catalog, origin.port ? "port" : "device", parsed.base);
    });
    if (family && !taken.emplace(*family, name->index).second) {
      family = failure("two names give " + std::string((*family)->name), EEXIST);
    }
    if (family) {
      plan.counters.push_back({*name, i, *family, is_listed(origin.unwritten, names[i])});
    } else {
      plan.refused_names.push_back(family.error());
    }
  }
  find_sums(&origin.driver, plan);
  const auto needed = positions_needed(origin.driver, plan,
                                       [&](const Family& family) { return catalog.wants(family); });
  const auto is_unwanted = [&](const CounterPlan::Counter& counter) {
    return !std::ranges::binary_search(needed, counter.position);
  };
  if (std::erase_if(plan.counters, is_unwanted) > 0) find_sums(&origin.driver, plan);
  return plan;
}

}  // namespace

bool CommonSum::has_value() const {
  return std::ranges::none_of(
      plan->terms, [&](size_t term) { return states[term].sample == CounterState::kNoSample; });
}

void CommonSum::add(const Labels& port, Batch& batch) const {
  if (!has_value()) return;
  Integer total = 0;
  Clock::time_point read;
  for (const size_t term : plan->terms) {
    const Sample& sample = batch.samples()[states[term].sample];
    total += sample.value.whole();
    read = batch.read_time(sample);
  }
  batch.add({total, &row()->family, port}, read);
}

CounterMapper::CounterMapper(const CounterOrigin& origin, std::span<const std::string> names,
                             Catalog& catalog)
    : driver_(&origin.driver) {
  std::string key = fmt::format("counters {} {} {} {}", driver_->name, origin.port.has_value(),
                                origin.parse_name != nullptr, origin.unwritten);
  for (const std::string& name : names) key.append(1, '\n').append(name);
  plan_ = catalog.share(key, [&] { return plan_counters(origin, names, catalog); });
  if (!plan_->refused_names.empty()) path_ = origin.path;
  states_.resize(counters().size());
  if (empty()) return;

  Labels labels{{"device", origin.device}};
  if (origin.port) labels = labels.with("port", *origin.port);
  const auto has_index = [](const auto& counter) { return !counter.name.index_label.empty(); };
  if (std::ranges::none_of(counters(), has_index)) {
    labels_ = {labels};
    return;
  }
  for (const CounterPlan::Counter& counter : counters()) {
    const CounterName& name = counter.name;
    labels_.push_back(has_index(counter) ? labels.with(name.index_label, name.index) : labels);
  }
}

void CounterMapper::take(size_t place, std::optional<uint64_t> value, Batch& batch) {
  const CounterPlan::Counter& counter = counters()[place];
  CounterState& state = states_[place];
  state.sample = CounterState::kNoSample;
  if (!value || value == driver_->unreadable) return;
  const bool fails_as_zero = driver_->fails_as_zero || counter.name.fails_as_zero;
  if (fails_as_zero && !state.zero_guard.believes(*value)) return;
  if (counter.may_be_unwritten && !state.was_written && *value == 0) return;
  state.was_written = true;
  state.sample = static_cast<uint32_t>(batch.samples().size());
  batch.add(*counter.family, labels_[std::min(place, labels_.size() - 1)], *value);
}

std::vector<CommonSum> CounterMapper::common_sums() const {
  std::vector<CommonSum> sums;
  sums.reserve(plan_->sums.size());
  for (const CounterPlan::Sum& sum : plan_->sums) sums.push_back({&sum, states_.data()});
  return sums;
}

std::vector<size_t> CounterMapper::needed_for(const FamilyFilter& wanted) const {
  return positions_needed(*driver_, *plan_, wanted);
}

void CounterMapper::note_reset() {
  for (CounterState& state : states_) state.zero_guard = {};
}

std::vector<const Family*> counter_families(const Driver& driver, std::vector<const Family*> own) {
  for (const PortCounter& row : port_counters()) {
    if (!driver.counters_for(row.family).empty()) own.push_back(&row.family);
  }
  return own;
}

}  // namespace hca
