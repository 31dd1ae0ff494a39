#include "exporter/views/metrics/negotiation.h"

#include <algorithm>
#include <optional>

#include "base/numbers.h"
#include "base/text.h"

namespace hca {
namespace {

struct Offer {
  std::string name;
  std::string version;
  double quality = 1;
};

std::vector<Offer> parse_offers(std::string_view header) {
  const std::string lower = lower_case(header);
  std::vector<Offer> offers;
  for (const std::string_view item : split(lower, ",")) {
    const auto parts = split(item, ";");
    if (parts.empty()) continue;
    Offer& offer = offers.emplace_back();
    offer.name = parts.front();
    for (const std::string_view parameter : parts) {
      const auto sides = split(parameter, "=\"");
      if (sides.size() != 2) continue;
      if (sides[0] == "q") offer.quality = parse_real(sides[1]).value_or(0);
      if (sides[0] == "version") offer.version = sides[1];
    }
  }
  return offers;
}

std::optional<Format> format_of(const Offer& offer) {
  if (offer.name == "application/openmetrics-text") {
    if (offer.version.empty() || offer.version == "1.0.0") return Format::kOpenMetrics;
  } else if (offer.name == "text/plain" || offer.name == "text/*" || offer.name == "*/*") {
    return Format::kClassic;
  }
  return std::nullopt;
}

}  // namespace

Format choose_format(std::string_view accept) {
  Format best = Format::kClassic;
  double best_quality = 0;
  for (const Offer& offer : parse_offers(accept)) {
    const auto format = format_of(offer);
    if (!format || offer.quality <= best_quality) continue;
    best = *format;
    best_quality = offer.quality;
  }
  return best;
}

bool accepts_gzip(std::string_view accept_encoding) {
  const auto offers = parse_offers(accept_encoding);
  auto offer = std::ranges::find(offers, "gzip", &Offer::name);
  if (offer == offers.end()) offer = std::ranges::find(offers, "*", &Offer::name);
  return offer != offers.end() && offer->quality > 0;
}

Duration patience_of(std::string_view timeout_seconds) {
  constexpr double kLongestMargin = 0.5;
  constexpr double kLongest = 86'400;
  const double seconds = parse_real(timeout_seconds).value_or(0);
  if (seconds <= 0 || seconds > kLongest) return Duration::max();
  const std::chrono::duration<double> left(seconds - std::min(kLongestMargin, seconds / 5));
  return std::chrono::round<Duration>(left);
}

}  // namespace hca
