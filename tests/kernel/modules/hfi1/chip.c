/* The driver's chip.c, over registers that are RAM. Each register holds its own offset. */
#include "drivers/infiniband/hw/hfi1/chip.c" /* Its init_cntrs() is static. */

#include <linux/vmalloc.h>

#include "standin.h"

enum { REGISTER_BYTES = 32 << 20, LINK_CONTROLLER_ANSWER = 8051 };

static void remove_chip(void* adapter) {
  struct hfi1_devdata* dd = adapter;

  free_cntrs(dd);
  vfree((void __force*)dd->kregbase1);
}

int add_chip(struct device* bus, struct hfi1_devdata* dd) {
  u64* registers = vmalloc(REGISTER_BYTES);
  int error;

  if (!registers) return -ENOMEM;
  for (int i = 0; i < REGISTER_BYTES / 8; i++) registers[i] = i * 8;
  registers[SEND_DMA_ENGINES / 8] = dd->num_sdma;
  /* The link controller has always just answered. */
  registers[DC_DC8051_CFG_HOST_CMD_1 / 8] =
      DC_DC8051_CFG_HOST_CMD_1_COMPLETED_SMASK |
      (u64)HCMD_SUCCESS << DC_DC8051_CFG_HOST_CMD_1_RETURN_CODE_SHIFT |
      (u64)LINK_CONTROLLER_ANSWER << DC_DC8051_CFG_HOST_CMD_1_RSP_DATA_SHIFT;
  registers[DC_DC8051_CFG_EXT_DEV_1 / 8] = 0;
  dd->kregbase1 = (void __iomem*)registers;
  dd->base2_start = RCV_ARRAY;
  dd->kregbase2 = dd->kregbase1 + RCV_ARRAY;
  dd->flags = HFI1_PRESENT;
  mutex_init(&dd->dc8051_lock);
  error = init_cntrs(dd);
  /* Left running, the driver's timer would sweep the counters too. */
  del_timer_sync(&dd->synth_stats_timer);
  return error ?: devm_add_action_or_reset(bus, remove_chip, dd);
}
