#include "exporter/config/yaml_file.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/files.h"
#include "base/text.h"

namespace hca {
namespace {

constexpr int kMaxDepth = 16;
constexpr size_t kMaxNodes = 20'000;
constexpr size_t kMaxDocuments = 16;

// Counts documents without building them. On some malformed input yaml-cpp finds empty documents
// without end, so LoadAll is safe only after this.
class IgnoreEvents : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/, Text /*text*/) override {}
  void OnSequenceStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/,
                       Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*mark*/, Text /*tag*/, YAML::anchor_t /*anchor*/,
                  Style /*style*/) override {}
  void OnMapEnd() override {}
};

std::string_view hint_for(std::string_view message) {
  if (message.starts_with(YAML::ErrorMsg::INVALID_ESCAPE)) {
    return "put a value with backslashes in single quotes";
  }
  if (message.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) {
    return "put a value that starts with * in quotes";
  }
  return "look for a tab, an unclosed quote or uneven indentation";
}

Result<std::vector<YAML::Node>> parse_documents(const std::string& path, const std::string& text) {
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    IgnoreEvents ignore;
    for (size_t count = 0; parser.HandleNextDocument(ignore); ++count) {
      if (count == kMaxDocuments) return failure(path + ": not valid YAML: look for a stray comma");
    }
    return YAML::LoadAll(text);
  } catch (const YAML::DeepRecursion& error) {
    return failure(fmt::format("{}:{}: nested too deeply", path, error.mark.line + 1));
  } catch (const YAML::Exception& error) {
    return failure(fmt::format("{}:{}: not valid YAML ({}): {}", path, error.mark.line + 1,
                               clean_text(error.msg), hint_for(error.msg)));
  }
}

// Valid YAML that does not mean what it looks like. In a pattern it would silently match nothing.
std::string_view lookalike_in(const YAML::Node& node) {
  if (node.Tag().size() > 1 && node.Tag().starts_with('!')) {
    return "YAML takes a word that starts with ! for a tag: put it in quotes";
  }
  const std::string& text = node.Scalar();
  if (text.find("\u00a0") != std::string::npos) return "found a no-break space: use a plain one";
  const auto opens = [&](std::string_view quote) { return text.starts_with(quote); };
  if (std::ranges::any_of(split("\u2018 \u201c \u201d \u201e", " "), opens)) {
    return "found curly quotes: use straight ones";
  }
  return {};
}

}  // namespace

Result<YamlFile> YamlFile::load(const std::string& path) {
  auto text = read_all(path, kMaxBytes);
  if (!text) return failure_in(path, text.error());
  // yaml-cpp does not end a line at a lone CR, so a first comment would swallow the whole file.
  if (text->find('\n') == std::string::npos) std::ranges::replace(*text, '\r', '\n');
  const auto documents = parse_documents(path, *text);
  if (!documents) return failure(documents.error());

  std::vector<YamlFile> filled;
  for (const YAML::Node& document : *documents) {
    if (!document.IsNull()) filled.push_back(YamlFile(path, document));
  }
  if (filled.empty()) return YamlFile(path, YAML::Node());
  if (filled.size() > 1) {
    return filled[1].mistake(filled[1].root(), "",
                             "a second document starts here: look for --- or uneven indentation");
  }
  size_t nodes_left = kMaxNodes;
  return filled[0].check_shape(filled[0].root(), 0, nodes_left).map([&] { return filled[0]; });
}

Result<void> YamlFile::check_shape(const YAML::Node& node, int depth, size_t& nodes_left) const {
  if (depth > kMaxDepth || nodes_left-- == 0) {
    return mistake(node, "", "too large or too deeply nested once aliases are expanded");
  }
  if (const auto trap = lookalike_in(node); !trap.empty()) return mistake(node, "", trap);
  std::set<std::string> keys;
  for (const auto& entry : node) {
    if (node.IsMap()) {
      const auto key = line_of(entry.first, "");
      if (!key) return failure(key.error());
      if (auto checked = check_shape(entry.first, depth, nodes_left); !checked) return checked;
      if (!keys.insert(*key).second) return mistake(entry.first, *key, "this key is repeated");
    }
    const YAML::Node child = node.IsMap() ? entry.second : YAML::Node(entry);
    if (auto checked = check_shape(child, depth + 1, nodes_left); !checked) return checked;
  }
  return {};
}

Result<std::string> YamlFile::line_of(const YAML::Node& node, std::string_view key) const {
  if (!node.IsScalar()) return mistake(node, key, "expected a single value");
  // An unclosed quote swallows the rest of the file, whose last line break ends up in the value.
  const std::string& text = node.Scalar();
  if (text.ends_with(' ') || text.find_first_of(std::string("\n\r\0", 3)) != std::string::npos) {
    return mistake(node, key, "expected one line with no space at its end: is a quote unclosed?");
  }
  return text;
}

tl::unexpected<Error> YamlFile::mistake(const YAML::Node& at, std::string_view key,
                                        std::string_view message) const {
  constexpr size_t kQuoted = 120;
  return failure(fmt::format("{}:{}: {}{}{}", path_, at.Mark().line + 1,
                             clean_text(key.substr(0, kQuoted)), key.empty() ? "" : ": ", message));
}

}  // namespace hca
