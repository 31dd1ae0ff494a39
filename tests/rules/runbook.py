"""Makes a web page of docs/alerts.md, for the alerts' runbook_url to point at."""

import re
from pathlib import Path

import markdown

_PROJECT = Path(__file__).resolve().parents[2]
PAGE = _PROJECT / "config/prometheus/runbook/alerts.html"

_HEAD = """<!DOCTYPE html>
<!-- Made by scripts/generate from docs/alerts.md. -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hca-exporter: alerts and runbook</title>
<style>
  :root { color-scheme: light dark; }
  body { font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: auto; padding: 1rem; }
  pre { overflow-x: auto; }
  th, td { text-align: left; vertical-align: top; padding-right: 1rem; }
  :target { background: Mark; color: MarkText; }
</style>
"""


def render() -> str:
    source = (_PROJECT / "docs/alerts.md").read_text()
    # The page is served alone, so it names the manual's other pages and does not link to them.
    source = re.sub(r"\[([^]]+)\]\(([\w/-]+\.md)[^)]*\)", r"\1 (`docs/\2`)", source)
    body = markdown.markdown(source, extensions=["fenced_code", "tables", "toc"])
    return f"{_HEAD}{body}\n"


if __name__ == "__main__":
    PAGE.write_text(render())
