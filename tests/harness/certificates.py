"""Throw-away certificates, made by the openssl program."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from harness.tools import require_tool, run


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path

    def issue(self, name: str, names: str = "IP:127.0.0.1") -> "Identity":
        """A certificate that this authority has signed, in the same directory."""
        signer = ["-CA", str(self.certificate), "-CAkey", str(self.key)]
        extensions = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
        return _make(self.certificate.parent, name, *signer, *extensions)

    def intermediate(self, name: str) -> "Identity":
        signer = ["-CA", str(self.certificate), "-CAkey", str(self.key)]
        return _make(self.certificate.parent, name, *signer)

    def client(self, identity: "Identity | None" = None) -> ssl.SSLContext:
        """Trusts this authority alone, and shows `identity` if asked."""
        context = ssl.create_default_context(cafile=self.certificate)
        if identity:
            context.load_cert_chain(identity.certificate, identity.key)
        return context


def make_authority(directory: Path, name: str = "authority") -> Identity:
    return _make(directory, name)


def make_malformed(directory: Path) -> Identity:
    """Its key usage is a NULL, where a bit string belongs."""
    return _make(directory, "malformed", "-addext", "keyUsage=DER:05:00")


def _make(directory: Path, name: str, *arguments: str) -> Identity:
    made = Identity(directory / f"{name}.crt", directory / f"{name}.key")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2".split()
    files = ["-out", str(made.certificate), "-keyout", str(made.key)]
    result = run(require_tool("openssl"), *request, "-subj", f"/CN={name}", *files, *arguments)
    assert result.returncode == 0, result.stderr
    return made
