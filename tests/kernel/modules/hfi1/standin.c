/*
 * hfi1's debug files and fault injection, over two adapters. Each bus device has these controls:
 *
 *   receive    "OPCODE COUNT CONTEXT" offers packets of 100 bytes to the fault hook
 *   transmit   "OPCODE COUNT" does the same with packets of 108 bytes
 *   dropped    how many packets the hooks have asked to drop
 *   link       "up", "training", "going_offline" or "offline"
 */
#include "standin.h"

#include "adapter.h"
#include "debugfs.h"
#include "fault.h"

enum { KERNEL_CONTEXTS = 9, CONTEXTS = 160 };

static uint qps = 30;
module_param(qps, uint, 0);
MODULE_PARM_DESC(qps, "How many queue pairs each adapter has");

struct unit {
  struct adapter* adapter;
  ulong dropped;
  struct rvt_qp sender;
  struct hfi1_devdata dd;
  struct hfi1_pportdata port; /* The driver expects it right after dd. */
};

/* What the compiled files use from the rest of the driver. */
DEFINE_XARRAY_FLAGS(hfi1_dev_table, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_IRQ);
struct hfi1_ib_stats hfi1_stats = {0, 101, 102, 103, 104, 105, 106, 107, 108, 109};
unsigned long hfi1_cap_mask;
int num_driver_cntrs = 10;
const char* class_name(void) { return "hfi1"; }
void __hfi1_trace_CNTR(const char* function, char* format, ...) {}
void __hfi1_trace_DC8051(const char* function, char* format, ...) {}
void __hfi1_trace_DEBUG(const char* function, char* format, ...) {}
int hfi1_rcd_put(struct hfi1_ctxtdata* context) { return 0; }

struct hfi1_ctxtdata* hfi1_rcd_get_by_index(struct hfi1_devdata* dd, u16 index) {
  return dd->rcd[index];
}

struct hfi1_ctxtdata* hfi1_rcd_get_by_index_safe(struct hfi1_devdata* dd, u16 index) {
  return index < CONTEXTS ? dd->rcd[index] : NULL;
}

u64 hfi1_access_sw_tid_wait(const struct cntr_entry* entry, void* dd, int vl, int mode, u64 data) {
  return 0;
}

struct send_context* pio_select_send_context_sc(struct hfi1_devdata* dd, u32 selector, u8 sc) {
  return NULL;
}

/* As in the driver, a packet that is dropped on receipt is not counted. */
static ssize_t receive_store(struct device* bus, struct device_attribute* attribute,
                             const char* text, size_t size) {
  struct unit* unit = dev_get_drvdata(bus);
  struct hfi1_packet packet = {};
  uint count, context;

  if (sscanf(text, "%hhu %u %u", &packet.opcode, &count, &context) != 3 ||
      context >= KERNEL_CONTEXTS)
    return -EINVAL;
  packet.rcd = unit->dd.rcd[context];
  while (count--) {
    if (hfi1_dbg_should_fault_rx(&packet))
      unit->dropped++;
    else
      inc_opstats(100, &packet.rcd->opstats->stats[packet.opcode]);
  }
  return size;
}
static DEVICE_ATTR_WO(receive);

/* As in the driver, a faulted packet is still sent and counted. It is the peer that drops it. */
static ssize_t transmit_store(struct device* bus, struct device_attribute* attribute,
                              const char* text, size_t size) {
  struct unit* unit = dev_get_drvdata(bus);
  uint count;
  u8 opcode;

  if (sscanf(text, "%hhu %u", &opcode, &count) != 2) return -EINVAL;
  while (count--) {
    unit->dropped += hfi1_dbg_should_fault_tx(&unit->sender, opcode);
    inc_opstats(108, &raw_cpu_ptr(unit->dd.tx_opstats)->stats[opcode]);
  }
  return size;
}
static DEVICE_ATTR_WO(transmit);

static ssize_t dropped_show(struct device* bus, struct device_attribute* attribute, char* text) {
  return sysfs_emit(text, "%lu\n", ((struct unit*)dev_get_drvdata(bus))->dropped);
}
static DEVICE_ATTR_RO(dropped);

static ssize_t link_store(struct device* bus, struct device_attribute* attribute, const char* text,
                          size_t size) {
  static const char* const names[] = {"up", "training", "going_offline", "offline"};
  static const u32 states[] = {HLS_UP_ACTIVE, HLS_GOING_UP, HLS_GOING_OFFLINE, HLS_DN_OFFLINE};
  struct unit* unit = dev_get_drvdata(bus);
  int index = sysfs_match_string(names, text);

  if (index < 0) return index;
  unit->port.host_link_state = states[index];
  unit->adapter->physical_state = driver_pstate(&unit->port);
  return size;
}
static DEVICE_ATTR_WO(link);

static void add_contexts(struct device* bus, struct hfi1_devdata* dd) {
  dd->n_krcv_queues = dd->first_dyn_alloc_ctxt = KERNEL_CONTEXTS;
  dd->num_rcv_contexts = CONTEXTS;
  NEW(bus, dd->rcd, CONTEXTS);
  for (int i = 0; i < KERNEL_CONTEXTS; i++) {
    NEW(bus, dd->rcd[i], 1)->dd = dd;
    dd->rcd[i]->ppd = dd->pport;
    NEW(bus, dd->rcd[i]->opstats, 1);
  }
}

/* The second adapter's cable has a vendor's name that tries to pass for more. */
static void add_cable(struct hfi1_devdata* dd) {
  struct qsfp_data* cable = &dd->pport->qsfp_info;

  cable->cache_valid = 1;
  cable->cache[QSFP_MOD_TECH_OFFS] = dd->unit ? 0 : 0xa0;
  memcpy(cable->cache + QSFP_VEND_OFFS, dd->unit ? "A\"\\\xff\nSerial:fake" : "Example Cables  ",
         16);
  memcpy(cable->cache + QSFP_PN_OFFS, "EX-QSFP-0001    ", 16);
  memcpy(cable->cache + QSFP_SN_OFFS, "SN00000000000064", 16);
}

static void remove_debug_files(void* adapter) {
  struct hfi1_devdata* dd = adapter;

  hfi1_dbg_ibdev_exit(&dd->verbs_dev);
  xa_erase_irq(&hfi1_dev_table, dd->unit);
}

static int probe(struct platform_device* slot) {
  struct device* bus = &slot->dev;
  struct unit* unit = NEW(bus, unit, 1);
  struct hfi1_devdata* dd = &unit->dd;

  dev_set_drvdata(bus, unit);
  unit->sender.ibqp.device = &dd->verbs_dev.rdi.ibdev;
  unit->port.dd = dd;
  unit->port.port = dd->num_pports = 1;
  unit->port.host_link_state = HLS_UP_ACTIVE;
  dd->pport = &unit->port;
  dd->unit = slot->id_entry->driver_data;
  NEW(bus, dd->pcidev, 1)->dev.init_name = dev_name(bus);
  dd->verbs_dev.rdi.ibdev.dev.init_name = devm_kasprintf(bus, GFP_KERNEL, "hfi1_%d", dd->unit);
  dd->int_counter = devm_alloc_percpu(bus, u64);
  dd->rcv_limit = devm_alloc_percpu(bus, u64);
  dd->send_schedule = devm_alloc_percpu(bus, u64);
  dd->tx_opstats = devm_alloc_percpu(bus, struct hfi1_opcode_stats_perctx);
  this_cpu_write(*dd->int_counter, 1000);
  add_contexts(bus, dd);
  add_cable(dd);
  add_sdma_engines(bus, dd);
  add_qps(bus, dd, qps);
  if (add_chip(bus, dd)) return -ENOMEM;
  unit->adapter = adapter_add(bus, dev_name(&dd->verbs_dev.rdi.ibdev.dev));
  if (!unit->adapter) return -ENODEV;
  xa_store_irq(&hfi1_dev_table, dd->unit, dd, GFP_KERNEL);
  hfi1_dbg_ibdev_init(&dd->verbs_dev);
  return devm_add_action_or_reset(bus, remove_debug_files, dd);
}

static struct attribute* controls_attrs[] = {&dev_attr_receive.attr, &dev_attr_transmit.attr,
                                             &dev_attr_dropped.attr, &dev_attr_link.attr, NULL};
ATTRIBUTE_GROUPS(controls);

static const struct platform_device_id addresses[] = {{"0000:3b:00.0", 0}, {"0000:af:00.0", 1}, {}};
static struct platform_driver driver = {
    .driver = {.name = "hfi1", .dev_groups = controls_groups},
    .id_table = addresses,
    .probe = probe,
};

static int __init load(void) {
  hfi1_dbg_init();
  return adapters_plug(&driver);
}

static void __exit unload(void) {
  adapters_unplug(&driver);
  hfi1_dbg_exit();
}

module_init(load);
module_exit(unload);
MODULE_LICENSE("GPL");
