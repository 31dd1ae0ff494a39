"""The memory of invented plug-in modules, laid out by SFF-8472, SFF-8636 and CMIS.

An image has the lower 128 bytes and then the upper halves of pages 0, 1, 2, 3 and 0x11. An SFP's
second I2C address follows its first. Light is given in milliwatts and current in milliamperes.
"""

import struct
from collections.abc import Sequence

# High alarm, low alarm, high warning and low warning, in the module's own counts.
_LIMITS = {
    "temperature": (80 * 256, -5 * 256, 75 * 256, 0),
    "voltage": (36300, 29700, 34650, 31350),
    "receive": (35000, 400, 28000, 1000),
    "transmit": (35000, 700, 28000, 1500),
    "bias": (6000, 1000, 5000, 1500),
}
_CELSIUS, _VOLTS = 41.5, 3.3
# By the module's identifier, the places of the flags that a read would clear.
FLAGS = {
    0x03: set(range(256 + 112, 256 + 118)),
    0x11: set(range(3, 22)),
    0x19: set(range(4, 12)) | set(range(4 * 128 + 134, 4 * 128 + 154)),
}


def place(page: int, offset: int, address: int = 0x50) -> int:
    return offset + (256 if address == 0x51 else 128 * min(page, 4))


class Image(bytearray):
    def __init__(self, identifier: int, name_places: Sequence[int], serial: bytes) -> None:
        super().__init__(768)
        self[0] = identifier
        for at, name in zip(name_places, (b"Example Optics", b"EX-400-DR4", serial)):
            self.put(at, name.ljust(16))

    def put(self, at: int, data: bytes) -> None:
        end = at + len(data)
        self[at:end] = data

    def put_words(self, at: int, values: Sequence[float], scale: float = 1) -> None:
        self.put(at, b"".join(struct.pack(">H", round(v * scale) & 0xFFFF) for v in values))

    def put_limits(self, start: int, **offsets: int) -> None:
        for name, offset in offsets.items():
            self.put_words(start + offset, _LIMITS[name])


def sfp(receive: float = 0.5, serial: bytes = b"SFP0001") -> Image:
    image = Image(0x03, (20, 40, 68), serial)
    image[1], image[2], image[92], image[93], image[94] = 0x04, 0x07, 0x68, 0x80, 0x08
    image.put_limits(256, temperature=0, voltage=8, bias=16, transmit=24, receive=32)
    image.put_words(256 + 96, [_CELSIUS * 256, _VOLTS * 1e4, 6.5 * 500, 0.6e4, receive * 1e4])
    return image


def qsfp(receive: Sequence[float] = (0.5, 0.6, 0.7, 0.8), serial: bytes = b"QSFP0001") -> Image:
    """It has as many lanes in use as `receive` has values. With none, it is a copper cable."""
    image = Image(0x11, (148, 168, 196), serial)
    image[128], image[220] = 0x11, 0x3C
    image.put_words(22, [_CELSIUS * 256])
    image.put_words(26, [_VOLTS * 1e4])
    if not receive:
        image[2], image[147] = 0x04, 0xA0
    _put_lanes(image, receive, receive_at=34, bias_at=42, transmit_at=50)
    image.put_limits(3 * 128, temperature=128, voltage=144, receive=176, bias=184, transmit=192)
    return image


def osfp(receive: Sequence[float] = (0.5, 0.6, 0.7, 0.8), serial: bytes = b"OSFP0001") -> Image:
    """A CMIS module: one application of four lanes, or two of them. With no lane, it is copper."""
    image = Image(0x19, (129, 148, 166), serial)
    image[128], image[1], image[3] = 0x19, 0x50, 0x06
    if not receive:
        image[2], image[85], image[212] = 0x80, 0x03, 0x0A
        return image
    image[85], image[88], image[212] = 0x02, 0x44, 0x04
    image.put_words(14, [_CELSIUS * 256, _VOLTS * 1e4])
    image[place(1, 159)], image[place(1, 160)] = 0x03, 0x07
    image[place(1, 176)] = 0x11 if len(receive) > 4 else 0x01
    image.put_limits(2 * 128, temperature=128, voltage=136, transmit=176, bias=184, receive=192)
    _put_lanes(image, receive, *(place(0x11, offset) for offset in (186, 170, 154)))
    return image


def _put_lanes(
    image: Image, receive: Sequence[float], receive_at: int, bias_at: int, transmit_at: int
) -> None:
    lanes = range(len(receive))
    image.put_words(receive_at, receive, 1e4)
    image.put_words(bias_at, [6.5 + lane / 4 for lane in lanes], 500)
    image.put_words(transmit_at, [1 + lane / 8 for lane in lanes], 1e4)
