"""Writing CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import isnan
from pathlib import Path

from kinecoach.files import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def write_table(path: Path, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file whole or not at all, with its cells as `table_lines` gives them."""
    with replacing(path) as file:
        file.writelines(table_lines(chain([header], rows)))


def table_lines(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield rows as CSV in UTF-8. NaN is empty, and text that could be a formula gets a quote."""
    for row in rows:
        csv.writer(line := io.StringIO()).writerow(map(_cell, row))
        yield line.getvalue().encode()


def text_of(cell: str) -> str:
    """Return the text that was written into a cell, without the quote that made it safe."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.8g}"
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
