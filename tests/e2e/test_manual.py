"""The README and the manual say what the program does. Their commands run on the demo's host."""

import os
import re

import pytest

from demo import showcase
from demo.incidents import INCIDENTS
from demo.scene import Scene
from harness import PROJECT, Exporter, run, run_exporter
from harness.exporter import BINARY
from simulator import PlainHost

MANUAL = sorted((PROJECT / "docs").rglob("*.md"))
PAGES = [showcase.README, PROJECT / "CHANGELOG.md", *MANUAL]
TROUBLESHOOTING = (PROJECT / "docs/troubleshooting.md").read_text()
EXAMPLES = re.findall(r"(?s)```sh\n(.*?)```", TROUBLESHOOTING)

# What a reader must be able to see, by a word of the example.
SHOWN = {
    "sacct ": r"(?s)causes:.*link losses.*hns_0 has 4 PCIe lanes.*--exclude=127.0.0.1 job.sh",
    " measure ": r"(?s)mlx5_0/1 +receive .*congestion: transmit_wait_ticks=\d",
    " top": r"USE +ERRORS +RETRIES +CONGESTION\n(.*\n)*mlx5_0/1 .* \d+% ",
    " doctor": r"mlx5_1",
}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """A daemon that saw the demo's host before every incident, and the flags that read the host."""
    folder = tmp_path_factory.mktemp("node")
    with PlainHost(folder / "sys") as host:
        scene = Scene(host)
        scene.vary_traffic(0)
        flags = [f"--path.sysfs={host.sysfs}", f"--path.procfs={scene.procfs}"]
        flags += [f"--path.state={folder}/state", "--scrape.timeout=2s"]
        with Exporter(flags, folder / "log") as daemon:
            daemon.scrape()
            for incident in INCIDENTS.values():
                steps = incident.play(scene)
                for _ in range(200):
                    next(steps, None)
            host.start_traffic()
            yield daemon, " ".join(flags)


@pytest.mark.parametrize("word", SHOWN)
def test_an_example_shows_what_the_page_says(node, word, tmp_path):
    daemon, flags = node
    programs = {
        "hca-exporter": f'[ "$1" != top ] || set -- top --count=1\nexec {BINARY} {flags} "$@"',
        "sacct": f"echo {daemon.address}",
        "sbatch": 'echo "$@"',
        "srun": '"$@" && grep -q mlx5_0/1 slurm-*.rdma',
        "my-job": "sleep 0.3",
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    assert len(EXAMPLES) == len(SHOWN)
    (example,) = [example for example in EXAMPLES if word in example]
    typed = example.replace("/usr/share/hca-exporter", str(PROJECT / "config"))
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "COLUMNS": "80"}
    result = run("bash", "-c", typed, cwd=tmp_path, env=environment)
    assert result.returncode == 0, result.stderr
    assert re.search(SHOWN[word], result.stdout + result.stderr), result.stdout + result.stderr


def test_the_counters_that_it_names_are_ones_that_measure_shows():
    families = "".join(path.read_text() for path in (PROJECT / "model/families").iterdir())
    shown = re.findall(r'"rdma_(?:port_)?(\w+)_total"(?:(?!Family).)*CounterKind', families, re.S)
    advice = "".join(re.findall(r"(?m)^- `.*", TROUBLESHOOTING))
    named = re.findall(r"`([a-z]+(?:_[a-z]+)+)`", advice)
    assert len(named) > 5
    assert [name for name in named if name not in shown] == []


def test_the_readme_shows_what_the_rack_prints_today():
    def without_times(text):
        moment = r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d"
        lines = re.sub(f"{moment}( - {moment})?", "TIME", text).splitlines()
        # What one read saw is listed by the millisecond, and so in either order.
        return [sorted(re.split("[; ]+", line)) if "; " in line else line for line in lines]

    shown = showcase.EXAMPLE.search(showcase.README.read_text())[0]
    assert without_times(shown) == without_times(showcase.example()), "run scripts/generate-readme"


def test_the_readme_and_the_changelog_are_of_this_release():
    release = run_exporter("--version").stdout.split()[1]
    for page in (showcase.README, PROJECT / "docs/kubernetes.md"):
        assert set(re.findall(r"hca-exporter[-_: ](\d+\.\d+\.\d+)", page.read_text())) == {release}
    assert re.search(r"(?m)^## (.*)", (PROJECT / "CHANGELOG.md").read_text())[1] == release


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((.*?\.md)\)", showcase.README.read_text())
    assert set(MANUAL) - {PROJECT / name for name in listed} == set()


def test_every_link_leads_to_a_file_and_to_its_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", ["configuration.md", "findings.md"])
def test_an_example_of_the_settings_file_is_valid(page, tmp_path):
    (example,) = re.findall(r"(?s)```yaml\n(.*?)```", (PROJECT / "docs" / page).read_text())
    (tmp_path / "settings.yml").write_text(example)
    result = run_exporter("check-config", f"--config.file={tmp_path / 'settings.yml'}")
    assert result.returncode == 0, result.stderr
