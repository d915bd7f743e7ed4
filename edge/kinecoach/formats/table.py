"""Text tables as people save them: any usual separator, a title above the header, empty rows."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from math import nan
from pathlib import Path
from typing import TextIO

from kinecoach.errors import InputError

Row = tuple[int, list[str]]  # line number, cells

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_LONGEST_LINE = 1 << 18
_BLANKS = frozenset({"", "na", "n/a", "#n/a", "null", "none", "-"})


def table_rows(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Iterator[Row]:
    """Yield the header, then every row that is not empty. `wanted` describes the header."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            lines = iter(partial(_line_of, file), "")
            for start, line in zip(range(1, _TITLE_LINES + 1), lines, strict=False):
                separator = max(_SEPARATORS, key=line.count)
                separator = separator if separator in line else " "
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if is_header(header):
                    yield start, header
                    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
                    yield from (
                        (start + rows.line_num, row) for row in rows if any(map(str.strip, row))
                    )
                    return
        except csv.Error as error:
            raise InputError(f"not a readable table: {error}") from error
    raise InputError(f"no header with {wanted}")


def _line_of(file: TextIO) -> str:
    line = file.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise InputError(f"not a table: a line is longer than {_LONGEST_LINE} characters")
    return line


def number(cell: str, line: int) -> float:
    """Read a cell's value, with a decimal point or comma. A blank cell gives NaN."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        if cell.strip().lower() in _BLANKS:
            return nan
        raise InputError(f"line {line}: {cell[:40]!r} is not a number") from None
