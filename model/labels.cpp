#include "model/labels.h"

#include <algorithm>
#include <new>

#include "base/text.h"

namespace hca {

std::string Labels::cleaned(std::string_view value) {
  value = value.substr(0, kMaxValueBytes);
  const bool is_plain = std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
  return is_plain ? std::string(value) : clean_text(value);
}

struct Labels::Draft {
  std::string text;
  std::string unescaped;

  void append(std::string_view name, std::string_view value) {
    if (!text.empty()) text += ',';
    text.append(name).append("=\"");
    const size_t start = text.size();
    for (const char c : value) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    if (text.size() - start != value.size()) unescaped.append(value).append(1, '\0');
    text += '"';
  }
};

Labels::Labels(const Draft& draft) {
  const size_t size = draft.text.size();
  void* memory = ::operator new(sizeof(Data) + size + draft.unescaped.size() + 1);
  data_ = new (memory) Data{1, static_cast<uint32_t>(size)};
  char* bytes = static_cast<char*>(memory) + sizeof(Data);
  std::copy_n(draft.unescaped.c_str(), draft.unescaped.size() + 1,
              std::ranges::copy(draft.text, bytes).out);
}

void Labels::release(Data* data) {
  if (data->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(data);
}

Labels::Labels(Pairs pairs) {
  Draft draft;
  for (const auto& [name, value] : pairs) draft.append(name, cleaned(value));
  *this = Labels(draft);
}

// Stops when `visit` returns true.
template <class Visit>
void Labels::for_each(Visit visit) const {
  const std::string_view all = text();
  const char* unescaped = all.data() + all.size();
  const bool is_plain = all.empty() || *unescaped == '\0';
  for (size_t at = 0; at < all.size();) {
    const size_t start = all.find('"', at) + 1;
    size_t end = is_plain ? all.find('"', start) : start;
    bool has_escapes = false;
    for (; all[end] != '"'; ++end) {
      if (all[end] != '\\') continue;
      has_escapes = true;
      ++end;
    }
    const std::string_view value = has_escapes ? unescaped : all.substr(start, end - start);
    if (has_escapes) unescaped += value.size() + 1;
    if (visit(all.substr(at, start - 2 - at), value)) return;
    at = end + 2;
  }
}

Labels::Draft Labels::draft_without(std::string_view name) const {
  Draft draft;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name != name) draft.append(its_name, value);
    return false;
  });
  return draft;
}

Labels Labels::with(std::string_view name, std::string_view value) const {
  const bool has_escapes = text().find('\\') != std::string_view::npos;
  Draft draft = has_escapes ? draft_without("") : Draft{std::string(text()), {}};
  draft.append(name, cleaned(value));
  return Labels(draft);
}

Labels Labels::with(std::string_view name, uint64_t value) const {
  return with(name, std::to_string(value));
}

Labels Labels::without(std::string_view name) const { return Labels(draft_without(name)); }

std::string_view Labels::operator[](std::string_view name) const {
  std::string_view found;
  for_each([&](std::string_view its_name, std::string_view value) {
    if (its_name == name) found = value;
    return its_name == name;
  });
  return found;
}

void Labels::copy_to(
    std::initializer_list<std::pair<std::string_view, std::string*>> places) const {
  for_each([&](std::string_view name, std::string_view value) {
    for (const auto& [wanted, place] : places) {
      if (wanted == name) *place = value;
    }
    return false;
  });
}

}  // namespace hca
