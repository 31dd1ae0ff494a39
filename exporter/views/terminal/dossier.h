#pragma once

#include <string>

#include "collectors/pcie/card_identity.h"
#include "exporter/health/finding.h"
#include "exporter/history/timeline.h"

namespace hca {

// All that is known of one adapter, as `show` prints it.
struct Dossier {
  const HostState& host;
  const Adapter& adapter;
  Result<ProductData> product;
  CardPlace place;
  Findings findings;
  Timeline timeline;
};

std::string dossier_text(const Dossier& dossier);
std::string dossier_json(const Dossier& dossier);

}  // namespace hca
