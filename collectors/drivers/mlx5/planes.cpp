// The `planes` collector: the planes of a multi-plane adapter, through the device that manages
// them.
#include <algorithm>

#include "collectors/core/attribute.h"
#include "collectors/drivers/mlx5/mlx5.h"
#include "collectors/kernel/port_text.h"
#include "model/families/port.h"

namespace hca::mlx5 {
namespace {

class PlanesReader : public Reader {
 public:
  PlanesReader(const Target& target, const ReaderContext& context) {
    for (const uint32_t plane : target.adapter->ports) {
      const SysfsDirectory directory(target.adapter->port_path(plane), context);
      planes_.push_back({Labels{{"device", target.path}}.with("plane", plane),
                         {directory, "state"},
                         {directory, "counters/port_rcv_data"},
                         {directory, "counters/port_xmit_data"}});
    }
  }

  void read(const Reading& /*reading*/, Batch& batch) override {
    for (Plane& plane : planes_) {
      if (const auto state = plane.state.read(batch, parse_state)) {
        batch.add(family::kPlaneUp, plane.labels, *state == kPortActive);
      }
      add_bytes(family::kPlaneReceiveBytes, plane.labels, plane.received, batch);
      add_bytes(family::kPlaneTransmitBytes, plane.labels, plane.sent, batch);
    }
  }

 private:
  struct Plane {
    Labels labels;
    Attribute state;
    Attribute received;
    Attribute sent;
  };

  static void add_bytes(const Family& family, const Labels& labels, Attribute& file, Batch& batch) {
    if (const auto words = file.read(batch, parse_decimal)) {
      batch.add(family, labels, Value(Integer{*words} * kDriver.word_bytes));
    }
  }

  std::vector<Plane> planes_;
};

// A target's `path` is the name of the adapter that the planes belong to.
std::vector<Target> managers(const Survey& survey) {
  std::vector<Target> targets;
  for (const auto& device : survey.host.devices) {
    if (device->role != Role::kPlanes) continue;
    const auto adapter = std::ranges::find_if(survey.host.devices, [&](const auto& other) {
      return other->included && other->role != Role::kPlanes && other->bus_name == device->bus_name;
    });
    if (adapter == survey.host.devices.end()) continue;
    targets.push_back({.device = device->name, .adapter = device, .path = (*adapter)->name});
  }
  return targets;
}

}  // namespace

Collector planes_collector() {
  return {
      .name = "planes",
      .help = "State and traffic of each plane of a multi-plane adapter",
      .families = {&family::kPlaneUp, &family::kPlaneReceiveBytes, &family::kPlaneTransmitBytes},
      .targets = managers,
      .make_reader = make_reader<PlanesReader>};
}

}  // namespace hca::mlx5
