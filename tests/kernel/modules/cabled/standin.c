/* An adapter with a cable: the interface cable0, and with infiniband=Y an RDMA device that has an
 * optional counter. Writing to the bus device's `say` logs that line as its driver would. */
#include "standin.h"

#include <linux/pci.h>

#include "adapter.h"

static char* driver_name = "cabled";
module_param(driver_name, charp, 0);
static bool infiniband;
module_param(infiniband, bool, 0);
static bool on_pci;
module_param(on_pci, bool, 0);
MODULE_PARM_DESC(on_pci, "Y puts the RDMA device under the PCI host bridge");

static const struct rdma_stat_desc counters[] = {
    {.name = "rx_write_requests"},
    {.name = "cc_rx_ce_pkts", .flags = IB_STAT_FLAG_OPTIONAL},
    {.name = "cc_tx_cnp_pkts", .flags = IB_STAT_FLAG_OPTIONAL},
};

static struct rdma_hw_stats* make_counters(struct ib_device* ib, u32 port) {
  struct rdma_hw_stats* stats = rdma_alloc_hw_stats_struct(counters, ARRAY_SIZE(counters), 0);

  if (stats) bitmap_set(stats->is_disabled, 1, ARRAY_SIZE(counters) - 1);
  return stats;
}

static int read_counters(struct ib_device* ib, struct rdma_hw_stats* stats, u32 port, int index) {
  for (int i = 0; i < ARRAY_SIZE(counters); i++) stats->value[i] = (1ull << 40) + i;
  return ARRAY_SIZE(counters);
}

static int switch_counter(struct ib_device* ib, u32 port, unsigned int index, bool on) {
  dev_info(ib->dev.parent, "switched %s\n", counters[index].name);
  return 0;
}

/* Only a device that has this may move to another network namespace. */
static void let_go(struct ib_ucontext* context) {}

static const struct ib_device_ops counter_ops = {
    .disassociate_ucontext = let_go,
    .alloc_hw_port_stats = make_counters,
    .get_hw_stats = read_counters,
    .modify_hw_stat = switch_counter,
};

static ssize_t say_store(struct device* bus, struct device_attribute* attribute, const char* text,
                         size_t size) {
  dev_warn(bus, "%s\n", text);
  return size;
}
static DEVICE_ATTR_WO(say);

static struct device* pci_function;

static int claim(struct pci_dev* function, const struct pci_device_id* id) {
  pci_function = &function->dev;
  return 0;
}

static const struct pci_device_id bridges[] = {{PCI_DEVICE_CLASS(PCI_CLASS_BRIDGE_HOST << 8, ~0)}, {}};
static struct pci_driver claimer = {.name = "cabled", .id_table = bridges, .probe = claim};

static int probe(struct platform_device* slot) {
  struct adapter* adapter;

  if (infiniband) {
    adapter = adapter_add(&slot->dev, NULL);
    if (!adapter) return -ENOMEM;
    if (pci_function) adapter->ib.dev.parent = pci_function;
    ib_set_device_ops(&adapter->ib, &counter_ops);
    if (ib_register_device(&adapter->ib, "cabled%d", NULL)) return -ENODEV;
  }
  return cage_add(&slot->dev);
}

static struct attribute* controls_attrs[] = {&dev_attr_say.attr, &dev_attr_module.attr,
                                             &dev_attr_touched.attr, NULL};
ATTRIBUTE_GROUPS(controls);

static const struct platform_device_id addresses[] = {{"0000:5e:00.0"}, {}};
static struct platform_driver driver = {
    .driver.dev_groups = controls_groups,
    .id_table = addresses,
    .probe = probe,
};

static int __init load(void) {
  rdma_device = false; /* probe registers it, once it has its counters */
  driver.driver.name = driver_name;
  if (on_pci && pci_register_driver(&claimer)) return -ENODEV;
  return adapters_plug(&driver);
}

static void __exit unload(void) {
  adapters_unplug(&driver);
  if (on_pci) pci_unregister_driver(&claimer);
}

module_init(load);
module_exit(unload);
MODULE_LICENSE("GPL");
