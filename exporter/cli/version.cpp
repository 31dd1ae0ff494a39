#include "exporter/cli/version.h"

#include "commit.h"

namespace hca {

std::string_view version() { return HCA_VERSION; }

std::string_view commit() { return HCA_COMMIT; }

}  // namespace hca
