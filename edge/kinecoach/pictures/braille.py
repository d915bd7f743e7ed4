"""Figures for a terminal, in Braille characters of 2 × 4 dots."""

import numpy as np

from kinecoach.motion.figure import Figure
from kinecoach.pictures import VIEWS, strokes_of

_DOTS = 16  # to the metre
_SIZE = 40  # dots each way, for one view
_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def sketch(figure: Figure) -> list[str]:
    """Draw a figure from the front and from the right, as lines of text."""
    dots = np.zeros((_SIZE, len(VIEWS), _SIZE), dtype=np.intp)
    along, around = np.linspace(0, 1, 20), np.linspace(0, 2 * np.pi, 20)
    for place, view in enumerate(VIEWS):
        for limb, x, y, end_x, end_y in strokes_of(figure, view):
            xs, ys = x + along * (end_x - x), y + along * (end_y - y)
            if limb == "head":
                xs, ys = end_x + 0.08 * np.cos(around), end_y + 0.08 * np.sin(around)
            row, column = (
                np.rint([_SIZE - 1 - ys * _DOTS, _SIZE / 2 + xs * _DOTS])
                .clip(0, _SIZE - 1)
                .astype(int)
            )
            dots[row, place, column] = 1
    cells = np.einsum("rycx,yx->rc", dots.reshape(_SIZE // 4, 4, -1, 2), _BITS)
    return ["".join(chr(0x2800 + cell) for cell in row) for row in cells.tolist() if any(row)]
