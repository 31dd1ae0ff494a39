"""Where the build takes a library from, and what it knows of the commit."""

import hashlib
import shutil
from pathlib import Path

import pytest

from harness import PROJECT, run


@pytest.fixture
def configure(tmp_path):
    """Configures a project that needs one library, which is on offer as an archive."""
    (tmp_path / "answer-1.0").mkdir()
    (tmp_path / "answer-1.0/answer.c").write_text("int answer(void) { return 42; }\n")
    (tmp_path / "main.c").write_text("int answer(void);\nint main(void) { return answer(); }\n")
    archive = Path(shutil.make_archive(tmp_path / "answer", "gztar", tmp_path, "answer-1.0"))

    def call(digest=hashlib.sha256(archive.read_bytes()).hexdigest()):
        (tmp_path / "CMakeLists.txt").write_text(
            f"""cmake_minimum_required(VERSION 3.22)
            project(test C)
            include("{PROJECT}/cmake/library.cmake")
            hca_library(answer MODULE no-such-module INCLUDE . COMPILE *.c
                        URL "{archive.as_uri()}" SHA256 {digest})
            add_executable(main main.c)
            target_link_libraries(main library::answer)
            """
        )
        return run("cmake", "-Bbuild", "-GNinja", f"-DHCA_SOURCES={tmp_path}/local", cwd=tmp_path)

    return call


def answer(directory):
    run("ninja", "-C", directory / "build", check=True)
    return run(directory / "build/main").returncode


def test_what_the_system_lacks_is_fetched_if_its_hash_is_right(configure, tmp_path):
    refused = configure("0" * 64)
    assert refused.returncode != 0 and "does not match" in refused.stdout + refused.stderr
    assert configure().returncode == 0 and answer(tmp_path) == 42


def test_a_local_folder_takes_the_place_of_the_download(configure, tmp_path):
    (tmp_path / "local/answer").mkdir(parents=True)
    (tmp_path / "local/answer/answer.c").write_text("int answer(void) { return 7; }\n")
    (tmp_path / "answer.tar.gz").unlink()
    assert configure().returncode == 0 and answer(tmp_path) == 7


def test_the_commit_of_a_checkout_of_an_export_and_of_a_plain_copy(tmp_path):
    def commit(tree):
        flags = [f"-DSOURCE={tmp_path / tree}", f"-DOUTPUT={tmp_path}/commit.h"]
        run("cmake", *flags, "-P", tmp_path / tree / "cmake/commit.cmake", check=True)
        return (tmp_path / "commit.h").read_text().split('"')[1]

    if "$Format" not in (PROJECT / "cmake/commit.cmake").read_text():
        pytest.skip("this tree is itself an export")
    shutil.copytree(PROJECT / "cmake", tmp_path / "tree/cmake")
    shutil.copy(PROJECT / ".gitattributes", tmp_path / "tree")
    assert commit("tree") == "unknown"
    script = """git init -q; git add .; git -c user.name=t -c user.email=t@t.invalid commit -qm t
        git tag v1; git archive --prefix=export/ HEAD | tar -xC ..; git rev-parse HEAD"""
    head = run("sh", "-ec", script, cwd=tmp_path / "tree", check=True).stdout[:12]
    assert commit("tree") == commit("export") == head
    (tmp_path / "tree/.gitattributes").write_text("")
    assert commit("tree") == f"{head}-dirty"
