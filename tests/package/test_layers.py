"""The linter's check of the direction of includes."""

import pytest

from harness import PROJECT, run


@pytest.mark.parametrize(
    "includes, said",
    [
        ({"exporter/cli": "exporter/admin/api", "exporter/admin/api": "base"}, ""),
        ({"model": "collectors/core"}, "higher layer"),
        ({"exporter/http": "exporter/views/metrics"}, "higher layer"),
        ({"collectors/port": "collectors"}, "higher layer"),
        ({"exporter/admin": "exporter/admin/api", "exporter/admin/api": "exporter/admin"}, "each"),
        ({"exporter/admin/a": "exporter/views", "exporter/views/b": "exporter/admin"}, "each"),
        ({"exporter/new": "exporter/log"}, "needs a place"),
    ],
)
def test_it_names_what_points_the_wrong_way(tmp_path, includes, said):
    for folder, included in includes.items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "a.h").write_text(f'#include "{included}/a.h"\n')
    result = run(PROJECT / "scripts/check_includes.py", tmp_path)
    assert result.returncode == bool(said) and said in result.stderr
