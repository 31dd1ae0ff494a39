#pragma once

#include <string>

#include "collectors/control/control.h"

namespace hca {

// The only way that a kernel file is opened for writing: the value and a newline, in one write on a
// fresh descriptor. It creates nothing and follows no link.
Step write_step(const std::string& path, const std::string& value);

// The same, and then the file must read as `value`: the kernel reports success for text it ignores.
Step verified_write_step(const std::string& path, const std::string& value);

// A one-line file, trimmed. Unlike those of files.h, the errors here name the path.
Result<std::string> read_value(const std::string& path);
Result<void> expect_value(const std::string& path, const std::string& value);

// For ResetPlan::read. `names` are appended to `root`; one that cannot be read is left out.
std::function<Readings()> counter_reader(std::string root, std::vector<std::string> names,
                                         Result<uint64_t> (*parse)(std::string_view));

}  // namespace hca
