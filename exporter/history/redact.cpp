#include "exporter/history/redact.h"

#include <utility>

#include "base/numbers.h"

namespace hca {
namespace {

// A switch that has no name goes by its GUID.
std::string peer_stand_in(const std::string& text, StandIns& stand_ins) {
  const size_t port = std::min(text.rfind(" port "), text.size());
  return stand_ins.switch_name(text.substr(0, port)) + text.substr(port);
}

void redact(Event& event, StandIns& stand_ins) {
  event.device = stand_ins.device_names(event.device);
  for (std::string* text : {&event.from, &event.to}) {
    if (event.name == event::kPeerChanged) *text = peer_stand_in(*text, stand_ins);
    if (event.name == event::kCableChanged) *text = stand_ins.serial_number(*text);
    *text = stand_ins.device_names(*text);
  }
}

void redact(Port& port, StandIns& stand_ins) {
  for (Peer& peer : port.peers)
    peer = {stand_ins.switch_name(peer.name), stand_ins.guid(peer.guid), peer.port};
  for (Wire& wire : port.wires) wire.name = stand_ins.device_names(wire.name);
  for (Cable& cable : port.cables) {
    cable.name = stand_ins.device_names(cable.name);
    cable.serial_number = stand_ins.serial_number(cable.serial_number);
  }
}

}  // namespace

void redact(History& history, StandIns& stand_ins) {
  history.known.name = stand_ins.host(history.known.name);
  history.known.boot_id.clear();
  for (Adapter& adapter : history.known.adapters) {
    adapter.name = stand_ins.device_names(adapter.name);
    adapter.guid = stand_ins.guid(adapter.guid);
    for (Port& port : adapter.ports) redact(port, stand_ins);
  }
  for (AdapterPast& past : history.pasts) {
    for (auto& [number, port] : past.ports) {
      for (const auto& [key, watts] : std::exchange(port.signal.edit().first_light, {})) {
        port.signal.edit().first_light[stand_ins.device_names(key)] = watts;
      }
    }
  }
  for (auto* stays : {&history.stays.ended, &history.stays.lasting}) {
    for (Stay& stay : *stays) {
      std::string& name = stay.user.name;
      name = parse_decimal(name) ? stand_ins.digits(name) : stand_ins.name(name, "name");
    }
  }
  history.log.edit_each([&](Event& event) { redact(event, stand_ins); });
  for (const auto& [key, since] : std::exchange(history.findings_since, {})) {
    history.findings_since[stand_ins.device_names(key)] = since;
  }
}

}  // namespace hca
