#include "collectors/core/labels.h"

#include "base/text.h"

namespace hca {

Labels::Labels(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs) {
  for (const auto& [name, value] : pairs) append(name, value);
}

Labels Labels::with(std::string_view name, std::string_view value) const {
  Labels longer = *this;
  longer.append(name, value);
  return longer;
}

Labels Labels::with(std::string_view name, uint64_t value) const {
  return with(name, std::to_string(value));
}

void Labels::append(std::string_view name, std::string_view value) {
  if (!text_.empty()) text_ += ',';
  text_.append(name).append("=\"");
  for (const char c : clean_text(value.substr(0, kMaxValueBytes))) {
    if (c == '\\' || c == '"' || c == '\n') text_ += '\\';
    text_ += c == '\n' ? 'n' : c;
  }
  text_ += '"';
}

}  // namespace hca
