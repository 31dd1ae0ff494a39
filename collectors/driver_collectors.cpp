#include "collectors/all.h"

namespace hca {

std::vector<Collector> driver_collectors() { return {}; }

}  // namespace hca
