#include "exporter/status/status_page.h"

#include <fmt/format.h>

namespace hca {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hca-exporter</title>
<style>
:root { color-scheme: light dark; --text: #1b1f24; --page: #fff; --dim: #57606a; --line: #d8dee4;
  --good: #1a7f37; --bad: #b3261e; --alarm: #fdeceb; --link: #0550ae }
@media (prefers-color-scheme: dark) { :root { --text: #e6edf3; --page: #11151a; --dim: #9aa4af;
  --line: #30363d; --good: #56d364; --bad: #ff8a80; --alarm: #331a1a; --link: #79b8ff } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--page);
  max-width: 76rem; margin: 0 auto; padding: 1rem 1.25rem 3rem }
h1 { font-size: 1.5rem; margin-bottom: .25rem } h2 { font-size: 1.1rem; margin: 1.75rem 0 .5rem }
h3 { font-size: 1em; margin: .2rem 0 }
a { color: var(--link) } small, th, .neutral { color: var(--dim) } small { font-weight: 400 }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid var(--line);
  white-space: nowrap; unicode-bidi: plaintext }
td:last-child { white-space: normal }
td:first-child::before { content: "\25CB"; display: inline-block; width: 1.5em }
.good td:first-child::before { content: "\25CF"; color: var(--good) }
.bad td:first-child::before { content: "\25B2"; color: var(--bad) }
.bad { background: var(--alarm) }
article { border-left: 3px solid var(--line); padding: .3rem .8rem; margin: .6rem 0;
  overflow-wrap: anywhere }
article.bad { border-color: var(--bad) } article.neutral { color: var(--text) } p { margin: .2rem 0 }
</style>
)";

// In the order of Overview::Mood.
constexpr auto kMoodClasses = std::to_array<std::string_view>({"good", "neutral", "bad"});

std::string_view class_of(Overview::Mood mood) {
  return kMoodClasses.at(static_cast<size_t>(mood));
}

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string table_html(const Overview::Table& table) {
  std::string html =
      fmt::format("<h2>{}</h2>\n<div class=\"scroll\"><table>\n<tr><th>{}</th></tr>\n", table.title,
                  fmt::join(table.columns, "</th><th>"));
  for (const Overview::Row& row : table.rows) {
    html += fmt::format("<tr class=\"{}\">", class_of(row.mood));
    for (const std::string& cell : row.cells) html += fmt::format("<td>{}</td>", escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string obstacles_html(const std::vector<Overview::Obstacle>& obstacles) {
  std::string html = obstacles.empty() ? "" : "<h2>Obstacles</h2>\n";
  for (const Overview::Obstacle& obstacle : obstacles) {
    const std::string fix = obstacle.fix.empty() ? "" : "<p>Fix: " + escaped(obstacle.fix) + "</p>";
    html +=
        fmt::format("<article class=\"{}\"><h3>{}</h3>{}<p><small>{}<br>{}</small></p></article>\n",
                    class_of(obstacle.mood), escaped(obstacle.cause), fix, escaped(obstacle.where),
                    escaped(obstacle.subjects));
  }
  return html;
}

}  // namespace

std::string status_page(const Overview& overview, std::string_view telemetry_path,
                        std::string_view version) {
  std::string html(kHead);
  html +=
      fmt::format("<h1>hca-exporter <small>{}</small></h1>\n<p>{} <a href=\"{}\">Metrics</a></p>\n",
                  version, escaped(overview.summary), escaped(telemetry_path));
  for (const Overview::Table& table : overview.tables) {
    // What is in the way comes before the long list of what works.
    if (&table == &overview.tables.back()) html += obstacles_html(overview.obstacles);
    html += table_html(table);
  }
  return html + "</html>\n";
}

}  // namespace hca
