#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/scrape/report.h"

namespace hca {

// A sample with its labels taken apart again.
struct Fact {
  std::map<std::string, std::string, std::less<>> labels;
  double value = 0;

  [[nodiscard]] std::string label(std::string_view name) const;
};

// Looks up a scrape's samples by metric name.
class Facts {
 public:
  explicit Facts(const Scrape& scrape);

  // All of that name on that device, and if `port` is given, on that port.
  [[nodiscard]] std::vector<Fact> all(std::string_view name, std::string_view device,
                                      std::string_view port = {}) const;
  [[nodiscard]] std::optional<double> value(std::string_view name, std::string_view device,
                                            std::string_view port = {}) const;

 private:
  std::multimap<std::string_view, const Batch*> by_device_;
};

}  // namespace hca
