#include "exporter/remote/named_host.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/numbers.h"
#include "base/text.h"
#include "exporter/remote/host_list.h"

namespace hca::remote {
namespace {

constexpr std::string_view kUsualPort = ":9791";
constexpr size_t kLongestPath = 200;

// Each part keeps its punctuation.
struct ListItem {
  std::string_view scheme{}, names{}, port{}, path{};
};

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(lower_case(text), [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ||
           marks.find(c) != std::string_view::npos;
  });
}

bool is_address(int family, std::string_view text) {
  in6_addr bytes{};
  return ::inet_pton(family, std::string(text).c_str(), &bytes) == 1;
}

// The address with any zone, or nothing if `text` is no IPv6 address.
std::string_view ipv6_in(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  constexpr size_t kLongest = 70;
  const bool is_one = text.size() <= kLongest && is_made_of(text, ":.%_-") &&
                      is_address(AF_INET6, text.substr(0, text.find('%')));
  return is_one ? text : "";
}

Result<ListItem> parse_item(std::string_view text) {
  ListItem item;
  if (const size_t mark = text.find("://"); mark != std::string_view::npos) {
    item.scheme = text.substr(0, mark + 3);
    text.remove_prefix(item.scheme.size());
    if (!has_word("http:// https://", lower_case(item.scheme)))
      return failure("expected http or https");
  }
  item.names = text.substr(0, text.find('/'));
  item.path = text.substr(item.names.size());
  if (item.path.size() > kLongestPath || !is_made_of(item.path, "/._~%:+=-")) {
    return failure("expected a short path, with no query");
  }
  const size_t colon = item.names.rfind(':');
  if (colon != std::string_view::npos && ipv6_in(item.names).empty()) {
    item.port = item.names.substr(colon);
    item.names.remove_suffix(item.port.size());
    const uint64_t number = parse_decimal(item.port.substr(1)).value_or(0);
    if (number == 0 || number > UINT16_MAX || item.port.size() > 6 || !is_made_of(item.port, ":")) {
      return failure("expected a port from 1 to 65535");
    }
  }
  return item;
}

Result<std::vector<ListItem>> parse_items(std::string_view list) {
  std::vector<ListItem> items;
  for (const std::string_view text : list_items(list)) {
    const auto item = parse_item(text);
    if (!item) return failure(item.error());
    items.push_back(*item);
  }
  if (items.empty()) return failure("it names no host");
  for (size_t i = items.size() - 1; i > 0; --i) {
    ListItem& earlier = items[i - 1];
    if (!items[i].scheme.empty() || !earlier.port.empty() || !earlier.path.empty()) continue;
    earlier.port = items[i].port;
    earlier.path = items[i].path;
  }
  for (size_t i = 1; i < items.size(); ++i) {
    if (items[i].scheme.empty()) items[i].scheme = items[i - 1].scheme;
  }
  return items;
}

// The resolver would take 4711 or 10.0.0.010 for an address that nobody meant.
Result<void> check_name(std::string_view name) {
  if (name.empty() || name.starts_with('-') || !is_made_of(name, "._-"))
    return not_a("a host's name", name);
  const bool is_numeric = name.find_first_not_of("0123456789.") == std::string_view::npos;
  if (is_numeric && !is_address(AF_INET, name)) return not_a("a host's name or address", name);
  return {};
}

// People paste the address that Prometheus or their browser has.
std::string_view path_before_api(std::string_view path) {
  for (const std::string_view end : {"/", "/metrics", "/api/v1/host", "/api/v1/events"}) {
    if (path.ends_with(end)) path.remove_suffix(end.size());
  }
  return path;
}

NamedHost host_of(const ListItem& item, std::string_view name, bool uses_tls) {
  const std::string_view ipv6 = ipv6_in(name);
  std::string in_url = ipv6.empty() ? lower_case(name) : fmt::format("[{}]", ipv6);
  if (const size_t zone = in_url.find('%'); zone != std::string::npos && item.scheme.empty()) {
    in_url.insert(zone + 1, "25");
  }
  const std::string_view usual_scheme = uses_tls ? "https://" : "http://";
  const bool needs_brackets = !ipv6.empty() && !item.port.empty();
  return {fmt::format("{}{}{}{}", item.scheme,
                      needs_brackets ? fmt::format("[{}]", ipv6) : std::string(name), item.port,
                      item.path),
          std::string(ipv6.empty() ? name : ipv6),
          fmt::format("{}{}{}{}", lower_case(item.scheme.empty() ? usual_scheme : item.scheme),
                      in_url, item.scheme.empty() && item.port.empty() ? kUsualPort : item.port,
                      path_before_api(item.path))};
}

Result<void> add_list(std::string_view list, bool uses_tls, std::vector<NamedHost>& hosts) {
  const auto items = parse_items(list);
  if (!items) return failure(items.error());
  for (const ListItem& item : *items) {
    if (!ipv6_in(item.names).empty() && hosts.size() < kMostHosts) {
      hosts.push_back(host_of(item, item.names, uses_tls));
      continue;
    }
    const auto names = expand_item(item.names, kMostHosts - std::min(hosts.size(), kMostHosts));
    if (!names) return failure(names.error());
    for (const std::string& name : *names) {
      if (auto checked = check_name(name); !checked) return checked;
      hosts.push_back(host_of(item, name, uses_tls));
    }
  }
  return {};
}

bool is_path(std::string_view operand) {
  return operand.find("://") == std::string_view::npos &&
         (operand.find('/') != std::string_view::npos || operand.ends_with(".json"));
}

}  // namespace

Result<std::vector<NamedHost>> parse_hosts(const std::vector<std::string>& operands,
                                           bool uses_tls) {
  constexpr size_t kQuoted = 80;
  std::vector<NamedHost> hosts;
  for (const std::string& operand : operands) {
    if (is_path(operand)) {
      hosts.push_back({printable(operand), operand});
    } else if (operand.find('@') != std::string::npos) {
      // It is not quoted, since it may hold a password.
      return failure(
          "a host cannot have a user or a password in it; use --remote.username and "
          "--remote.password-file");
    } else if (const auto added = add_list(operand, uses_tls, hosts); !added) {
      return failure_in("'" + printable(operand.substr(0, kQuoted)) + "'", added.error());
    }
  }
  std::set<std::string> seen;
  std::erase_if(hosts, [&](const NamedHost& host) {
    return !seen.insert(host.is_recording() ? host.node : host.url).second;
  });
  return hosts;
}

}  // namespace hca::remote
