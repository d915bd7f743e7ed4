"""Stick figures as SVG and as text, which need no drawing library."""

from kinecoach.motion.figure import Figure

Stroke = tuple[str, float, float, float, float]  # a limb, and its two ends: right and up in metres

VIEWS = {"front": 0, "side": 2}  # the axis that runs to the right


def strokes_of(figure: Figure, view: str) -> list[Stroke]:
    """Project a figure's limbs onto one of the VIEWS."""
    axis = VIEWS[view]
    return [(limb, a[axis], a[1], b[axis], b[1]) for limb, (a, b) in figure.items()]
