#pragma once

#include "hfi.h"

/* Gives the adapter its registers and counters, until the driver is unbound from `bus`. */
int add_chip(struct device* bus, struct hfi1_devdata* dd);

void add_qps(struct device* bus, struct hfi1_devdata* dd, uint count);
void add_sdma_engines(struct device* bus, struct hfi1_devdata* dd);
