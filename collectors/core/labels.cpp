#include "collectors/core/labels.h"

#include "base/text.h"

namespace hca {

std::string Labels::cleaned(std::string_view value) {
  return clean_text(value.substr(0, kMaxValueBytes));
}

void Labels::Data::append(std::string_view name, std::string_view value) {
  fields.append(name).append(1, '\0').append(value).append(1, '\0');
  if (!text.empty()) text += ',';
  text.append(name).append("=\"");
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  text += '"';
}

Labels::Labels(Data data) {
  data.hash = std::hash<std::string>{}(data.text);
  data.text.shrink_to_fit();
  data.fields.shrink_to_fit();
  data_ = std::make_shared<const Data>(std::move(data));
}

Labels::Labels(Pairs pairs) {
  Data data;
  for (const auto& [name, value] : pairs) data.append(name, cleaned(value));
  *this = Labels(std::move(data));
}

template <class Visit>
void Labels::for_each(Visit visit) const {
  if (!data_) return;
  const std::string& fields = data_->fields;
  for (size_t at = 0; at < fields.size();) {
    const std::string_view name(&fields[at]);
    const std::string_view value(&fields[at + name.size() + 1]);
    visit(name, value);
    at += name.size() + value.size() + 2;
  }
}

Labels Labels::with(std::string_view name, std::string_view value) const {
  Data data = data_ ? *data_ : Data();
  data.append(name, cleaned(value));
  return Labels(std::move(data));
}

Labels Labels::with(std::string_view name, uint64_t value) const {
  return with(name, std::to_string(value));
}

Labels Labels::without(std::string_view name) const {
  Data data;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name != name) data.append(its_name, value);
  });
  return Labels(std::move(data));
}

std::string_view Labels::operator[](std::string_view name) const {
  std::string_view found;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name == name) found = value;
  });
  return found;
}

}  // namespace hca
