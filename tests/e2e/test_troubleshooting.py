"""Runs the commands of the README and the troubleshooting page on the demo's host."""

import os
import re

import pytest

from demo.showcase import EXAMPLES, examples, troubled_host
from harness import PROJECT, run
from harness.exporter import BINARY

PAGE = (PROJECT / "docs/troubleshooting.md").read_text()
COMMANDS = "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE)).splitlines()

# What a reader must be able to see, by a word of the command.
SHOWN = {
    " check": r"(?s)^(WARNING|CRITICAL): (?=.*mlx4_0/1 has saturated)(?=.*hns_0 has 4 PCIe lanes)",
    " measure ": r"(?s)mlx5_0/1 +receive .*congestion: transmit_wait_ticks=\d",
    " top": r"USE +ERRORS +RETRIES +CONGESTION\n(.*\n)*mlx5_0/1 .* \d+% ",
    " scrape ": r'rdma_port_link_downed_total\{device="mlx5_0",port="1"\} [1-9]',
    " doctor": r"mlx5_1",
    "srun ": r"mlx5_0/1 +receive",
}


@pytest.fixture(scope="module")
def node():
    with troubled_host() as flags:
        yield " ".join(flags)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_shows_what_the_page_says(node, command, tmp_path):
    programs = {
        "hca-exporter": f'[ "$1" != top ] || set -- top --count=1\nexec {BINARY} {node} "$@"',
        "srun": '"$@" && cat slurm-*.rdma',
        "my-job": "sleep 0.3",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (shown,) = [pattern for word, pattern in SHOWN.items() if word in command]
    typed = command.replace("/usr/share/hca-exporter", str(PROJECT / "config"))
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "COLUMNS": "80"}
    result = run("bash", "-c", typed, cwd=tmp_path, env=environment)
    assert re.search(shown, result.stdout + result.stderr), result.stdout + result.stderr


def test_the_counters_that_it_names_are_ones_that_measure_shows():
    families = "".join(path.read_text() for path in (PROJECT / "model/families").iterdir())
    shown = re.findall(r'"rdma_(?:port_)?(\w+)_total"(?:(?!Family).)*CounterKind', families, re.S)
    named = re.findall(r"`([a-z]+(?:_[a-z]+)+)`", PAGE.partition("## Measuring")[0])
    assert len(named) > 5
    assert [name for name in named if name not in shown] == []


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\((.*?\.md)\)", (PROJECT / "docs/README.md").read_text()))
    pages = {str(page.relative_to(PROJECT / "docs")) for page in (PROJECT / "docs").rglob("*.md")}
    assert pages - listed == {"README.md"}


def test_the_readme_shows_what_check_and_top_print_today():
    def without_figures(text):
        return re.sub(r"[\d. ]+", " ", text)

    with troubled_host("pcie") as flags:
        printed = examples(flags)
    shown = EXAMPLES.search((PROJECT / "README.md").read_text())[0]
    assert without_figures(shown) == without_figures(printed), "run scripts/generate-readme"
