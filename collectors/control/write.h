#pragma once

#include <string>

#include "collectors/control/control.h"
#include "collectors/kernel/kernel.h"

namespace hca {

// Writes the value and a newline.
PlannedWrite write_step(Kernel& kernel, const std::string& path, const std::string& value);

// The same, and then the file must read as `value`: the kernel reports success for text it ignores.
PlannedWrite verified_write_step(Kernel& kernel, const std::string& path, const std::string& value);

// A one-line file, trimmed. Unlike the Kernel's, the errors here name the path.
Result<std::string> read_value(Kernel& kernel, const std::string& path);
Result<void> expect_value(Kernel& kernel, const std::string& path, const std::string& value);

// For ResetPlan::read. `names` are appended to `root`; one that cannot be read is left out.
std::function<Readings()> counter_reader(Kernel& kernel, std::string root,
                                         std::vector<std::string> names,
                                         Result<uint64_t> (*parse)(std::string_view));

}  // namespace hca
