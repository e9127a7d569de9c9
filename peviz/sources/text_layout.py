"""Where the numbers are in a delimited file: after any title and header, and beside any index.

Whatever is left out is either plainly not a number, or is named in a note. What could be either is refused.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from peviz.encoding import Note
from peviz.errors import InputError
from peviz.i18n import mark, tr
from peviz.sources.files import excerpt
from peviz.sources.text_lines import Line, is_whole, is_word, line_error, number_in

_INDEX_NAME = re.compile(r"|#|unnamed: \d+(\.\d+)?|index|idx|id|row|pos|positions?|位置|序号|索引|行号?", re.IGNORECASE)
_WHOLE_AS_DECIMAL = re.compile(r"-?\d+[.,]0+")
_SPLIT_DECIMAL = re.compile(r"0\d+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    first_line: int
    # Cells in each line, and how many of those come before the numbers.
    width: int
    skipped: int
    # How many of the skipped cells are empty, as where a spreadsheet's table starts in column B.
    margin: int
    # Which skipped cell numbers the rows, if one does.
    index: int | None
    notes: tuple[Note, ...]


def find_layout(lines: Sequence[Line], name: str) -> Layout:
    """`lines` are the first of the file."""
    rows = [line for line in lines if not line.is_comment]
    if not any(number_in(cell) is not None for line in rows for cell in line.cells):
        if not rows:
            raise InputError(tr("{name} holds no numbers.", name=name))
        raise not_a_number(name, rows[-1].number, "".join(rows[-1].cells[-1:]))
    # The last line may be cut short, and the first ones may be titles.
    typical = max(rows[len(rows) // 2 :], key=_count_numbers)
    margin = min(len(list(takewhile(lambda cell: not cell.strip(), line.cells))) for line in rows[-3:])
    body_start = next((at for at, line in enumerate(rows) if not _is_heading(line, typical, margin)), len(rows) - 1)
    body = rows[body_start:]
    width = len(body[0].cells)
    headings = [line.cells for line in lines if line.number < body[0].number]
    header = next((cells for cells in reversed(headings) if len(cells) == width), None)
    named = any(len(line.cells) == width > 1 for line in rows[:body_start])
    notes: list[Note] = []
    if not named and _is_numbered_header(body, margin, name):
        notes.append(Note.of(mark("Line {line} numbers the columns, so it is left out."), line=body[0].number))
        header, body = body[0].cells, body[1:]
    if header is None:
        _refuse_split_decimals(body, name)
    short_header = bool(body_start) and len(rows[body_start - 1].cells) == width - 1 > 1
    index_count = _count_index_columns(body, header, short_header, margin, name)
    index = margin + index_count - 1 if index_count else None
    if index is not None:
        first = _column(body, index)[0].strip()
        notes.append(
            Note.of(mark("The first column labels the rows, from “{first}”, and is left out."), first=excerpt(first))
        )
        index = None if is_word(first) else index
    return Layout(body[0].number, width, margin + index_count, margin, index, tuple(notes))


def not_a_number(name: str, line: int, cell: str) -> InputError:
    if not cell.strip():
        return line_error(name, line, tr("a cell is empty. Fill it in, or remove the line."))
    problem = tr("“{value}” is not a finite number. Correct it, or remove the line.", value=excerpt(cell.strip()))
    return line_error(name, line, problem)


def _count_numbers(line: Line) -> int:
    return sum(number_in(cell) is not None for cell in line.cells)


def _column(body: Sequence[Line], at: int) -> list[str]:
    return [line.cells[at] if at < len(line.cells) else "" for line in body]


def _counts_up(cells: Sequence[str]) -> bool:
    """0, 1, 2, … or 1, 2, 3, …"""
    numbers = [number_in(cell) for cell in cells]
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1)) and bool(numbers)


def _numbers_columns(cells: Sequence[str]) -> bool:
    return all(map(is_whole, cells)) and _counts_up(cells)


def _is_heading(line: Line, typical: Line, margin: int) -> bool:
    """A first row with one bad cell is not a heading: it must be reported, not skipped."""
    cells = line.cells[margin:] if len(line.cells) > margin else line.cells
    words = sum(map(is_word, cells))
    if len(line.cells) != len(typical.cells):
        return bool(words) or not _count_numbers(line) or _is_short_numbering(cells, typical.cells[margin:])
    corner = len(list(takewhile(lambda cell: number_in(cell) is None, cells)))
    if corner and _numbers_columns(cells[corner:]) and (line is not typical or not cells[0].strip()):
        return True
    return bool(words) and (not _count_numbers(line) or words > max(1, len(cells) / 2))


def _is_short_numbering(cells: Sequence[str], typical: Sequence[str]) -> bool:
    """A printed DataFrame has nothing above its index."""
    return len(cells) == len(typical) - 1 > 1 and _numbers_columns(cells)


def _has_decimals(body: Sequence[Line], start: int) -> bool:
    return any(not is_whole(cell) for line in body for cell in line.cells[start:])


def _is_numbered_header(body: Sequence[Line], margin: int, name: str) -> bool:
    """Whether the first line is the 0,1,2 that pandas writes above a table without an index."""
    cells, rest = body[0].cells[margin:], body[1:]
    if not rest or not _numbers_columns(cells):
        return False
    from_zero = number_in(cells[0]) == 0
    if _has_decimals(rest, margin) and len(cells) >= (3 if from_zero else 5):
        return True
    # Where whole values are written as 1.0, a bare 0 or 1 is no value.
    if any(_WHOLE_AS_DECIMAL.fullmatch(cell.strip()) for line in rest for cell in line.cells[margin:]):
        return True
    # Frequencies start at 1, and sines and cosines at 0, 1.
    if not from_zero or all(_is_on_unit_circle(line.cells[margin:]) for line in rest):
        return False
    problem = tr(
        "“{value}” could number the columns or be a row. Remove the line, or put column names above it to keep it.",
        value=excerpt(" ".join(cells)),
    )
    raise line_error(name, body[0].number, problem)


def _is_on_unit_circle(cells: Sequence[str]) -> bool:
    return len(cells) == 2 and abs(math.hypot(*(number_in(cell) or 0 for cell in cells)) - 1) < 0.02


def _refuse_split_decimals(body: Sequence[Line], name: str) -> None:
    """0,25 is two whole numbers where commas also separate the cells."""
    for line in body:
        for whole, decimals in zip(line.cells[::2], line.cells[1::2], strict=False):
            small = len(line.cells) == 2 and whole in ("0", "-0") and decimals.isdigit() and len(decimals) > 1
            if is_whole(whole) and (small or _SPLIT_DECIMAL.fullmatch(decimals)):
                problem = tr(
                    "“{value}” could be one number or two. Write decimals with a point, or add a line of column names.",
                    value=excerpt(f"{whole},{decimals}"),
                )
                raise line_error(name, line.number, problem)


def _count_index_columns(
    body: Sequence[Line], header: list[str] | None, short_header: bool, margin: int, name: str
) -> int:
    width = len(body[0].cells) - margin
    column = _column(body, margin)
    if width < 2:
        return 0
    if all(map(is_word, column)):
        return 1
    if header:
        names = [cell.strip() for cell in header[margin:]]
        # A table that pandas read and wrote again has two.
        if count := len(list(takewhile(_INDEX_NAME.fullmatch, names[:-1]))):
            return count
        if _stem(names[0]) == _stem(names[1]):
            return 0
        if _numbers_columns(names[1:]):
            return 1
    if len(column) < 2 or not _counts_up(column):
        return 0
    whole = all(map(is_whole, column))
    if short_header or (whole and len(column) > 2 and _has_decimals(body, margin + 1)):
        return 1
    if len(column) == 2 and not (whole and _has_decimals(body, margin + 1)):
        return 0
    problem = tr(
        "the first column counts {value}, …, so it could be an index or values. In a line of column names, "
        "call it “position” to leave it out, or name the columns d0, d1, … to keep it.",
        value=", ".join(f"{number_in(cell):g}" for cell in column[:3]),
    )
    raise line_error(name, body[0].number, problem)


def _stem(heading: str) -> str:
    return re.sub(r"\d+", "", heading)
