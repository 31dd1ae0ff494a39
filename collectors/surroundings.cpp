#include "collectors/all.h"

namespace hca {

std::vector<Collector> surroundings_collectors() { return {}; }

}  // namespace hca
