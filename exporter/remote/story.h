#pragma once

#include <span>
#include <vector>

#include "exporter/remote/host_events.h"

namespace hca::remote {

// A port, an adapter or a host, and what happened there that can break a job.
struct Suspect {
  std::vector<const HostEvent*> causes;  // the likeliest first
};

// The events of many hosts, sorted into causes and effects. It points into `hosts`.
struct Story {
  Period period{};
  std::span<const HostEvents> hosts{};
  std::vector<const HostEvent*> events{};       // all, oldest first
  std::vector<Suspect> suspects{};              // the likeliest first
  std::vector<const HostEvent*> victims{};      // symptoms on other hosts that came with a cause
  std::vector<const HostEvent*> unexplained{};  // symptoms that came with none
};

Story story_of(std::span<const HostEvents> hosts, Period period);

}  // namespace hca::remote
