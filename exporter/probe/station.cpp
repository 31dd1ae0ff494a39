#include "exporter/probe/station.h"

#include <algorithm>
#include <array>

namespace hca::probe {
namespace {

constexpr uint32_t kSendSlots = 128, kReceiveSlots = 384;
// The buffer has what is sent, and then room for a datagram behind its routing header.
constexpr uint32_t kLargestDatagram = 4096, kRoutingHeader = sizeof(ibv_grh);
constexpr uint64_t kSendId = 0, kReceiveId = 1;

}  // namespace

Result<std::shared_ptr<Station>> Station::open(std::shared_ptr<const Endpoint> port, uint32_t key) {
  auto queues = port->queues({.type = IBV_QPT_UD,
                              .bytes = 2 * kLargestDatagram + kRoutingHeader,
                              .access = IBV_ACCESS_LOCAL_WRITE,
                              .pairs = 1,
                              .sends = kSendSlots,
                              .receives = kReceiveSlots,
                              .completions = kSendSlots + kReceiveSlots});
  if (!queues) return failure(queues.error());
  const auto station = std::make_shared<Station>();
  station->port_ = std::move(port);
  station->key_ = key;
  station->queues_ = std::move(*queues);
  constexpr auto kSteps = std::to_array<std::pair<ibv_qp_state, int>>(
      {{IBV_QPS_INIT, IBV_QP_QKEY}, {IBV_QPS_RTR, 0}, {IBV_QPS_RTS, IBV_QP_SQ_PSN}});
  for (const auto& [state, mask] : kSteps) {
    ibv_qp_attr attributes{};
    attributes.qp_state = state;
    attributes.qkey = key;
    if (auto moved = station->port_->move(station->pair(), attributes, mask); !moved)
      return failure(moved.error());
  }
  for (uint32_t slot = 0; slot < kReceiveSlots; ++slot) {
    if (auto posted = station->post_receive(); !posted) return failure(posted.error());
  }
  return station;
}

Result<void> Station::post_receive() {
  ibv_sge room = queues_.piece(kLargestDatagram, kRoutingHeader + kLargestDatagram);
  ibv_recv_wr receive{.wr_id = kReceiveId, .next = nullptr, .sg_list = &room, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  const int code = ibv_post_recv(pair(), &receive, &refused);
  if (code != 0) return verbs_failure("posting a receive", code);
  return {};
}

bool Station::send(ibv_ah* way, const Station& to, uint32_t bytes, uint32_t tag) {
  if (sending_ == kSendSlots) return false;
  ibv_sge piece = queues_.piece(0, bytes);
  ibv_send_wr datagram{};
  datagram.wr_id = kSendId;
  datagram.sg_list = &piece;
  datagram.num_sge = 1;
  datagram.opcode = IBV_WR_SEND_WITH_IMM;
  datagram.send_flags = IBV_SEND_SIGNALED;
  datagram.imm_data = htonl(tag);
  datagram.wr.ud = {way, to.pair()->qp_num, to.key_};
  ibv_send_wr* refused = nullptr;
  if (ibv_post_send(pair(), &datagram, &refused) != 0) return false;
  ++sending_;
  return true;
}

bool Station::poll(const std::function<void(uint32_t tag, uint32_t bytes)>& take) {
  std::array<ibv_wc, 64> done;
  const int count = std::max(ibv_poll_cq(queues_.completions.get(), done.size(), done.data()), 0);
  for (const ibv_wc& one : std::span(done).first(count)) {
    if (one.wr_id == kSendId) {
      --sending_;
    } else if (one.status == IBV_WC_SUCCESS) {
      if ((one.wc_flags & IBV_WC_WITH_IMM) != 0)
        take(ntohl(one.imm_data), one.byte_len - kRoutingHeader);
      // If this fails the port is broken, which shows as loss.
      std::ignore = post_receive();
    }
  }
  return count > 0;
}

}  // namespace hca::probe
