"""Versions of systemd other than this host's: the oldest and newest that Debian serves."""

from pathlib import Path

from package.building import fetch_debian

# What the units use that systemd 239 does not know, by the table of settings in RHEL 8's source.
# RestrictSUIDSGID is in that table only as a backport.
NEWER_THAN_239 = {
    "LoadCredential",
    "PrivateIPC",
    "ProtectClock",
    "ProtectHostname",
    "ProtectKernelLogs",
    "RestrictSUIDSGID",
    "SetCredential",
}


def systemd_247() -> Path:
    return fetch_debian("bullseye", "amd64", "systemd", "libip4tc2")


def systemd_257() -> Path:
    libraries = """libsystemd-shared libacl1 libapparmor1 libaudit1 libblkid1 libc6 libcap2
        libcap-ng0 libcrypt1 libmount1 libpam0g libpcre2-8-0 libseccomp2 libselinux1 libssl3t64
        libzstd1 zlib1g"""
    return fetch_debian("trixie", "amd64", "systemd", *libraries.split())


def analyzer(version: int) -> list[str | Path]:
    """The command that runs that version's systemd-analyze here."""
    if version == 247:
        root = systemd_247()
        path = f"{root}/lib/systemd:{root}/usr/lib/x86_64-linux-gnu"
        return ["env", f"LD_LIBRARY_PATH={path}", root / "usr/bin/systemd-analyze"]
    root = systemd_257()
    libraries = root / "usr/lib/x86_64-linux-gnu"
    loader, path = libraries / "ld-linux-x86-64.so.2", f"{libraries}:{libraries}/systemd"
    return [loader, "--library-path", path, root / "usr/bin/systemd-analyze"]
