"""The bare tables of numbers in which public data sets come, gzipped or not."""

from pathlib import Path

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.motion.skeleton import Array


def read_numbers(path: Path, columns: int, separator: str | None = None) -> Array:
    """Read the first so many columns of a table, as an array (rows, columns)."""
    with reading(path):
        try:
            return np.loadtxt(path, delimiter=separator, usecols=range(columns), ndmin=2)
        except (ValueError, EOFError) as error:
            raise InputError(f"not a whole table of {columns} numbers a line") from error
