#pragma once

#include <linux/device.h>
#include <linux/mod_devicetable.h>

/* Adds the interface cable0, which goes when the driver is unbound. */
int cage_add(struct device* bus);

extern struct device_attribute dev_attr_module;
extern struct device_attribute dev_attr_touched;
