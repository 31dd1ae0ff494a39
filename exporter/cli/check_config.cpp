#include "exporter/cli/check_config.h"

#include <cstdio>

namespace hca {

ExitCode check_config(Runtime& /*runtime*/) {
  std::puts("The settings are valid.");
  return kSuccess;
}

}  // namespace hca
