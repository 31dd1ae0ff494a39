"""Makes and edits recordings, so that a test can give the real binary any answer of the kernel."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from harness.exporter import run_exporter

Text = str | bytes


def _stored(value: Text) -> Any:
    return value if isinstance(value, str) else {"hex": value.hex()}


def _bytes(stored: Any) -> bytes:
    return stored.encode() if isinstance(stored, str) else bytes.fromhex(stored["hex"])


def _key(call: str, of: Any, request: Any) -> tuple[str, bytes, bytes]:
    return call, _bytes(of), _bytes(request)


class Recording:
    """A recording's file. collectors/kernel/recording/format.h lists the calls."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.document = json.loads(path.read_text())
        self.settings: dict[str, str] = self.document["settings"]
        self.answers = {
            _key(entry["call"], entry["of"], entry.get("request", "")): entry
            for entry in self.document["answers"]
        }

    @classmethod
    def of(cls, host: Any, path: Path, *flags: str) -> Self:
        """Records a simulated host or a copied tree, with nothing of this machine's /proc."""
        sysfs = getattr(host, "sysfs", host)
        defaults = {"--path.sysfs": sysfs, "--path.procfs": path.parent / "proc"}
        defaults["--scrape.timeout"] = "30s"
        given = {flag.partition("=")[0] for flag in flags}
        added = [f"{name}={value}" for name, value in defaults.items() if name not in given]
        result = run_exporter("record", f"--output={path}", *added, *flags)
        assert result.returncode == 0, result.stderr
        return cls(path)

    @property
    def sysfs(self) -> str:
        return self.settings.get("path.sysfs", "/sys")

    @property
    def procfs(self) -> str:
        return self.settings.get("path.procfs", "/proc")

    def answer(
        self, call: str, of: str, reply: Text | Sequence[Text], request: Text = "", errno: int = 0
    ) -> None:
        """Sets a call's reply: bytes, or a list of them. With `errno`, it ends in that error."""
        parts = [reply] if isinstance(reply, (str, bytes)) else reply
        entry = {"call": call, "of": of, "request": _stored(request)}
        entry["reply"] = [_stored(part) for part in parts]
        if errno:
            entry |= {"errno": errno, "error": os.strerror(errno)}
        self.answers[_key(call, of, entry["request"])] = entry

    def fail(self, call: str, of: str, errno: int, request: Text = "") -> None:
        self.answer(call, of, [], request, errno)

    def set_file(self, path: str, contents: Text) -> None:
        self.answer("read", path, contents)
        self.answers.pop(_key("status", path, ""), None)

    def replies(self) -> Iterator[tuple[str, str, bytes, bytes]]:
        """Each call that succeeded, what it was of, its request and its whole reply."""
        for (call, of, request), entry in self.answers.items():
            if "errno" not in entry:
                reply = entry.get("reply", [])
                parts = reply if isinstance(reply, list) else [reply]
                yield call, os.fsdecode(of), request, b"".join(map(_bytes, parts))

    def decoded(self) -> bytes:
        """All that the file holds, with its escapes and hex undone."""
        pieces = [json.dumps(self.document, ensure_ascii=False).encode()]
        for key, entry in self.answers.items():
            reply = entry.get("reply", [])
            pieces += [*key[1:], *map(_bytes, reply if isinstance(reply, list) else [reply])]
        return b"\n".join(pieces)

    def save(self) -> str:
        """Returns the flag that replays it."""
        self.document["answers"] = list(self.answers.values())
        self.path.write_text(json.dumps(self.document))
        return f"--replay={self.path}"
