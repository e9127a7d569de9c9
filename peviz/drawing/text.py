"""Measuring and wrapping text without a font, so that a layout is the same on screen and in a file."""

import re
import unicodedata
from functools import lru_cache

from peviz.drawing.shapes import Text

LINE_HEIGHT = 1.35
# The size of ticks, notes and other small text, in ems.
SMALL = 0.88
_BOLD = 1.13
_FIRST_WIDE = "\u2e80"
# Widths in em. They are those of DejaVu Sans, the widest of the usual faces, so that text does not overflow.
_WIDTHS = (
    dict.fromkeys("ijl'|IJ", 0.29)
    | dict.fromkeys(" .,:;/·", 0.33)
    | dict.fromkeys("frt!()[]-", 0.4)
    | dict.fromkeys("cszk?", 0.54)
    | dict.fromkeys("+=−×→<>~^#&wDGHNOQU≠≈✓△±", 0.84)
    | dict.fromkeys("mMW@%…—", 1.0)
)
# A line may break at a space, after a hyphen or beside a Chinese character, but not before closing punctuation.
_PIECES = re.compile(
    r"[（“]?(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff，。；：、）（]+?(?:-(?=[a-zA-Z])|(?=[\s\u2e80-\u9fff，。；：、）（]|$)))[，。；：、）”]*\s*|\S\s*"
)


def printable(text: str) -> str:
    """Control characters have no glyph, and would make an SVG invalid."""
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(letter) in ("Cc", "Cs", "Cn", "Zl", "Zp") else letter for letter in text)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return _ems(text, bold) * size


@lru_cache(maxsize=4096)
def _ems(text: str, bold: bool) -> float:
    wide = sum(letter >= _FIRST_WIDE for letter in text)
    narrow = (_WIDTHS.get(letter, 0.7 if letter.isupper() else 0.635) for letter in text if letter < _FIRST_WIDE)
    return wide + sum(narrow) * (_BOLD if bold else 1)


def paragraph(
    text: str, left: float, top: float, room: float, size: float, colour: str = "ink", bold: bool = False
) -> tuple[list[Text], float]:
    """Its lines, and where they end."""
    lines, step = wrapped(text, size, room, bold), LINE_HEIGHT * size
    shapes = [Text(left, top + (index + 0.5) * step, line, size, colour, bold=bold) for index, line in enumerate(lines)]
    return shapes, top + len(lines) * step


def shortened(text: str, size: float, room: float, bold: bool = False) -> str:
    text = printable(text)
    if text_width(text, size, bold) <= room:
        return text
    return _fitting(text, size, room - size, bold) + "…"


@lru_cache(maxsize=256)
def wrapped(text: str, size: float, room: float, bold: bool = False) -> tuple[str, ...]:
    lines, used = [""], 0.0
    for piece in _PIECES.findall(printable(text)):
        # A line that was measured whole must still fit when its pieces are added up.
        if lines[-1] and used + text_width(piece.rstrip(), size, bold) > room + 1e-9:
            lines.append("")
        while text_width(piece.rstrip(), size, bold) > room and len(piece) > 1:
            lines[-1] = _fitting(piece, size, room, bold)
            piece = piece[len(lines[-1]) :]
            lines.append("")
        used = (used if lines[-1] else 0) + text_width(piece, size, bold)
        lines[-1] += piece
    return tuple(line.rstrip() for line in lines if line)


def _fitting(text: str, size: float, room: float, bold: bool) -> str:
    """The longest start of the text that fits, and at least one letter."""
    for count, letter in enumerate(text):
        room -= text_width(letter, size, bold)
        if room < 0:
            return text[: max(count, 1)]
    return text
