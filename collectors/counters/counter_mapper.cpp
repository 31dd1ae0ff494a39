#include "collectors/counters/counter_mapper.h"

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

Result<const Family*> own_family(Catalog& catalog, const std::string& scope,
                                 std::string_view name) {
  const std::string part = metric_name_part(name);
  if (part.empty()) return not_a("a name with a letter or digit", name);
  const Type type = type_of(part);
  auto family = catalog.intern("rdma_" + scope + "_hw_" + part + std::string(sample_suffix(type)),
                               type, "The driver's " + scope + " statistic " + part + ".");
  if (!family) return failure(family.error().message, EEXIST);
  return family;
}

}  // namespace

std::optional<Integer> CommonSum::value() const {
  Integer total = 0;
  for (const std::optional<uint64_t>* term : terms) {
    if (!term->has_value()) return std::nullopt;
    total += term->value_or(0);
  }
  return total;
}

void CommonSum::add(const Labels& port, Batch& batch) const {
  if (const auto total = value()) batch.add(row->family, port, Value(*total));
}

CounterMapper::CounterMapper(const CounterOrigin& origin, std::span<const std::string> names,
                             Catalog& catalog)
    : driver_(&origin.driver) {
  Labels labels{{"device", origin.device}};
  if (origin.port) labels = labels.with("port", *origin.port);
  std::set<std::pair<const Family*, uint64_t>> taken;
  counters_.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    const auto name =
        origin.parse_name != nullptr ? origin.parse_name(names[i]) : CounterName{names[i]};
    auto family = name.and_then([&](const CounterName& parsed) {
      return own_family(catalog, origin.port ? "port" : "device", parsed.base);
    });
    if (family && !taken.emplace(*family, name->index).second) {
      family = failure("two names give " + std::string((*family)->name), EEXIST);
    }
    if (!family) {
      refused_names_.push_back(problem_from(origin.path, family.error()));
      continue;
    }
    counters_.push_back(
        {.name = catalog.keep(name->base),
         .position = i,
         .family = *family,
         .labels = name->index_label.empty() ? labels : labels.with(name->index_label, name->index),
         .fails_as_zero = driver_->fails_as_zero || name->fails_as_zero,
         .may_be_unwritten = is_listed(origin.unwritten, names[i])});
  }
  drop_unwanted(catalog);
}

void CounterMapper::drop_unwanted(const Catalog& catalog) {
  const auto is_wanted = [&](const Counter& counter) { return catalog.wants(*counter.family); };
  if (std::ranges::all_of(counters_, is_wanted)) return;
  std::set<const std::optional<uint64_t>*> terms;
  for (const CommonSum& sum : common_sums()) {
    if (catalog.wants(sum.row->family)) terms.insert(sum.terms.begin(), sum.terms.end());
  }
  const bool any = !terms.empty() || std::ranges::any_of(counters_, is_wanted);
  std::vector<Counter> kept;
  for (const Counter& counter : counters_) {
    const bool saves_commands = any && is_listed(driver_->read_first, counter.name);
    if (is_wanted(counter) || terms.contains(&counter.value) || saves_commands)
      kept.push_back(counter);
  }
  counters_ = std::move(kept);
}

void CounterMapper::take(Counter& counter, std::optional<uint64_t> value, Batch& batch) const {
  counter.value.reset();
  if (!value || (*value == UINT64_MAX && driver_->fails_as_all_ones)) return;
  if (counter.fails_as_zero && !counter.zero_guard.believes(*value)) return;
  if (counter.may_be_unwritten && *value == 0) return;
  counter.may_be_unwritten = false;
  counter.value = value;
  batch.add(*counter.family, counter.labels, *value);
}

std::optional<CommonSum> CounterMapper::find(const Driver& driver, const PortCounter& row) const {
  for (const std::string_view alternative : split(driver.counters_for(row.short_name()), "|")) {
    const auto terms = split(alternative, "+");
    CommonSum sum{&row, {}};
    for (const Counter& counter : counters_) {
      if (std::ranges::count(terms, counter.name) > 0) sum.terms.push_back(&counter.value);
    }
    if (sum.terms.size() == terms.size()) return sum;
  }
  return std::nullopt;
}

std::vector<CommonSum> CounterMapper::common_sums() const {
  // Vendors borrow each other's names, so an unknown driver is tried against every row.
  const auto candidates = driver_->name.empty() ? drivers() : std::span(&driver_, 1);
  std::vector<CommonSum> sums;
  for (const PortCounter& row : port_counters()) {
    for (const Driver* driver : candidates) {
      if (auto sum = find(*driver, row)) {
        sums.push_back(std::move(*sum));
        break;
      }
    }
  }
  return sums;
}

void CounterMapper::note_reset() {
  for (Counter& counter : counters_) counter.zero_guard = {};
}

std::vector<const Family*> counter_families(const Driver& driver, std::vector<const Family*> own) {
  for (const PortCounter& row : port_counters()) {
    if (!driver.counters_for(row.short_name()).empty()) own.push_back(&row.family);
  }
  return own;
}

}  // namespace hca
