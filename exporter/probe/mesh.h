#pragma once

#include <vector>

#include "exporter/probe/crew.h"
#include "exporter/probe/results.h"
#include "exporter/probe/route.h"
#include "exporter/probe/station.h"

namespace hca::probe {

// Datagrams between every two ports of one protocol. Unlike a connection, they hide no loss.
class Mesh {
 public:
  // There is a station for each of the results' ports, which is null unless it passed its loopback.
  Mesh(std::vector<std::shared_ptr<Station>> stations, ProbeResults& results,
       Clock::time_point deadline);

  // Adds the paths to the results, and finds the address at the end of each.
  void resolve(Kernel& kernel, Crew& crew);

  void exchange();

 private:
  // The address handles of one path, which need their port to stay open.
  struct Handles {
    std::shared_ptr<const Endpoint> port;
    std::vector<Owned<ibv_ah>> flows{};
    Owned<ibv_ah> plain{};
  };
  struct Way {
    std::optional<Route> route{};
    std::optional<Handles> handles{};
  };
  using Kind = Tally Path::*;

  static Result<Handles> make_handles(const std::shared_ptr<const Endpoint>& port,
                                      const Route& route);
  void add_path(Kernel& kernel, size_t from, size_t to);
  void try_addresses(Crew& crew, const std::function<bool(const Path&)>& wanted);
  void send_rounds(uint32_t rounds, Kind kind, const std::function<bool(const Path&)>& wanted);
  void send_size(Kind kind);
  void send_one(size_t index, Kind kind);
  bool poll_all();
  void await(int quiet_ticks, const std::function<bool()>& is_done);

  std::vector<std::shared_ptr<Station>> stations_;
  ProbeResults& results_;
  Clock::time_point deadline_;
  std::vector<Way> ways_;  // one for each path
  size_t missing_ = 0;     // sent, and not arrived
};

}  // namespace hca::probe
