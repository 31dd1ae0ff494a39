"""What is particular to a driver stands in its folder of collectors/drivers/."""

import re

import pytest

from harness import PROJECT

NEUTRAL = [
    "base",
    "exporter",
    "model",
    *(f"collectors/{name}" for name in "core kernel control discovery".split()),
    *(f"collectors/{name}" for name in "port counters cable pcie workload host".split()),
]
ROWS = [folder / f"{folder.name}.h" for folder in PROJECT.glob("collectors/drivers/*/")]
TABLE = "".join(row.read_text() for row in ROWS)
NAMES = sorted(set(" ".join(re.findall(r'\.(?:name|bus_drivers) = "(.*?)"', TABLE)).split()))
# A comment, a character, or a string with those that continue it.
NOT_CODE = re.compile(r"""//.*|'\\?.'|R"(\w*)\([\s\S]*?\)\1"|(?:"(?:\\.|[^"\\\n])*"\s*)+""")


def drivers_named_in(source):
    """Comments, examples and sentences may name a driver, but no identifier or other string."""

    def keep_words(match):
        text = match[0].strip()
        is_list = re.fullmatch(r'["\s\w./*?-]*', text) and not text.endswith('."')
        return f" {text} " if text.startswith('"') and is_list else " "

    code = NOT_CODE.sub(keep_words, re.sub(r'\.example = ".*"', "", source))
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", code).lower()
    return [name for name in NAMES if re.search(rf"(?<![a-z0-9]){name}(?![a-z0-9])", words)]


@pytest.mark.parametrize(
    "source, found",
    [
        ('if (device.driver == "hfi1") return;', ["hfi1"]),
        ('split("qib efa", " ")', ["efa", "qib"]),
        ("constexpr auto kMlx5Ids = 1;", ["mlx5"]),
        ('#include "collectors/drivers/hns/hns.h"', ["hns"]),
        ('int device = 0;  // mlx5 does so\nhelp = "Blocks, or bits on mlx5.";', []),
    ],
)
def test_the_search_finds_names_but_not_prose(source, found):
    assert drivers_named_in(source) == found


def test_vendor_neutral_code_names_no_driver():
    files = [file for folder in NEUTRAL for file in (PROJECT / folder).rglob("*.[ch]*")]
    found = {str(file.relative_to(PROJECT)): drivers_named_in(file.read_text()) for file in files}
    assert len(files) > 50 and len(ROWS) > 10
    # The format of a kernel request belongs to the Kernel, even if only one driver answers it.
    found.pop("collectors/kernel/live/fwctl.cpp")
    assert {file: names for file, names in found.items() if names} == {}
