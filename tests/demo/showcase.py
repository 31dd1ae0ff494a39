"""Makes the README's picture and examples from the demo's host. scripts/generate-readme runs it."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from demo.incidents import INCIDENTS
from demo.scene import Scene
from harness import PROJECT, Exporter, require_tool, run, run_exporter
from simulator import PlainHost

PICTURE = PROJECT / "docs/status-page.png"
EXAMPLES = re.compile(r"(?s)(?<=```console\n).*?(?=```)")


@contextlib.contextmanager
def troubled_host(*incidents: str) -> Iterator[list[str]]:
    """The demo's host some minutes into these incidents, or all. Yields the flags that read it."""
    with tempfile.TemporaryDirectory() as folder, PlainHost(Path(folder) / "sys") as host:
        scene = Scene(host)
        scene.vary_traffic(0)
        for name in incidents or INCIDENTS:
            steps = INCIDENTS[name].play(scene)
            for _ in range(200):
                next(steps, None)
        host.start_traffic()
        yield [f"--path.sysfs={host.sysfs}", f"--path.procfs={scene.procfs}", "--scrape.timeout=2s"]


def examples(flags: list[str]) -> str:
    environment = os.environ | {"COLUMNS": "80"}
    check = run_exporter("check", *flags).stdout
    top = run_exporter("top", "--count=1", *flags, env=environment).stdout
    return f"$ hca-exporter check\n{check}\n$ hca-exporter top\n{top}"


def take_picture(flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Exporter(flags, Path(folder) / "log") as exporter:
        result = run(
            require_tool("chromium"),
            *"--headless --disable-gpu --disable-component-update --hide-scrollbars".split(),
            *["--no-sandbox"] * (os.geteuid() == 0),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1280,620",
            f"--user-data-dir={folder}/profile",
            f"--screenshot={PICTURE}",
            exporter.url,
        )
        assert result.returncode == 0, result.stderr


def main() -> None:
    readme = PROJECT / "README.md"
    with troubled_host("pcie") as flags:
        text = examples(flags)
        readme.write_text(EXAMPLES.sub(lambda _: text, readme.read_text(), count=1))
        take_picture(flags)


if __name__ == "__main__":
    main()
