#include "exporter/http/web_config.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/numbers.h"
#include "base/text.h"
#include "exporter/config/yaml_file.h"
#include "exporter/http/toolkit_values.h"

namespace hca {
namespace {

constexpr size_t kLargestPemFile = size_t{1024} * 1024;

bool given(const YAML::Node& node) { return node.IsDefined() && !node.IsNull(); }

// Reads on past a mistake, and keeps the first.
class Parser {
 public:
  Parser(const YamlFile& file, const std::string& path,
         const std::function<void(const std::string&)>& about_to_read)
      : file_(file),
        directory_(std::filesystem::path(path).parent_path()),
        about_to_read_(about_to_read) {}

  Result<WebConfig> parse() {
    const YAML::Node& root = file_.root();
    WebConfig config;
    if (is_section(root, "", "tls_server_config http_server_config basic_auth_users rate_limit")) {
      config = {tls(root["tls_server_config"]), users(root["basic_auth_users"]),
                http(root["http_server_config"]), rate_limit(root["rate_limit"]), notices_};
    }
    if (mistake_) return failure(*mistake_);
    return config;
  }

 private:
  void reject(const YAML::Node& at, std::string_view key, std::string_view message) {
    if (!mistake_) mistake_ = file_.mistake(at, key, message).value();
  }

  bool is_mapping(const YAML::Node& node, std::string_view key) {
    if (given(node) && !node.IsMap()) reject(node, key, "expected keys and values");
    return given(node) && node.IsMap() && node.size() > 0;
  }

  bool is_section(const YAML::Node& node, std::string_view key, std::string_view known) {
    if (!is_mapping(node, key)) return false;
    for (const auto& entry : node) {
      const std::string& name = entry.first.Scalar();
      if (!has_word(known, name)) {
        reject(entry.first, name, "unknown key; expected one of: " + std::string(known));
      }
    }
    return true;
  }

  std::string line(const YAML::Node& node, std::string_view key) {
    if (!given(node)) return "";
    auto text = file_.line_of(node, key);
    if (!text && !mistake_) mistake_ = text.error();
    return text.value_or("");
  }

  bool is_on(const YAML::Node& node, std::string_view key, bool fallback) {
    if (given(node) && !YAML::convert<bool>::decode(node, fallback)) {
      reject(node, key, "expected true or false");
    }
    return fallback;
  }

  template <class T, size_t kCount>
  T choice(const YAML::Node& node, std::string_view key,
           const std::array<toolkit::Choice<T>, kCount>& choices, T fallback = {}) {
    const std::string name = line(node, key);
    std::string expected = "expected one of:";
    for (const auto& [known, meaning] : choices) {
      if (known == name) return meaning;
      expected.append(" ").append(known);
    }
    if (!name.empty()) reject(node, key, expected);
    return fallback;
  }

  // Replaces `joined`, unless the list is absent or empty.
  void join_choices(const YAML::Node& section, const char* key, const auto& choices,
                    std::string& joined) {
    const YAML::Node list = section[key];
    if (!given(list)) return;
    if (!list.IsSequence()) return reject(list, key, "expected a list of names");
    if (list.size() > 0) joined.clear();
    for (const YAML::Node& item : list) {
      const std::string_view name = choice(item, key, choices);
      if (name.empty() || std::ranges::count(split(joined, ":"), name) > 0) continue;
      joined.append(joined.empty() ? "" : ":").append(name);
    }
  }

  // Written out under `key`, or in the file that `key`_file names, relative to this one.
  std::string pem(const YAML::Node& section, const std::string& key, bool needed) {
    const std::string file_key = key + "_file";
    const std::string name = line(section[file_key], file_key);
    // As in exporter-toolkit, an empty text counts as none.
    if (given(section[key]) && !section[key].Scalar().empty()) {
      if (!name.empty()) reject(section[key], key, "give this or " + file_key + ", not both");
      return section[key].Scalar();
    }
    if (name.empty()) {
      if (needed) reject(section, file_key, "missing");
      return "";
    }
    const std::string path = directory_ / name;
    about_to_read_(path);
    auto text = read_all(path, kLargestPemFile);
    if (!text) reject(section[file_key], file_key, path + ": " + text.error().message);
    return text.value_or("");
  }

  std::vector<std::string> allowed_names(const YAML::Node& list, const ClientAuth& auth) {
    constexpr std::string_view kKey = "client_allowed_sans";
    std::vector<std::string> names;
    if (!given(list)) return names;
    if (!list.IsSequence() || list.size() == 0) {
      reject(list, kKey, "expected a list of names");
      return names;
    }
    if (!auth.require) {
      reject(list, kKey, "needs client_auth_type: RequireAndVerifyClientCert");
    } else if (!auth.verify) {
      notices_.emplace_back(
          "client_allowed_sans: anyone can make a certificate with such a name, unless "
          "client_auth_type is RequireAndVerifyClientCert");
    }
    for (const YAML::Node& name : list) names.push_back(line(name, kKey));
    return names;
  }

  TlsContext tls(const YAML::Node& section) {
    if (!is_section(section, "tls_server_config",
                    "cert_file key_file client_ca_file cert key client_ca client_auth_type "
                    "client_allowed_sans min_version max_version cipher_suites curve_preferences "
                    "prefer_server_cipher_suites")) {
      return nullptr;
    }
    const auto version = [&](const char* key, int fallback) {
      return choice(section[key], key, toolkit::kVersions, fallback);
    };
    const auto auth =
        choice(section["client_auth_type"], "client_auth_type", toolkit::kClientAuthTypes);
    TlsSettings settings{.certificate = pem(section, "cert", true),
                         .key = pem(section, "key", true),
                         .client_ca = pem(section, "client_ca", auth.verify),
                         .client_auth = auth,
                         .allowed_names = allowed_names(section["client_allowed_sans"], auth),
                         .min_version = version("min_version", TLS1_2_VERSION),
                         .max_version = version("max_version", TLS1_3_VERSION),
                         .prefer_server_ciphers = is_on(section["prefer_server_cipher_suites"],
                                                        "prefer_server_cipher_suites", true)};
    join_choices(section, "cipher_suites", toolkit::kCipherSuites, settings.ciphers);
    join_choices(section, "curve_preferences", toolkit::kCurves, settings.curves);
    if (settings.min_version < TLS1_2_VERSION) {
      settings.min_version = TLS1_2_VERSION;
      notices_.emplace_back("min_version: nothing older than TLS 1.2 is offered");
    }
    if (!settings.client_ca.empty() && !auth.request) {
      reject(section, "client_auth_type", "a client CA has no effect unless this asks for one");
    }
    if (settings.min_version > settings.max_version) {
      reject(section["max_version"], "max_version", "is below min_version, or below TLS12");
    }
    const auto context = make_tls_context(settings);
    if (!context) reject(section, "tls_server_config", context.error().message);
    return context.value_or(nullptr);
  }

  BasicAuth::Users users(const YAML::Node& section) {
    BasicAuth::Users hashes;
    if (!is_mapping(section, "basic_auth_users")) return hashes;
    for (const auto& entry : section) {
      const std::string& user = entry.first.Scalar();
      hashes[user] = line(entry.second, user);
      if (user.find(':') != user.npos) reject(entry.first, user, "a name cannot hold a colon");
      if (!is_bcrypt_hash(hashes[user])) {
        reject(entry.first, user, "expected a bcrypt hash, as from: htpasswd -nBC 10 NAME");
      }
    }
    return hashes;
  }

  NameValues http(const YAML::Node& section) {
    NameValues headers;
    if (!is_section(section, "http_server_config", "headers http2")) return headers;
    if (is_on(section["http2"], "http2", false)) {
      notices_.emplace_back("http2: only HTTP/1.1 is served, which every client falls back to");
    }
    if (!is_section(section["headers"], "headers",
                    "Content-Security-Policy Strict-Transport-Security X-Content-Type-Options "
                    "X-Frame-Options X-XSS-Protection")) {
      return headers;
    }
    for (const auto& entry : section["headers"]) {
      const std::string& name = entry.first.Scalar();
      const std::string value = line(entry.second, name);
      // Every reply has that one already, with the only value that it can have.
      if (!value.empty() && name != "X-Content-Type-Options") headers.emplace_back(name, value);
    }
    return headers;
  }

  RateLimit rate_limit(const YAML::Node& section) {
    if (!is_section(section, "rate_limit", "interval burst")) return {};
    const auto interval = toolkit::parse_duration(line(section["interval"], "interval"));
    const uint64_t burst = parse_decimal(line(section["burst"], "burst")).value_or(0);
    if (!interval) {
      reject(section["interval"], "interval", "expected a duration, such as 1s or 100ms");
    } else if (interval->count() > 0 && burst == 0) {
      reject(section, "burst", "expected a number above 0, or every request would be refused");
    }
    return {interval.value_or(Duration(0)), static_cast<double>(burst)};
  }

  const YamlFile& file_;
  std::filesystem::path directory_;
  const std::function<void(const std::string&)>& about_to_read_;
  std::optional<Error> mistake_;
  std::vector<std::string> notices_;
};

}  // namespace

Result<WebConfig> load_web_config(const std::string& path,
                                  const std::function<void(const std::string&)>& about_to_read) {
  about_to_read(path);
  return YamlFile::load(path).and_then(
      [&](const YamlFile& file) { return Parser(file, path, about_to_read).parse(); });
}

}  // namespace hca
