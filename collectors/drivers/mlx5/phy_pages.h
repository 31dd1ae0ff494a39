#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/batch.h"
#include "collectors/kernel/port_registers.h"

// What the pages of a port's registers say. Each function takes any bytes, and those that are
// missing read as zeros.
namespace hca::mlx5 {

// Firmware's numbers are big-endian.
uint64_t number_in(std::string_view page, size_t at, size_t bytes);

struct PhyFeatures {
  bool bit_errors, lane_errors, effective_errors, diagnosis, microwatts, histogram;
};

// Where one of the port's lanes passes through the module.
struct ModuleLane {
  uint8_t transmit, receive;
};

PhyFeatures features_in(std::string_view page);
std::vector<ModuleLane> lanes_in(std::string_view page);
uint64_t link_losses_in(std::string_view page);
std::string_view status_in(std::string_view page);

// The `errors` label of each bin. There are none while the link is down.
std::vector<std::string> bins_in(std::string_view page);

struct LastDown {
  std::string_view side, reason;  // both empty if the link has not fallen
};

LastDown last_down_in(std::string_view page);

void add_bit_errors(std::string_view page, const PhyFeatures& features, size_t lanes,
                    const Labels& port, Batch& batch);
void add_resends(std::string_view page, const Labels& port, Batch& batch);
void add_histogram(std::string_view page, const std::vector<std::string>& bins, const Labels& port,
                   Batch& batch);

// Without microwatts, light is in whole dBm.
void add_module(std::string_view page, bool in_microwatts, const std::vector<ModuleLane>& lanes,
                const Labels& cage, Batch& batch);

}  // namespace hca::mlx5
