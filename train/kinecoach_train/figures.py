"""Figures that need no screen, and in which users' names stay plain text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kinecoach.files import replacing


@contextmanager
def panels(
    path: Path, count: int, size: tuple[float, float], across: int = 4
) -> Iterator[list[Axes]]:
    """Yield `count` axes of `size` inches each, and save them as PNG when the block ends."""
    columns = min(count, across)
    rows = -(-count // columns)
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
        yield [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
        with replacing(path) as file:
            figure.savefig(file, format="png", dpi=110)
