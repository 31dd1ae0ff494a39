#include "exporter/status/facts.h"

namespace hca {
namespace {

// The inverse of Labels, whose text is always well-formed.
Fact fact_of(std::string_view text, const Value& value) {
  Fact fact{{}, std::visit([](auto number) { return static_cast<double>(number); }, value)};
  for (size_t at = 0; at < text.size(); at += std::string_view("\",").size()) {
    const size_t equals = text.find('=', at);
    std::string& label = fact.labels[std::string(text.substr(at, equals - at))];
    for (at = equals + 2; text[at] != '"'; ++at) {
      const bool escaped = text[at] == '\\';
      if (escaped) ++at;
      label += escaped && text[at] == 'n' ? '\n' : text[at];
    }
  }
  return fact;
}

}  // namespace

std::string Fact::label(std::string_view name) const {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

Facts::Facts(const Scrape& scrape) {
  for (const auto& report : scrape.reports) by_device_.emplace(report->device, &report->batch);
}

std::vector<Fact> Facts::all(std::string_view name, std::string_view device,
                             std::string_view port) const {
  std::vector<Fact> facts;
  const std::string port_label = port.empty() ? "" : std::string(Labels{{"port", port}}.text());
  for (auto [entry, end] = by_device_.equal_range(device); entry != end; ++entry) {
    const Batch& batch = *entry->second;
    for (const Sample& sample : batch.samples()) {
      if (sample.family->name != name) continue;
      const std::string_view labels = batch.labels(sample);
      if (labels.find(port_label) != std::string::npos)
        facts.push_back(fact_of(labels, sample.value));
    }
  }
  return facts;
}

std::optional<double> Facts::value(std::string_view name, std::string_view device,
                                   std::string_view port) const {
  const std::vector<Fact> facts = all(name, device, port);
  return facts.empty() ? std::nullopt : std::optional(facts.front().value);
}

}  // namespace hca
