#pragma once

#include <linux/device.h>

/* Points `pointer` at zeroed elements, which last until the driver is unbound from `bus`. */
#define NEW(bus, pointer, count) \
  ((pointer) = devm_kcalloc(bus, count, sizeof(*(pointer)), GFP_KERNEL))
