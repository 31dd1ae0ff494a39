#pragma once

#include <string_view>

#include "base/duration.h"
#include "exporter/views/metrics/writer.h"

namespace hca {

// What a scraper's headers ask for.

// By Accept: the best-ranked format that we write, and classic text if none is named.
Format choose_format(std::string_view accept);

bool accepts_gzip(std::string_view accept_encoding);

// By X-Prometheus-Scrape-Timeout-Seconds, less the time to send the reply. Unlimited if absent.
Duration patience_of(std::string_view timeout_seconds);

}  // namespace hca
