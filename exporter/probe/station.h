#pragma once

#include <functional>

#include "exporter/probe/endpoint.h"

namespace hca::probe {

// A port's queue pair for datagrams. Each datagram is known by a tag in its header, so all share
// one buffer, and the probe fits under a small limit on locked memory.
class Station {
 public:
  // Stations accept only datagrams with their own `key`.
  static Result<std::shared_ptr<Station>> open(std::shared_ptr<const Endpoint> port, uint32_t key);

  // False if it was not sent, because the queue is full or broken.
  bool send(ibv_ah* way, const Station& to, uint32_t bytes, uint32_t tag);

  // Passes on the tag and size of what has arrived, and says whether anything has happened.
  bool poll(const std::function<void(uint32_t tag, uint32_t bytes)>& take);

  [[nodiscard]] bool is_sending() const { return sending_ > 0; }
  [[nodiscard]] const std::shared_ptr<const Endpoint>& port() const { return port_; }

 private:
  [[nodiscard]] ibv_qp* pair() const { return queues_.pairs.front().get(); }
  Result<void> post_receive();

  std::shared_ptr<const Endpoint> port_;
  uint32_t key_ = 0;
  Queues queues_;
  uint32_t sending_ = 0;
};

}  // namespace hca::probe
