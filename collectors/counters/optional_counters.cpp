#include "collectors/counters/optional_counters.h"

#include <cerrno>
#include <optional>

#include "model/families/port_counters.h"

namespace hca {

OptionalCounters::OptionalCounters(const Device& device, const ReaderContext& context)
    : device_(device), catalog_(context.catalog), netlink_(context.kernel, device.name) {
  for (const uint32_t port : device.ports) ports_.push_back({port});
}

bool OptionalCounters::read(const Reading& reading, Batch& batch) {
  if (reading.due(search_)) {
    for (Port& port : ports_) find_those_on(port);
    std::erase_if(ports_, [](const Port& port) { return port.has_none; });
  }
  for (Port& port : ports_) {
    if (!port.mapper || port.backoff.skip(batch)) continue;
    if (!batch.wants(family::kPortHwCounters)) {
      port.backoff.restate(batch);
      continue;
    }
    const auto counts = netlink_.port_counters(port.number);
    if (!counts) {
      port.backoff.failed(batch, netlink_.explain("optional counters", counts.error()));
      continue;
    }
    port.backoff.succeeded();
    port.mapper->add(batch, [&](size_t i) -> std::optional<uint64_t> {
      const auto found = counts->find(port.names[i]);
      return found == counts->end() ? std::nullopt : std::optional(found->second);
    });
  }
  return !ports_.empty();
}

// Where netlink is out of reach as a whole, the `resources` collector says why.
void OptionalCounters::find_those_on(Port& port) {
  const auto counters = netlink_.optional_counters(port.number);
  if (!counters) {
    // Before Linux 5.16 there is no such request.
    port.has_none = counters.error().code == EINVAL || counters.error().code == kNotThisKernel;
    return;
  }
  port.has_none = counters->empty();
  std::vector<std::string> names;
  for (const auto& [name, is_on] : *counters) {
    if (is_on) names.push_back(name);
  }
  if (names == port.names) return;
  port.names = std::move(names);
  const CounterOrigin origin{device_.traits(), device_.port_path(port.number), device_.name,
                             port.number};
  port.mapper =
      port.names.empty() ? nullptr : std::make_unique<CounterMapper>(origin, port.names, catalog_);
}

}  // namespace hca
