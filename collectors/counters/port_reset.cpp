#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "collectors/control/write.h"
#include "collectors/counters/collectors.h"
#include "collectors/counters/port_agent.h"
#include "collectors/counters/port_counter_table.h"
#include "collectors/discovery/netdev.h"
#include "collectors/kernel/kernel.h"
#include "collectors/kernel/port_text.h"

namespace hca {
namespace {

constexpr uint64_t kLastUnicastLid = 0xbfff;
constexpr uint32_t kEverything = PortAgent::kErrors | PortAgent::kTraffic | PortAgent::kWait;

// Omni-Path calls its link layer InfiniBand too, but rejects this kind of reset.
bool has_agent(Kernel& kernel, const Device& device, uint32_t port) {
  return device.traits().protocol.empty() && kernel.exists(device.port_path(port) + "/counters") &&
         link_layer_of(kernel, device, port) == "InfiniBand";
}

std::vector<Target> targets(const Survey& survey) {
  return adapters_where(survey.host, [&](const Device& device) {
    return std::ranges::any_of(
        device.ports, [&](uint32_t port) { return has_agent(survey.kernel, device, port); });
  });
}

Result<PortAgent> agent_of(Kernel& kernel, const Device& device, uint32_t port) {
  const std::string name = "port " + std::to_string(port);
  if (!has_agent(kernel, device, port))
    return refuse(Refusal::kUnable, name + " is not InfiniBand");
  const auto state = read_value(kernel, device.port_path(port) + "/state").and_then(parse_state);
  const auto lid = read_value(kernel, device.port_path(port) + "/lid").and_then(parse_hex);
  if (!state || !lid) return refuse(Refusal::kKernel, (state ? lid : state).error().message);
  if (*state != kPortActive || *lid == 0 || *lid > kLastUnicastLid) {
    return refuse(Refusal::kUnable, name + " must be active and have a LID from a subnet manager");
  }
  return PortAgent{kernel, device.name, port, static_cast<uint32_t>(*lid)};
}

// Which selection clears a file of counters/. The standard's error counters are the narrow ones.
uint32_t selected_by(const PortCounter& counter) {
  if (counter.file == "port_xmit_wait") return PortAgent::kWait;
  if (counter.bits <= 16) return PortAgent::kErrors;
  return counter.is_traffic() || !counter.wide_file.empty() ? PortAgent::kTraffic : 0;
}

PlannedWrite clear_step(const PortAgent& agent, uint32_t counters) {
  return {.destination = fmt::format("performance agent of {} port {}, LID {}", agent.device,
                                     agent.port, agent.lid),
          .value = fmt::format("clear counters {:#06x}", counters),
          .check = [agent, counters] { return agent.check(counters); },
          .run = [agent, counters] { return agent.clear(counters); }};
}

std::vector<std::string> files_cleared(const std::vector<uint32_t>& ports, uint32_t counters) {
  std::vector<std::string> files;
  for (const uint32_t port : ports) {
    for (const PortCounter& counter : port_counters()) {
      if ((selected_by(counter) & counters) == 0) continue;
      files.push_back(fmt::format("ports/{}/counters/{}", port, counter.file));
    }
  }
  return files;
}

// Without `port`: every port that can be reset, as long as there is one.
template <uint32_t kCounters>
Result<ResetPlan> plan(Kernel& kernel, const Target& target, Fields& fields) {
  const Device& device = *target.adapter;
  const auto wanted = fields.integer("port", 1, UINT32_MAX);
  if (auto checked = fields.finish(); !checked) return failure(checked.error());

  ResetPlan reset;
  Error obstacle = refuse(Refusal::kUnknown, fmt::format("no port {}", wanted.value_or(1))).value();
  for (const uint32_t port : device.ports) {
    if (port != wanted.value_or(port)) continue;
    if (const auto agent = agent_of(kernel, device, port)) {
      reset.steps.push_back(clear_step(*agent, kCounters));
      reset.ports.push_back(port);
    } else {
      obstacle = agent.error();
      reset.note += (reset.note.empty() ? "Left out: " : "; ") + obstacle.message;
    }
  }
  if (reset.steps.empty()) return failure(obstacle);
  reset.read = counter_reader(kernel, device.path + "/", files_cleared(reset.ports, kCounters),
                              parse_decimal);
  return reset;
}

template <uint32_t kCounters>
ResetControl port_reset(std::string_view name) {
  return {.name = name,
          .needs = "an InfiniBand port with counters/; Omni-Path and Ethernet ports refuse it",
          .targets = targets,
          .plan = plan<kCounters>};
}

}  // namespace

ResetControl port_errors_reset() { return port_reset<PortAgent::kErrors>("port_errors"); }
ResetControl port_wait_reset() { return port_reset<PortAgent::kWait>("port_wait"); }
ResetControl port_all_reset() { return port_reset<kEverything>("port_all"); }

}  // namespace hca
