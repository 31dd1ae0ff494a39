"""A strict parser for both text formats. Unlike Prometheus's own, it keeps integers exact and
rejects a repeated series."""

import re
from dataclasses import dataclass

_NAME = r"[a-zA-Z_:][a-zA-Z0-9_:]*"
_LABEL = r'([a-zA-Z_][a-zA-Z0-9_]*)="((?:[^"\\]|\\[\\"n])*)"'
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[-+]Inf|NaN"
_SAMPLE = re.compile(
    rf"(?P<name>{_NAME})(?:\{{(?P<labels>{_LABEL}(?:,{_LABEL})*)\}})? (?P<value>{_NUMBER})"
)
_METADATA = re.compile(rf"# (HELP|TYPE|UNIT) ({_NAME}) (.*)")
_SUFFIXES = {
    "counter": ("", "_total"),
    "gauge": ("",),
    "untyped": ("",),
    "unknown": ("",),
    "info": ("_info",),
    "histogram": ("_bucket", "_sum", "_count"),
    "summary": ("", "_sum", "_count"),
}


@dataclass(frozen=True)
class Sample:
    name: str
    labels: dict[str, str]
    value: int | float
    type: str


class Scrape:
    """Queries take a sample's full name, and labels that it must have among others."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.samples: list[Sample] = []
        self.types: dict[str, str] = {}
        self.help: dict[str, str] = {}
        self._by_name: dict[str, list[Sample]] = {}
        self._parse()

    @property
    def names(self) -> set[str]:
        return set(self._by_name)

    @property
    def adapter_lines(self) -> set[str]:
        """The series about the host, with their values: all but the daemon's own."""
        return {line for line in self.text.splitlines() if line.startswith("rdma_")}

    def select(self, name: str | None = None, /, **labels: object) -> list[Sample]:
        candidates = self.samples if name is None else self._by_name.get(name, [])
        wanted = {key: str(value) for key, value in labels.items()}.items()
        return [sample for sample in candidates if wanted <= sample.labels.items()]

    def has(self, name: str | None = None, /, **labels: object) -> bool:
        return bool(self.select(name, **labels))

    def one(self, name: str, /, **labels: object) -> Sample:
        found = self.select(name, **labels)
        assert len(found) == 1, f"{len(found)} of {name}{labels} among {self.select(name)}"
        return found[0]

    def value(self, name: str, /, **labels: object) -> int | float:
        return self.one(name, **labels).value

    def by(self, label: str, name: str, /, **labels: object) -> dict[str, int | float]:
        """The values of the matching series, keyed by a label that tells them apart."""
        found = self.select(name, **labels)
        values = {sample.labels[label]: sample.value for sample in found}
        assert len(values) == len(found), f"{label} does not tell apart {found}"
        return values

    def _parse(self) -> None:
        *lines, rest = self.text.removesuffix("# EOF\n").split("\n")
        assert not rest, f"no newline after {rest!r}"
        family = ""
        seen: set[tuple[str, frozenset[tuple[str, str]]]] = set()
        for line in lines:
            if line.startswith("#"):
                family = self._parse_metadata(line)
                continue
            sample = self._parse_sample(line, family)
            # Prometheus takes an empty label for an absent one.
            series = (sample.name, frozenset(pair for pair in sample.labels.items() if pair[1]))
            assert series not in seen, f"repeated series: {line}"
            seen.add(series)
            self.samples.append(sample)
            self._by_name.setdefault(sample.name, []).append(sample)

    def _parse_metadata(self, line: str) -> str:
        match = _METADATA.fullmatch(line)
        assert match, f"malformed comment: {line!r}"
        keyword, family, text = match.groups()
        known = {"HELP": self.help, "TYPE": self.types}.get(keyword, {})
        assert family not in known, f"repeated metadata: {line}"
        known[family] = text
        return family

    def _parse_sample(self, line: str, family: str) -> Sample:
        match = _SAMPLE.fullmatch(line)
        assert match, f"malformed sample: {line!r}"
        kind = self.types.get(family, "")
        members = [family + suffix for suffix in _SUFFIXES.get(kind, ())]
        assert match["name"] in members, f"outside its family: {line}"
        pairs = re.findall(_LABEL, match["labels"] or "")
        labels = {key: _unescape(value) for key, value in pairs}
        assert len(labels) == len(pairs), f"repeated label: {line}"
        text = match["value"]
        value = int(text) if text.lstrip("-").isdigit() else float(text)
        return Sample(match["name"], labels, value, kind)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], text)
