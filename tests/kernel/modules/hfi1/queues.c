/* Queue pairs and send DMA engines, with just the fields that the debug files print. */
#include "qp.h"
#include "sdma.h"

#include "memory.h"
#include "standin.h"

enum { BUCKETS = 256, SEND_RING = 17, ENGINES = 16, DESCRIPTOR_RING = 2048 };

/* They take turns at RC, UC and UD. Every tenth is in error. Odd ones hold three sends. */
void add_qps(struct device* bus, struct hfi1_devdata* dd, uint count) {
  static const enum ib_qp_type transports[] = {IB_QPT_RC, IB_QPT_UC, IB_QPT_UD};
  struct rvt_dev_info* verbs = &dd->verbs_dev.rdi;
  struct hfi1_qp_priv* private;
  struct rvt_swqe* sends;
  struct rvt_qp* qp;
  struct rvt_cq* cq;

  verbs->ibdev.phys_port_cnt = 1;
  NEW(bus, verbs->ports, 1)[0] = &dd->pport->ibport_data.rvp;
  NEW(bus, verbs->qp_dev, 1)->qp_table_size = BUCKETS;
  NEW(bus, verbs->qp_dev->qp_table, BUCKETS);
  NEW(bus, cq, 1);
  NEW(bus, cq->kqueue, 1);
  NEW(bus, sends, SEND_RING);
  INIT_LIST_HEAD(&NEW(bus, private, 1)->s_iowait.list);
  for (int i = 0; i < count; i++) {
    NEW(bus, qp, 1);
    qp->ibqp.device = &verbs->ibdev;
    qp->ibqp.send_cq = &cq->ibcq;
    qp->ibqp.qp_num = i + 2;
    qp->ibqp.qp_type = transports[i % 3];
    qp->priv = private;
    qp->state = i % 10 ? IB_QPS_RTS : IB_QPS_ERR;
    qp->s_wq = sends;
    qp->s_size = SEND_RING;
    /* The sends lie across the end of the ring. */
    qp->s_last = qp->s_acked = qp->s_cur = qp->s_tail = SEND_RING - 2;
    qp->s_head = (qp->s_tail + i % 2 * 3) % SEND_RING;
    qp->next = verbs->qp_dev->qp_table[i % BUCKETS];
    verbs->qp_dev->qp_table[i % BUCKETS] = qp;
  }
}

/* Engine i is in state i, if there is one, holds 10 i descriptors, and was full 2^28 i times. */
void add_sdma_engines(struct device* bus, struct hfi1_devdata* dd) {
  dd->num_sdma = ENGINES;
  NEW(bus, dd->per_sdma, ENGINES);
  for (uint i = 0; i < ENGINES; i++) {
    struct sdma_engine* engine = &dd->per_sdma[i];

    engine->dd = dd;
    engine->this_idx = i;
    engine->state.current_state = min_t(uint, i, sdma_state_s99_running);
    engine->sdma_mask = DESCRIPTOR_RING - 1;
    /* The descriptors lie across the point where the 32-bit indexes wrap. */
    engine->descq_head = -50;
    engine->descq_tail = engine->descq_head + 10 * i;
    engine->descq_full_count = i << 28;
    NEW(bus, engine->descq, DESCRIPTOR_RING)[0].qw[0] = SDMA_DESC0_FIRST_DESC_FLAG;
    engine->head_dma = devm_kzalloc(bus, sizeof(*engine->head_dma), GFP_KERNEL);
    INIT_LIST_HEAD(&engine->flushlist);
  }
}
