"""Help, suggestions, the manual page and completion, for every command that there is."""

import os
import re
import shlex

import pytest

from harness import PROJECT, require_tool, run, run_exporter
from harness.exporter import BINARY


def flags_in(text):
    return set(re.findall(r"(?m)(?:^  |, )(--[a-z][\w.-]*\w)", text))


@pytest.fixture(scope="module")
def helps():
    listed = re.search(r"(?s)Commands:\n(.*?)\n\n", run_exporter("--help").stdout)[1]
    commands = re.findall(r"(?m)^  (\S+)", listed)
    assert {"serve", "scrape", "doctor", "check-config", "disarm"} <= set(commands)
    return {command: run_exporter(command, "--help").stdout for command in commands}


def test_help_and_version():
    usage, version = run_exporter("--help"), run_exporter("--version")
    assert usage.returncode == version.returncode == 0
    for word in ("check-config", "--web.listen-address", ":9791", "--no-collector.counters"):
        assert word in usage.stdout
    assert run_exporter("help").stdout == run_exporter("-h").stdout == usage.stdout
    assert re.fullmatch(
        r"hca-exporter [\d.]+ \(commit ([0-9a-f]{12,}(-dirty)?|unknown)\)", version.stdout.strip()
    )


def test_each_command_has_a_short_help_whose_example_is_understood(helps):
    for command, text in helps.items():
        assert text == run_exporter("help", command).stdout
        assert command == "serve" or len(text.splitlines()) <= 50, command
        assert [line for line in text.splitlines() if len(line) > 80 and "--no-" not in line] == []
        example = shlex.split(re.search(r"Example:\n  hca-exporter (.*)", text)[1])
        assert example[0] == command
        used = {word.split("=")[0] for word in example if re.match(r"--\w", word)}
        assert used <= flags_in(text + helps["serve"]), command


def test_the_help_of_serve_lists_every_setting(helps):
    reference = (PROJECT / "docs/settings.md").read_text()
    settings = set(re.findall(r"(?m)^\| `(--[\w.-]+)`", reference))
    assert len(settings) > 20 and settings <= flags_in(helps["serve"])


@pytest.mark.parametrize("command", ["scrape", "doctor", "check-config", "disarm"])
def test_a_released_command_takes_any_setting_before_or_after_it(command, host, tmp_path):
    host.add("mlx5")
    flags = [f"--path.sysfs={host.sysfs}", "--path.state", tmp_path, "--web.listen-address=:1"]
    for arguments in ([command, *flags], [*flags, command], [*flags, "--", command]):
        assert run_exporter(*arguments).returncode == 0


@pytest.mark.parametrize(
    "typed, advice",
    [
        ("docter", "did you mean 'doctor'?"),
        ("scarpe", "did you mean 'scrape'?"),
        ("Doctor", "did you mean 'doctor'?"),
        ("checkconfig", "did you mean 'check-config'?"),
        ("help docter", "did you mean 'doctor'?"),
        ("frobnicate", "no command 'frobnicate'; see --help"),
        ("scrape --scrape.timeuot=5s", "did you mean --scrape.timeout?"),
        ("--scrape.timeuot 5s", "did you mean --scrape.timeout?"),
        ("--web.listen_address=:1", "did you mean --web.listen-address?"),
        ("--listen-address=:1", "did you mean --web.listen-address?"),
        ("-config.file=x", "did you mean --config.file?"),
        ("--no-colector.ports", "did you mean --no-collector.ports?"),
        ("--verison", "did you mean --version?"),
        ("doctor --zzz", "doctor has no flag --zzz; see hca-exporter doctor --help"),
        ("scrape mlx5_0", "'mlx5_0' is not expected"),
        ("scrape --" + "x" * 5000, "has no flag"),
    ],
    ids=lambda text: text[:30],
)
def test_a_slip_gets_a_suggestion(typed, advice):
    result = run_exporter(*typed.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert advice in result.stderr


def test_words_from_a_fixed_list_may_be_in_any_case(tmp_path):
    file = tmp_path / "settings.yml"
    file.write_text("log: {level: WARN, format: Json}\ncollector: {ports: {enabled: oFF}}\n")
    assert run_exporter("check-config", f"--config.file={file}").returncode == 0
    assert "Loud" in run_exporter("check-config", "--log.level=Loud").stderr


def test_the_manual_page_has_every_command_and_flag(helps):
    page = PROJECT / "packaging/hca-exporter.1"
    wide = os.environ | {"MANWIDTH": "400"}
    result = run(require_tool("man"), "--warnings", "-l", page, env=wide)
    assert not result.stderr
    for command, text in helps.items():
        for word in [f"hca-exporter {command} ", *flags_in(text)]:
            assert word in result.stdout


def completions(typed, directory):
    line = f"hca-exporter {typed}"
    script = f"""
        source /usr/share/bash-completion/bash_completion
        source {PROJECT}/packaging/completion.bash
        COMP_LINE=$0 COMP_POINT=${{#0}} COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _hca_exporter hca-exporter
        echo "${{COMPREPLY[@]}}"
    """
    # As bash splits them: `=` is a word of its own.
    words = re.findall(r"=|[^= ]+", line) + [""] * line.endswith(" ")
    path = f"{BINARY.parent}:{os.environ['PATH']}"
    return set(
        run("bash", "-c", script, line, *words, cwd=directory, env={"PATH": path}).stdout.split()
    )


def test_bash_completes_every_command_and_flag(helps, tmp_path):
    assert completions("", tmp_path) == set(helps)
    for command, text in helps.items():
        assert completions(f"{command} --", tmp_path) >= flags_in(text)


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("scrape --web.l", {"--web.listen-address"}),
        ("--no-collector.mlx5_c", {"--no-collector.mlx5_commands"}),
        ("--collector.pcie d", {"doctor", "disarm"}),
        ("scrape d", set()),
        ("--log.format ", {"logfmt", "json"}),
        ("--log.level=w", {"warn"}),
        ("--admin.allow=", {"reset", "fault"}),
        ("--config.file=se", {"settings.yml"}),
        ("--scrape.timeout ", set()),
    ],
)
def test_bash_completes_values(typed, offered, tmp_path):
    (tmp_path / "settings.yml").touch()
    assert completions(typed, tmp_path) == offered
