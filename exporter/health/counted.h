#pragma once

#include <functional>

#include "exporter/health/evidence.h"

// How much of an error a port or an adapter has had, as the findings count it.
namespace hca {

struct Counted {
  double total = 0;    // of unknown age: since the boot, or what the history inherited
  double recent = 0;   // in the window, or perhaps in it
  double certain = 0;  // of those, what is surely in it
  double span = 0;     // for how many seconds the recent ones may reach back
};

using CounterTest = std::function<bool(const Counter&)>;

// Of the counters that pass `wanted`, the sum for the port itself or for its worst wire. Nothing
// before a repair counts, nor a link loss just after a boot or a driver reload. Without history
// there is only a total.
Counted counted_on(const Evidence& evidence, const JudgedPort& port, const CounterTest& wanted,
                   double window);
Counted counted_on(const Evidence& evidence, const JudgedAdapter& adapter,
                   const CounterTest& wanted, double window);

// By its counter. Where it has none that works, by the times that it was seen to go down.
Counted losses_of(const Evidence& evidence, const JudgedPort& port, double window);

}  // namespace hca
