#pragma once

#include <linux/ethtool.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "collectors/kernel/ethtool.h"

namespace hca::testing {

// A driver behind SIOCETHTOOL. Like an older kernel, it reports all it has, whatever the room.
struct FakeNic {
  std::string bus_name = "0000:3b:00.0";
  std::vector<std::pair<std::string, uint64_t>> statistics{};
  // Runs before each command, and may change the above or refuse with an errno.
  std::function<int(uint32_t command)> before = [](uint32_t /*command*/) { return 0; };

  // For FakeKernel::on_ethtool.
  auto call() {
    return [this](std::string_view request, size_t data_bytes) -> Result<std::string> {
      uint32_t command = 0;
      std::memcpy(&command, request.data(), sizeof command);
      if (const int code = before(command)) return system_failure(code);
      std::string reply(request);
      reply.resize(request.size() + data_bytes + statistics.size() * ETH_GSTRING_LEN);
      void* data = reply.data();
      if (command == ETHTOOL_GDRVINFO) answer(*static_cast<ethtool_drvinfo*>(data));
      if (command == ETHTOOL_GSSET_INFO) answer(*static_cast<ethtool_sset_info*>(data));
      if (command == ETHTOOL_GSTRINGS) answer(*static_cast<ethtool_gstrings*>(data));
      if (command == ETHTOOL_GSTATS) answer(*static_cast<ethtool_stats*>(data));
      return reply.substr(0, request.size() + data_bytes);
    };
  }

  void answer(ethtool_drvinfo& reply) const { bus_name.copy(reply.bus_info, ETHTOOL_BUSINFO_LEN); }
  void answer(ethtool_sset_info& reply) const { reply.data[0] = statistics.size(); }
  void answer(ethtool_gstrings& reply) const {
    reply.len = statistics.size();
    for (size_t i = 0; i < statistics.size(); ++i) {
      statistics[i].first.copy(reinterpret_cast<char*>(reply.data) + i * ETH_GSTRING_LEN,
                               ETH_GSTRING_LEN);
    }
  }
  void answer(ethtool_stats& reply) const {
    reply.n_stats = statistics.size();
    for (size_t i = 0; i < statistics.size(); ++i) reply.data[i] = statistics[i].second;
  }
};

}  // namespace hca::testing
