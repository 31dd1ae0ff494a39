#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/periodic.h"
#include "collectors/core/collector.h"
#include "collectors/kernel/attribute.h"
#include "collectors/kernel/ethtool.h"
#include "collectors/rdma/ethernet_counters.h"

namespace hca {

Collector ethernet_collector();

class EthernetReader : public Reader {
 public:
  EthernetReader(const Target& target, const ReaderContext& context,
                 EthtoolCall ethtool = call_ethtool, NetlinkTransport netlink = ask_kernel);

  void read(const Host& host, Batch& batch) override;

 private:
  struct Port {
    uint32_t number;
    Attribute link_layer;
    std::optional<std::string> layer{};
    bool has_wire = false;
    Periodic wire_search{};
  };

  // A physical interface under one of the ports.
  struct Interface {
    std::string name;
    std::string bus_name;
    Labels labels;
    Attribute state;
    Attribute link_downed;
    ethernet::CounterNames counters;
    Backoff statistics_backoff{};
    Backoff fec_backoff{};
    bool gives_fec = true;
    Periodic fec_retry{std::chrono::minutes(5)};
  };

  // By port, name and inode. Null for a virtual function.
  using Interfaces =
      std::map<std::tuple<uint32_t, std::string, uint64_t>, std::unique_ptr<Interface>>;

  bool find_interfaces(const Host& host, uint32_t port, Interfaces& found, Batch& batch);
  std::unique_ptr<Interface> describe(uint32_t port, const std::string& name,
                                      const std::string& path);
  bool add_statistics(Interface& interface, Batch& batch);
  void add_fec(Interface& interface, Batch& batch);

  std::shared_ptr<const Device> device_;
  DescriptorBudget& descriptors_;
  EthtoolCall ethtool_;
  NetlinkTransport netlink_;
  std::vector<Port> ports_;
  Interfaces interfaces_;
};

}  // namespace hca
