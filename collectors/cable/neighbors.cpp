// The `neighbors` collector: the switch port at the other end of each InfiniBand cable.
#include <cerrno>
#include <optional>

#include "collectors/cable/collectors.h"
#include "collectors/cable/peer.h"
#include "collectors/core/attribute.h"
#include "collectors/discovery/netdev.h"
#include "collectors/discovery/own_cards.h"
#include "collectors/kernel/port_text.h"
#include "model/families/cable.h"

namespace hca {
namespace {

class CabledPort {
 public:
  CabledPort(const Device& device, uint32_t number, const ReaderContext& context)
      : device_(device),
        number_(number),
        directory_(device.port_path(number), context),
        state_(directory_, "state"),
        downed_(directory_, "counters/link_downed") {}

  // False if this is no InfiniBand port.
  bool read(Kernel& kernel, Batch& batch) {
    if (link_layer_of(kernel, device_, number_) != "InfiniBand") return false;
    // The count tells of a cable that was moved between two reads. A fall to 0 is only a reset.
    if (const auto count = downed_.number(batch)) {
      if (*count != times_downed_ && *count > 0) asked_ = false;
      times_downed_ = *count;
    }
    const auto state = state_.read(batch, parse_state);
    if (state && *state < kPortInitializing) {
      asked_ = false;
      silence_.reset();
    }
    if (state >= kPortInitializing && !asked_) {
      if (!backoff_.skip(batch)) ask(kernel, batch);
    } else if (silence_) {
      batch.standing_error(*silence_);
    }
    if (peer_) batch.add(family::kPortPeerInfo, *peer_, 1);
    return true;
  }

 private:
  void ask(Kernel& kernel, Batch& batch) {
    // The cable may lead somewhere else by now.
    peer_.reset();
    silence_.reset();
    const auto lid = parse_number(kernel.text_or_empty(directory_.path() + "/lid")).value_or(0);
    const auto peer = ask_peer(kernel, device_.name, number_, static_cast<uint32_t>(lid));
    if (!peer && (peer.error().code == EACCES || peer.error().code == kNotThisKernel)) {
      // Nothing was sent, so trying again does no harm.
      return backoff_.failed(batch, explain(peer.error()));
    }
    backoff_.succeeded();
    asked_ = true;
    if (!peer) return batch.read_error(silence_.emplace(explain(peer.error())));
    peer_ = Labels{{"device", device_.name}}
                .with("port", number_)
                .with("peer_name", peer->name)
                .with("peer_guid", peer->guid)
                .with("peer_port", peer->port);
  }

  [[nodiscard]] Problem explain(const Error& error) const {
    Problem problem =
        problem_from("the neighbor of " + device_.name + "/" + std::to_string(number_), error);
    if (error.code == EACCES) {
      problem.fix = privilege_fix("to open /dev/infiniband/umad*", "neighbors.conf", "neighbors");
    } else if (error.code == ETIMEDOUT) {
      problem.fix =
          "none if the switch has a management key; it is asked again when the link next comes up";
    }
    return problem;
  }

  const Device& device_;
  uint32_t number_;
  SysfsDirectory directory_;
  Attribute state_;
  Attribute downed_;
  uint64_t times_downed_ = 0;
  bool asked_ = false;  // since the link last came up
  std::optional<Labels> peer_;
  std::optional<Problem> silence_;
  Backoff backoff_;
};

class NeighborsReader : public Reader {
 public:
  NeighborsReader(const Target& target, const ReaderContext& context) : device_(target.adapter) {
    for (const uint32_t port : device_->ports) ports_.emplace_back(*device_, port, context);
  }

  void read(const Reading& reading, Batch& batch) override {
    bool any = false;
    for (CabledPort& port : ports_) any |= port.read(reading.kernel, batch);
    if (!any) batch.set_absent();
  }

 private:
  std::shared_ptr<const Device> device_;
  std::vector<CabledPort> ports_;
};

// Omni-Path calls its link layer InfiniBand too, but has management datagrams of its own.
std::vector<Target> cabled_cards(const Survey& survey) {
  return adapters_where(survey.host, [](const Device& device) {
    return device.is_physical() && device.traits().protocol.empty();
  });
}

}  // namespace

Collector neighbors_collector() {
  return {
      .name = "neighbors",
      .help =
          "The switch and the port at the other end of each InfiniBand cable; needs neighbors.conf",
      .enabled_by_default = false,
      .families = {&family::kPortPeerInfo},
      .targets = cabled_cards,
      .make_reader = make_reader<NeighborsReader>};
}

}  // namespace hca
