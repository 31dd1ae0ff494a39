#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "collectors/kernel/recording/recording.h"

namespace hca {

// It rises only when an older release would misread the file. Fields and calls may be added
// without that, since a reader passes over those that it does not know. Version 2 adds
// "history", a list of lines that changes the verdict. A recording without one is still version 1.
inline constexpr int kRecordingVersion = 2;

inline constexpr size_t kMaxRecordingBytes = size_t{64} << 20;

// What each call is "of", and its "request" and "reply":
//   read            a path; `from 10` or `4 at 52` for a part; the contents
//   list            a path; for each entry `file`, `directory` or `link`, the inode and the name
//   status          a path; `file` or `directory`, the inode, the links and the last change
//   link, real_path, file_system, open_directory
//                   a path; the target, the resolved path, the magic number, nothing
//   leased          a fault journal's entry; `yes` or `no`
//   netlink         the protocol's number; the message; the datagrams
//   ethtool         an interface; the command without its trailing zeros; the command and its data
//   verbs_limits    a device; a type and its limit, for each type
//   mad             `mlx5_0/1`; `performance` or `neighbor` and the attribute; the data
//   port_register   `fwctl0`; a name in port_registers.h, such as `PDDR 6`; the register
//   kernel_log      /dev/kmsg; the adapters' records, with an empty one where some were lost
// A request or reply is a string, or {"hex": "..."} for other bytes. A reply may be a list of them.

// JSON in plain ASCII, with one answer on each line.
std::string print_recording(const Recording& recording);

// The text may come from anyone. An error says what is wrong with it.
Result<Recording> parse_recording(std::string_view text);

}  // namespace hca
