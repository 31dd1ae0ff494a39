#include "model/labels.h"

#include "base/text.h"

namespace hca {

std::string Labels::cleaned(std::string_view value) {
  return clean_text(value.substr(0, kMaxValueBytes));
}

struct Labels::Draft {
  std::string text;
  std::string fields;

  void append(std::string_view name, std::string_view value) {
    fields.append(name).append(1, '\0').append(value).append(1, '\0');
    if (!text.empty()) text += ',';
    text.append(name).append("=\"");
    for (const char c : value) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
};

Labels::Labels(const Draft& draft) {
  std::string bytes;
  bytes.reserve(draft.text.size() + draft.fields.size());
  bytes.append(draft.text).append(draft.fields);
  data_ = std::make_shared<const Data>(
      Data{std::move(bytes), static_cast<uint32_t>(draft.text.size()),
           static_cast<uint32_t>(std::hash<std::string>{}(draft.text))});
}

Labels::Labels(Pairs pairs) {
  Draft draft;
  for (const auto& [name, value] : pairs) draft.append(name, cleaned(value));
  *this = Labels(draft);
}

template <class Visit>
void Labels::for_each(Visit visit) const {
  if (!data_) return;
  const std::string& fields = data_->bytes;
  for (size_t at = data_->text_size; at < fields.size();) {
    const std::string_view name(&fields[at]);
    const std::string_view value(&fields[at + name.size() + 1]);
    visit(name, value);
    at += name.size() + value.size() + 2;
  }
}

Labels Labels::with(std::string_view name, std::string_view value) const {
  Draft draft{std::string(text()), data_ ? data_->bytes.substr(data_->text_size) : ""};
  draft.append(name, cleaned(value));
  return Labels(draft);
}

Labels Labels::with(std::string_view name, uint64_t value) const {
  return with(name, std::to_string(value));
}

Labels Labels::without(std::string_view name) const {
  Draft draft;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name != name) draft.append(its_name, value);
  });
  return Labels(draft);
}

std::string_view Labels::operator[](std::string_view name) const {
  std::string_view found;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name == name) found = value;
  });
  return found;
}

}  // namespace hca
