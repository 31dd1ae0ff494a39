#include "exporter/probe/writes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <thread>
#include <vector>

namespace hca::probe {
namespace {

struct Shape {
  uint32_t bytes;
  size_t pairs;
  uint32_t depth;
  uint8_t timeout;  // for an acknowledgement: 4 microseconds times 2 to this power
};

// Two full-size packets at least, and little enough for the smallest limit on locked memory.
constexpr Shape kLoopback{8192, 1, 1, 16};
// 8 MiB under way fill the fastest link, and a slow one still completes many writes a second.
constexpr Shape kTimed{64 * 1024, 2, 64, 18};

// One side of some connections. Only a target's scratch buffer can be written to.
Result<Queues> make_side(const Endpoint& port, const Shape& shape, int access) {
  auto side = port.queues({.type = IBV_QPT_RC,
                           .bytes = shape.bytes,
                           .access = access,
                           .pairs = shape.pairs,
                           .sends = shape.depth,
                           .receives = 1,
                           .completions = static_cast<int>(shape.pairs * shape.depth)});
  if (!side) return side;
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_INIT;
  attributes.qp_access_flags = access & IBV_ACCESS_REMOTE_WRITE;
  for (const Owned<ibv_qp>& pair : side->pairs) {
    if (auto moved = port.move(pair.get(), attributes, IBV_QP_ACCESS_FLAGS); !moved)
      return failure(moved.error());
  }
  return side;
}

Result<void> connect_side(const Writing& end, const Queues& side, const Writing& other_end,
                          const Queues& other, const Shape& shape) {
  for (size_t i = 0; i < side.pairs.size(); ++i) {
    ibv_qp_attr attributes{};
    attributes.qp_state = IBV_QPS_RTR;
    attributes.ah_attr = end.route.flow(i);
    attributes.path_mtu = std::min(end.port.state.active_mtu, other_end.port.state.active_mtu);
    attributes.dest_qp_num = other.pairs[i]->qp_num;
    attributes.max_dest_rd_atomic = attributes.max_rd_atomic = 1;
    attributes.min_rnr_timer = 12;
    attributes.timeout = shape.timeout;
    attributes.retry_cnt = 3;
    auto moved = end.port.move(side.pairs[i].get(), attributes,
                               IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    if (!moved) return moved;
    attributes.qp_state = IBV_QPS_RTS;
    moved = end.port.move(side.pairs[i].get(), attributes,
                          IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
                              IBV_QP_MAX_QP_RD_ATOMIC);
    if (!moved) return moved;
  }
  return {};
}

// The source is destroyed first, so that it never writes to memory that has gone.
struct Connection {
  const Verbs& verbs;
  Queues target, source;
  std::vector<uint32_t> under_way = std::vector<uint32_t>(source.pairs.size());

  Result<void> post(size_t pair) {
    ibv_sge piece = source.piece(0, source.bytes().size());
    ibv_send_wr write{};
    write.wr_id = pair;
    write.sg_list = &piece;
    write.num_sge = 1;
    write.opcode = IBV_WR_RDMA_WRITE;
    write.send_flags = IBV_SEND_SIGNALED;
    write.wr.rdma.remote_addr = target.piece(0, 0).addr;
    write.wr.rdma.rkey = target.registration->rkey;
    ibv_send_wr* refused = nullptr;
    if (const int code = ibv_post_send(source.pairs[pair].get(), &write, &refused)) {
      return verbs_failure("posting a write", code);
    }
    ++under_way[pair];
    return {};
  }

  // How many more writes have been acknowledged.
  Result<int> poll() {
    std::array<ibv_wc, 32> done;
    const int count = ibv_poll_cq(source.completions.get(), done.size(), done.data());
    if (count < 0) return failure("its completion queue cannot be read");
    for (const ibv_wc& one : std::span(done).first(count)) {
      if (one.status != IBV_WC_SUCCESS) {
        return failure(verbs.status_text(one.status),
                       one.status == IBV_WC_RETRY_EXC_ERR ? ETIMEDOUT : 0);
      }
      --under_way.at(one.wr_id);
    }
    return count;
  }
};

Result<Connection> make_connection(const Writing& from, const Writing& to, const Shape& shape) {
  to.visit();
  auto target = make_side(to.port, shape, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
  if (!target) return failure(target.error());
  from.visit();
  auto source = make_side(from.port, shape, IBV_ACCESS_LOCAL_WRITE);
  if (!source) return failure(source.error());
  return connect_side(to, *target, from, *source, shape)
      .and_then([&] { return connect_side(from, *source, to, *target, shape); })
      .map([&] {
        return Connection{from.port.verbs, std::move(*target), std::move(*source)};
      });
}

}  // namespace

Result<void> write_to_itself(const Endpoint& port, Clock::time_point deadline) {
  const Writing end{port, route_to_itself(port), [] {}};
  auto connection = make_connection(end, end, kLoopback);
  if (!connection) return failure(connection.error());
  const std::span<char> sent = connection->source.bytes();
  // A prime period, so that a packet in the wrong place shows.
  for (size_t i = 0; i < sent.size(); ++i) sent[i] = static_cast<char>(1 + i % 251);
  if (auto posted = connection->post(0); !posted) return posted;
  while (connection->under_way.front() > 0) {
    if (Clock::now() > deadline) return failure("the write did not complete", ETIME);
    std::this_thread::sleep_for(Duration(1));
    if (const auto done = connection->poll(); !done) return failure(done.error());
  }
  if (std::ranges::equal(sent, connection->target.bytes())) return {};
  return failure("the bytes that arrived are not those that were sent");
}

Result<double> time_writes(const Writing& from, const Writing& to, Duration length) {
  auto connection = make_connection(from, to, kTimed);
  if (!connection) return failure(connection.error());
  const auto start = Clock::now();
  auto last_done = start;
  double writes = 0;
  // What is under way at the end gets a little longer, but a slow link is not waited for.
  for (auto now = start; now < start + length + length / 4; now = Clock::now()) {
    bool has_posted = false;
    for (size_t pair = 0; pair < kTimed.pairs && now < start + length; ++pair) {
      if (connection->under_way[pair] == kTimed.depth) continue;
      if (auto posted = connection->post(pair); !posted) return failure(posted.error());
      has_posted = true;
    }
    const auto done = connection->poll();
    if (!done) return failure(done.error());
    writes += *done;
    if (*done > 0) last_done = Clock::now();
    if (std::reduce(connection->under_way.begin(), connection->under_way.end()) == 0 &&
        now >= start + length)
      break;
    // A software device needs this processor to do its work.
    if (*done == 0 && !has_posted) std::this_thread::yield();
  }
  if (writes == 0) return failure("no write completed");
  // A stall that lasted to the end counts too.
  return writes * kTimed.bytes / to_seconds(std::max<Clock::duration>(last_done - start, length));
}

}  // namespace hca::probe
