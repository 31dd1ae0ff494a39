/* What a stand-in needs to look like an adapter: a bus device, and an RDMA device with one port. */
#pragma once

#include <linux/module.h>
#include <linux/platform_device.h>
#include <rdma/ib_verbs.h>

#include "memory.h"

static bool rdma_device = true;
module_param(rdma_device, bool, 0);
MODULE_PARM_DESC(rdma_device, "N leaves only the debug files, as seen from another namespace");

struct adapter {
  struct ib_device ib;
  u8 physical_state;
};

static int adapter_query_device(struct ib_device* ib, struct ib_device_attr* attr,
                                struct ib_udata* udata) {
  return 0;
}

static int adapter_query_port(struct ib_device* ib, u32 port, struct ib_port_attr* attr) {
  attr->phys_state = container_of(ib, struct adapter, ib)->physical_state;
  attr->state = attr->phys_state == IB_PORT_PHYS_STATE_LINK_UP ? IB_PORT_ACTIVE : IB_PORT_DOWN;
  attr->active_width = IB_WIDTH_4X;
  attr->active_speed = IB_SPEED_EDR;
  attr->max_mtu = attr->active_mtu = IB_MTU_4096;
  attr->gid_tbl_len = 1;
  return 0;
}

static int adapter_query_gid(struct ib_device* ib, u32 port, int index, union ib_gid* gid) {
  gid->global.subnet_prefix = cpu_to_be64(0xfe80ull << 48);
  gid->global.interface_id = ib->node_guid;
  return 0;
}

static int adapter_describe_port(struct ib_device* ib, u32 port, struct ib_port_immutable* fixed) {
  fixed->core_cap_flags = RDMA_CORE_CAP_PROT_IB;
  fixed->gid_tbl_len = 1;
  return 0;
}

static const struct ib_device_ops adapter_ops = {
    .owner = THIS_MODULE,
    .query_device = adapter_query_device,
    .query_port = adapter_query_port,
    .query_gid = adapter_query_gid,
    .get_port_immutable = adapter_describe_port,
};

static void adapter_remove(void* ib) {
  if (refcount_read(&((struct ib_device*)ib)->refcount)) ib_unregister_device(ib);
  ib_dealloc_device(ib);
}

/* Call it from a driver's probe. The adapter goes when the driver is unbound. NULL if it fails. */
static struct adapter* adapter_add(struct device* bus, const char* name) {
  struct adapter* adapter = ib_alloc_device(adapter, ib);

  if (!adapter || devm_add_action_or_reset(bus, adapter_remove, &adapter->ib)) return NULL;
  adapter->physical_state = IB_PORT_PHYS_STATE_LINK_UP;
  adapter->ib.node_type = RDMA_NODE_IB_CA;
  adapter->ib.node_guid = cpu_to_be64(full_name_hash(NULL, dev_name(bus), strlen(dev_name(bus))));
  adapter->ib.phys_port_cnt = 1;
  adapter->ib.dev.parent = bus;
  ib_set_device_ops(&adapter->ib, &adapter_ops);
  return rdma_device && ib_register_device(&adapter->ib, name, NULL) ? NULL : adapter;
}

static struct platform_device* slots[4];

/* Registers the driver, and plugs in a bus device for each name in its id_table. */
static int adapters_plug(struct platform_driver* driver) {
  for (int i = 0; driver->id_table[i].name[0]; i++)
    slots[i] =
        platform_device_register_simple(driver->id_table[i].name, PLATFORM_DEVID_NONE, NULL, 0);
  return platform_driver_register(driver);
}

static void adapters_unplug(struct platform_driver* driver) {
  platform_driver_unregister(driver);
  for (int i = 0; i < ARRAY_SIZE(slots); i++) platform_device_unregister(slots[i]);
}
