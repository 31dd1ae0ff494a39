"""How the kernel parses what is written to fault-injection settings."""

import errno
import itertools
import re

from simulator.tree import error

_OPCODE_TEXT_LIMIT = 1279


def parse_unsigned(text: str) -> int | None:
    """As kstrtoull does with base 0: 0x is hex, a leading 0 is octal, one newline may follow."""
    match = re.fullmatch(r"\+?(?:0[xX]([0-9a-fA-F]+)|(0[0-7]*)|([1-9][0-9]*))\n?", text)
    if not match:
        return None
    value = next(int(digits, base) for digits, base in zip(match.groups(), (16, 8, 10)) if digits)
    return value if value < 2**64 else None


def parse_number(text: str, bits: int, signed: bool) -> int:
    """Junk is refused; a number that is too wide loses its upper bits."""
    negative = signed and text.startswith("-")
    value = parse_unsigned(text[1:] if negative else text)
    if value is None:
        raise error(errno.EINVAL)
    lowest = -(1 << bits - 1) if signed else 0
    return ((-value if negative else value) - lowest) % (1 << bits) + lowest


def parse_bool(text: str, current: int) -> int:
    """Text that is neither true nor false changes nothing, yet the write succeeds."""
    if re.match(r"[yt1]|on", text.lower()):
        return 1
    return 0 if re.match(r"[nf0]|of", text.lower()) else current


def edit_opcodes(opcodes: set[int], text: str) -> None:
    """Adds and removes items until the first bad one, of which the writer is not told."""
    for item in text[:_OPCODE_TEXT_LIMIT].split(","):
        removing = item.startswith("-")
        first_text, dash, last_text = item.removeprefix("-").partition("-")
        first = parse_unsigned(first_text)
        last = parse_unsigned(last_text) if dash else first
        if first == last == 2**64 - 1:
            opcodes.clear()
        if first is None or last is None or max(first, last) > 255:
            return
        (opcodes.difference_update if removing else opcodes.update)(range(first, last + 1))


def format_opcodes(opcodes: set[int]) -> bytes:
    items = []
    for _, run in itertools.groupby(enumerate(sorted(opcodes)), lambda pair: pair[1] - pair[0]):
        first, *rest = (opcode for _, opcode in run)
        items.append(f"{first:#x}-{rest[-1]:#x}" if rest else f"{first:#x}")
    return f"{','.join(items)}\n".encode() if items else b""
