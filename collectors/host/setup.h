#pragma once

#include "collectors/core/collector.h"

// The parts of the `setup` collector. They keep nothing between reads.
namespace hca::setup {

Result<void> check_expected_pkeys(std::string_view text);

// It is declared here because it decides how much is read: a slot can cost a firmware command.
inline constexpr ListSetting kExpectPkey{"expect.pkey", "",
                                         "Expect each active port to have these partition keys; "
                                         "0x8001 asks for full membership, and 0x0001 for any",
                                         check_expected_pkeys};

// These two ask one adapter's firmware.
void read_pkeys(Kernel& kernel, const Device& device, bool wants_all, Batch& batch);
void read_priorities(const Reading& reading, const Device& device, Batch& batch);

// These look at the whole host, and ask no firmware.
void read_pci(const Reading& reading, Batch& batch);
void read_arp(const Reading& reading, Batch& batch);
void read_gpu_memory(const Reading& reading, Batch& batch);

}  // namespace hca::setup
