"""What a release holds, and that its program runs on glibc 2.28, for each architecture."""

import json
import os
import re
import shlex
import sys
import tarfile

from harness import PROJECT, require_tool, run
from package.building import CACHE, assert_holds_the_projects_files, fetch_debian
from package.chart import conda_tools, pod_of, render

PROCESSORS = {"amd64": "x86_64", "arm64": "aarch64"}
GLIBC = r"lib(c|dl|m|pthread|rt)\.so\.\d|ld-linux.*"


def test_every_file_has_its_sum(released):
    sums = released("SHA256SUMS")
    checked = run("sha256sum", "--check", sums, cwd=sums.parent, check=True).stdout
    others = sorted(f"{path.name}: OK" for path in sums.parent.iterdir() if path != sums)
    assert sorted(checked.splitlines()) == others


def test_the_archive_is_complete(unpacked):
    unit = (unpacked / "lib/systemd/system/hca-exporter.service").read_text()
    assert "ExecStart=/usr/local/bin/hca-exporter " in unit
    assert_holds_the_projects_files(unpacked)
    notices = (unpacked / "share/doc/hca-exporter/THIRD-PARTY-NOTICES").read_text()
    libraries = re.findall(r"hca_library\((\S+)", (PROJECT / "cmake/libraries.cmake").read_text())
    for name in [*libraries, "libssl", "libibmad", "libibumad"]:
        assert re.search(f"^======== .*{name}", notices, re.MULTILINE), name


def test_the_program_needs_only_glibc_libmnl_and_libcrypt(unpacked):
    flags = ["--wide", "--dynamic", "--version-info", "--program-headers"]
    elf = run("readelf", *flags, unpacked / "bin/hca-exporter", check=True).stdout
    needed = re.findall(r"Shared library: \[(.*)\]", elf)
    others = {name for name in needed if not re.fullmatch(GLIBC, name)}
    assert others == {"libmnl.so.0", "libcrypt.so.1"}
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", elf))) <= 28
    assert "RPATH" not in elf and "RUNPATH" not in elf
    assert "BIND_NOW" in elf and re.search(r"GNU_STACK.* RW ", elf)


def test_no_build_path_is_left_in_it(unpacked):
    program = (unpacked / "bin/hca-exporter").read_bytes()
    for path in (f"{PROJECT}/", f"{CACHE}/", "build-release", "conda_", "feedstock", "/build/"):
        assert path.encode() not in program, path


def test_on_glibc_2_28_it_gives_the_golden_scrape_and_serves_https(unpacked, arch, tmp_path):
    """Through the end-to-end tests that reach each library. arm64 runs under qemu-aarch64."""
    processor = PROCESSORS[arch]
    glibc = conda_tools("compilers").parent / f"{processor}-conda-linux-gnu/sysroot/lib64"
    others = fetch_debian("bullseye", arch, "libmnl0", "libcrypt1")
    path = f"{glibc}:{others}/lib/{processor}-linux-gnu:{others}/usr/lib/{processor}-linux-gnu"
    emulator = [require_tool("qemu-aarch64")] if arch == "arm64" else []
    loader = [*map(str, emulator), f"{glibc}/ld-2.28.so", "--inhibit-cache", "--library-path", path]
    program = f"{unpacked}/bin/hca-exporter"
    assert f"libc.so.6 => {glibc}/" in run(*loader, "--list", program, check=True).stdout

    wrapper = tmp_path / "hca-exporter"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*loader, program])} "$@"\n')
    wrapper.chmod(0o755)
    tests = [
        "test_exposition.py::test_the_scrape_matches_the_golden_file",
        "test_http.py::test_gzip_is_used_only_when_accepted",
        "test_tls.py::test_basic_auth",
        "test_tls.py::test_version_limits",
    ]
    result = run(
        *(sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path}/inner", *tests),
        cwd=PROJECT / "tests/e2e",
        env=os.environ | {"HCA_EXPORTER": str(wrapper), "CI": "true"},
        timeout=900,
    )
    assert result.returncode == 0, result.stdout


def test_each_package_has_the_same_program_and_asks_only_for_what_it_needs(
    released, unpacked, arch, tmp_path
):
    deb, rpm = released(f"*_{arch}.deb"), released(f"*.{PROCESSORS[arch]}.rpm")
    image = released(f"*.linux-{arch}.oci.tar")
    unpack = """dpkg --extract "$0" deb
        mkdir rpm oci; rpm2cpio "$1" | cpio -idD rpm; tar -xf "$2" -C oci
        umoci raw unpack --rootless --image "oci:$(umoci list --layout oci)" image"""
    run("bash", "-ec", unpack, deb, rpm, image, cwd=tmp_path, check=True)
    program = (unpacked / "bin/hca-exporter").read_bytes()
    for root in ("deb", "rpm", "image"):
        assert (tmp_path / root / "usr/bin/hca-exporter").read_bytes() == program, root

    depends = run("dpkg", "--field", deb, "Depends").stdout.strip()
    assert depends == "libc6 (>= 2.28), libcrypt1, libmnl0"
    for line in run("rpm", "--query", "--requires", "--package", rpm).stdout.splitlines():
        assert re.match(rf"{GLIBC}|lib(mnl|crypt)\.|rtld|rpmlib|config|/bin/(ba)?sh", line)
    filters = ["--config", PROJECT / "packaging/rpmlint.toml"]
    result = run("rpmlint", "--strict", *filters, rpm, timeout=300)
    assert result.returncode == 0, result.stdout

    if arch == "arm64":
        root = tmp_path / "image"
        run("qemu-aarch64", "-L", root, root / "usr/bin/hca-exporter", "--version", check=True)


def test_the_image_is_small_and_is_the_one_that_the_chart_names(released, arch):
    image = released(f"*.linux-{arch}.oci.tar")
    assert image.stat().st_size < 15_000_000
    with tarfile.open(image) as archive:

        def blob(entry):
            return json.load(archive.extractfile("blobs/" + entry["digest"].replace(":", "/")))

        (entry,) = json.load(archive.extractfile("index.json"))["manifests"]
        assert blob(blob(entry)["config"])["architecture"] == arch
    (container,) = pod_of(render(released("hca-exporter-*.tgz")))["containers"]
    assert entry["annotations"]["org.opencontainers.image.ref.name"] == container["image"]
