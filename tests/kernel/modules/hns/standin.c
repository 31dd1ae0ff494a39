/* hns's debug files, over one adapter whose counter number i is 1000 + i. */
#include <linux/pci.h>

#include "adapter.h"
#include "hns/hns_roce_device.h"

static void remove_debug_files(void* hns) { hns_roce_unregister_debugfs(hns); }

static int probe(struct platform_device* slot) {
  struct device* bus = &slot->dev;
  struct hns_roce_dev* hns;

  if (!adapter_add(bus, "hns_%d")) return -ENODEV;
  NEW(bus, hns, 1);
  NEW(bus, hns->pci_dev, 1)->dev.init_name = dev_name(bus);
  NEW(bus, hns->dfx_cnt, HNS_ROCE_DFX_CNT_TOTAL);
  for (int i = 0; i < HNS_ROCE_DFX_CNT_TOTAL; i++) atomic64_set(&hns->dfx_cnt[i], 1000 + i);
  hns_roce_register_debugfs(hns);
  return devm_add_action_or_reset(bus, remove_debug_files, hns);
}

static const struct platform_device_id addresses[] = {{"0000:7d:00.0"}, {}};
static struct platform_driver driver = {
    .driver.name = "hns3",
    .id_table = addresses,
    .probe = probe,
};

static int __init load(void) {
  hns_roce_init_debugfs();
  return adapters_plug(&driver);
}

static void __exit unload(void) {
  adapters_unplug(&driver);
  hns_roce_cleanup_debugfs();
}

module_init(load);
module_exit(unload);
MODULE_LICENSE("GPL");
