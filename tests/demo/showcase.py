"""Makes the README's example and picture from the demos. scripts/generate-readme runs it."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from harness import PROJECT, fetch, free_port, require_tool, run, wait_until

README = PROJECT / "README.md"
PICTURE = PROJECT / "docs/status-page.png"
EXAMPLE = re.compile(r"(?s)(?<=```console\n).*?(?=```)")
# The causes, the victims and the silent host, without the timeline that follows them.
_LINES_OF_EVENTS = 4


@contextlib.contextmanager
def _demo(port: int, *flags: str) -> Iterator[str]:
    """Yields what it prints before it offers commands for another terminal."""
    command = [sys.executable, "-B", "-m", "demo", f"--web.listen-address=127.0.0.1:{port}", *flags]
    environment = os.environ | {"PYTHONPATH": str(PROJECT / "tests")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as demo:
        assert demo.stdout
        try:
            printed = ""
            while (line := demo.stdout.readline()) and "another terminal" not in line:
                printed += line
            assert line, f"the demo ended after: {printed}"
            yield printed
        finally:
            demo.terminate()
            demo.wait()


def example() -> str:
    """The rack's `check` and the start of its `events`, as they read on the usual port."""
    port = free_port()
    with _demo(port, "--rack") as printed:
        check, events = re.split(r"(?m)^(?=\$ )", printed.replace(f":{port}", ""))[1:3]
    command, *lines = events.splitlines(keepends=True)
    start = "".join(lines[:_LINES_OF_EVENTS])
    return f"{check}{command.strip()} | head -n {_LINES_OF_EVENTS}\n{start}"


def take_picture() -> None:
    port = free_port()
    url = f"http://127.0.0.1:{port}/"
    flags = ["--incident=optic", "--incident=pcie", "--admin.listen-address=127.0.0.1:0"]
    with _demo(port, *flags), tempfile.TemporaryDirectory() as profile:
        wait_until(lambda: "has lost 4.5 dB" in fetch(url).text, "the optic to fade", 60)
        result = run(
            require_tool("chromium"),
            *"--headless --disable-gpu --disable-component-update --hide-scrollbars".split(),
            *["--no-sandbox"] * (os.geteuid() == 0),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1280,1090",
            f"--user-data-dir={profile}",
            f"--screenshot={PICTURE}",
            url,
        )
        assert result.returncode == 0, result.stderr


def main() -> None:
    text = example()
    README.write_text(EXAMPLE.sub(lambda _: text, README.read_text(), count=1))
    take_picture()


if __name__ == "__main__":
    main()
