/*
 * mlx5's debug files, over one function whose firmware describes 16 QPs, 2 CQs and 2 EQs.
 *
 * Writing "OPCODE COUNT NANOSECONDS FAILURES" to the bus device's `run` adds to the statistics of
 * a command, or with opcode -1 of every command.
 */
#include <linux/debugfs.h>
#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>
#include <linux/version.h>

#include "adapter.h"
#include "mlx5_core.h"
#include "lib/eq.h"
#include "command_names.h"

enum { QPS = 16, CQS = 2, EQS = 2, FIRST_QP = 0x100, FIRST_CQ = 0x400, FIRST_EQ = 4, PID = 4711 };

static ulong queries;
module_param(queries, ulong, 0644);
MODULE_PARM_DESC(queries, "How many commands the firmware has been sent");

static uint listed_qps = QPS;
module_param_named(qps, listed_qps, uint, 0);
MODULE_PARM_DESC(qps, "How many of the QPs exist");

static bool broken;
module_param(broken, bool, 0644);
MODULE_PARM_DESC(broken, "Y makes every command fail");

static struct mlx5_core_dev function;
static struct mlx5_core_qp qps[QPS];
static struct mlx5_core_cq cqs[CQS];
static struct mlx5_eq eqs[EQS];

/* QP number i has state i and transport i, so that every value appears, named or not. */
static void describe_qp(int i, void* context) {
  MLX5_SET(qpc, context, state, i);
  MLX5_SET(qpc, context, st, i);
  MLX5_SET(qpc, context, mtu, i % 7);
  MLX5_SET(qpc, context, log_rq_size, 9);
  MLX5_SET(qpc, context, log_sq_size, 8);
  MLX5_SET(qpc, context, no_sq, i == 3);
  MLX5_SET(qpc, context, remote_qpn, i * 0x11);
}

static void describe_eq(int i, void* context) {
  MLX5_SET(eqc, context, log_eq_size, 12);
  MLX5_SET(eqc, context, intr, i);
}

int mlx5_cmd_exec(struct mlx5_core_dev* dev, void* in, int in_size, void* out, int out_size) {
  queries++;
  if (broken) return -EIO;
  if (MLX5_GET(query_qp_in, in, opcode) == MLX5_CMD_OP_QUERY_QP)
    describe_qp(MLX5_GET(query_qp_in, in, qpn) - FIRST_QP, MLX5_ADDR_OF(query_qp_out, out, qpc));
  else
    describe_eq(MLX5_GET(query_eq_in, in, eq_number) - FIRST_EQ,
                MLX5_ADDR_OF(query_eq_out, out, eq_context_entry));
  return 0;
}

int mlx5_core_query_cq(struct mlx5_core_dev* dev, struct mlx5_core_cq* cq, u32* out) {
  void* context = MLX5_ADDR_OF(query_cq_out, out, cq_context);

  queries++;
  MLX5_SET(cqc, context, log_cq_size, 10);
  MLX5_SET(cqc, context, log_page_size, cq->cqn - FIRST_CQ);
  return broken ? -EIO : 0;
}

static struct mlx5_cmd_stats* statistics_of(int opcode) {
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
  return &function.cmd.stats[opcode];
#else
  return xa_load(&function.cmd.stats, opcode);
#endif
}

static ssize_t run_store(struct device* bus, struct device_attribute* attribute, const char* text,
                         size_t size) {
  u64 count, nanoseconds, failures;
  int wanted;

  if (sscanf(text, "%i %llu %llu %llu", &wanted, &count, &nanoseconds, &failures) != 4)
    return -EINVAL;
  for (int opcode = 0; opcode < MLX5_CMD_OP_MAX; opcode++) {
    struct mlx5_cmd_stats* statistics = statistics_of(opcode);

    if (!statistics || (wanted >= 0 && wanted != opcode)) continue;
    statistics->n += count;
    statistics->sum += count * nanoseconds;
    statistics->failed += failures;
  }
  return size;
}
static DEVICE_ATTR_WO(run);

static void add_objects(void) {
  mlx5_qp_debugfs_init(&function);
  for (int i = 0; i < QPS && i < listed_qps; i++) {
    qps[i].qpn = FIRST_QP + i;
    qps[i].pid = i ? PID : 0;
    mlx5_debug_qp_add(&function, &qps[i]);
  }
  mlx5_cq_debugfs_init(&function);
  for (int i = 0; i < CQS; i++) {
    cqs[i].cqn = FIRST_CQ + i;
    cqs[i].pid = PID;
    mlx5_debug_cq_add(&function, &cqs[i]);
  }
  mlx5_eq_debugfs_init(&function);
  for (int i = 0; i < EQS; i++) {
    eqs[i].eqn = FIRST_EQ + i;
    mlx5_debug_eq_add(&function, &eqs[i]);
  }
}

static int probe(struct platform_device* slot) {
  if (!adapter_add(&slot->dev, "mlx5_%d")) return -ENODEV;
  function.device = &slot->dev;
  function.cmd.vars.max_reg_cmds = 31;
  function.cmd.vars.bitmask = GENMASK(30, 3); /* Three slots are in use. */
  function.priv.fw_pages = 5000;
  function.priv.page_counters[MLX5_VF] = 11;
  function.priv.page_counters[MLX5_SF] = 12;
  function.priv.page_counters[MLX5_HOST_PF] = 13;
  function.priv.fw_pages_alloc_failed = 1;
  function.priv.give_pages_dropped = 2;
  function.priv.reclaim_pages_discard = 3;
  function.priv.dbg.dbg_root = debugfs_create_dir(dev_name(&slot->dev), mlx5_debugfs_root);
  mlx5_cmdif_debugfs_init(&function);
  mlx5_pages_debugfs_init(&function);
  add_objects();
  return 0;
}

static struct attribute* controls_attrs[] = {&dev_attr_run.attr, NULL};
ATTRIBUTE_GROUPS(controls);

static const struct platform_device_id addresses[] = {{"0000:5e:00.0"}, {}};
static struct platform_driver driver = {
    .driver = {.name = "mlx5_core", .dev_groups = controls_groups, .suppress_bind_attrs = true},
    .id_table = addresses,
    .probe = probe,
};

static int __init load(void) {
  mlx5_register_debugfs();
  return adapters_plug(&driver);
}

static void __exit unload(void) {
  mlx5_unregister_debugfs();
  adapters_unplug(&driver);
}

module_init(load);
module_exit(unload);
MODULE_LICENSE("GPL");
