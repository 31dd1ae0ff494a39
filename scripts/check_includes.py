#!/usr/bin/python3
"""Fails if an include points up the layers, or if folders include each other in a circle."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

# The folders in each folder, from the top layer down. Includes may not point up.
LAYERS = {
    ".": ["exporter", "collectors", "model", "base"],
    "collectors": [
        "redaction",
        "drivers",
        "port counters cable pcie workload host",
        "discovery control",
        "core",
        "kernel",
    ],
    "exporter": [
        "cli",
        "views admin probe remote",
        "health",
        "history",
        "sampling",
        "http",
        "config",
        "log",
    ],
}


def depth(parent: Path, folder: Path) -> int:
    """The layer of `parent` that holds `folder`. Its own files are above them all."""
    if folder == parent:
        return -1
    name = folder.relative_to(parent).parts[0]
    for number, layer in enumerate(LAYERS[str(parent)]):
        if name in layer.split():
            return number
    sys.exit(f"{parent / name} needs a place among the layers in {__file__}")


def points_up(folder: Path, included: Path) -> bool:
    return any(
        depth(parent, folder) > depth(parent, included)
        for parent in map(Path, LAYERS)
        if folder.is_relative_to(parent) and included.is_relative_to(parent)
    )


def mistakes(root: Path) -> list[str]:
    found = []
    # Both whole folders and their subfolders, since either can form a circle without the other.
    graphs: dict[int, dict[str, set[str]]] = {2: defaultdict(set), 9: defaultdict(set)}
    for top in LAYERS["."]:
        for source in sorted(filter(Path.is_file, (root / top).rglob("*"))):
            file = source.relative_to(root)
            for header in re.findall(r'(?m)^#include "(.+/.+)"', source.read_text()):
                pair = file.parent, Path(header).parent
                if points_up(*pair):
                    found.append(f"{file} includes {header}, which is in a higher layer")
                    continue
                for parts, graph in graphs.items():
                    ours, theirs = ("/".join(folder.parts[:parts]) for folder in pair)
                    graph[ours] |= {theirs} - {ours}
    for graph in graphs.values():
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            found.append("these include each other: " + " -> ".join(reversed(error.args[1])))
    return found


if __name__ == "__main__":
    project = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(dict.fromkeys(mistakes(project))) or None)
