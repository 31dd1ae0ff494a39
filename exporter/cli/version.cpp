#include "exporter/cli/version.h"

namespace hca {

std::string_view version() { return HCA_VERSION; }

}  // namespace hca
