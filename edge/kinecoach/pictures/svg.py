"""Figures as SVG."""

from collections.abc import Mapping
from html import escape

from kinecoach.motion.figure import Figure
from kinecoach.pictures import VIEWS, strokes_of

# Colours that stay apart for colour-blind readers and in grey print; then a limb's width in metres.
_STYLES = {"teacher": ("#56b4e9", 0.085), "learner": ("#1c2430", 0.04)}
_WIDTH, _HEIGHT = 1.8, 2.4  # metres for one view
_ACROSS = 3


def overlay_svg(figures: Mapping[str, Figure]) -> str:
    """Draw a `teacher`, a `learner` or both, from the front and from their right."""
    ends = [end for figure in figures.values() for limb in figure.values() for end in limb]
    height = max((end[1] for end in ends), default=0.0) + 0.3
    cropped = f'<g transform="translate(0 {height - _HEIGHT:.2f})">{_views(figures)}</g>'
    return _document(2 * _WIDTH, height, cropped)


def sheet_svg(poses: Mapping[str, Figure]) -> str:
    """Draw the figures in a grid, each over its title."""
    width, height = 2 * _WIDTH + 0.4, _HEIGHT + 0.4
    cells = [
        f'<g transform="translate({index % _ACROSS * width} {index // _ACROSS * height})">'
        f'{_views({"learner": figure})}<text transform="translate({_WIDTH} {_HEIGHT + 0.2}) '
        f'scale(0.01)" text-anchor="middle" font-family="sans-serif">{escape(title)}</text></g>'
        for index, (title, figure) in enumerate(poses.items())
    ]
    rows = -(-len(cells) // _ACROSS)
    return _document(min(len(cells), _ACROSS) * width, rows * height, "".join(cells))


def workplace_svg(teacher: Figure, zones: Mapping[str, tuple[list[float], float]]) -> str:
    """Draw zones, each a centre and a radius in metres, from the camera and from the side."""
    shapes = [
        f'<g transform="translate({(place + 0.5) * _WIDTH + centre[axis]:.3f} '
        f'{_HEIGHT - 0.1 - centre[1]:.3f})"><circle r="{radius}" fill="#56b4e9" fill-opacity=".25" '
        f'stroke="#0067a3" stroke-width=".01"/><text transform="translate(0 {-radius - 0.02}) '
        f'scale(.006)" text-anchor="middle" font-family="sans-serif">{escape(name)}</text></g>'
        for place, axis in enumerate(VIEWS.values())
        for name, (centre, radius) in zones.items()
    ]
    return _document(2 * _WIDTH, _HEIGHT, _views({"learner": teacher}) + "".join(shapes))


def _views(figures: Mapping[str, Figure]) -> str:
    shapes = []
    for place, view in enumerate(VIEWS):
        shapes.append(
            f'<g transform="translate({(place + 0.5) * _WIDTH} {_HEIGHT - 0.1}) scale(1 -1)">'
        )
        shapes.append('<path d="M-.7 -.05H.7" stroke="#c9ced6" stroke-width=".015"/>')
        for role, (colour, width) in _STYLES.items():
            for limb, x, y, end_x, end_y in strokes_of(figures.get(role, {}), view):
                shapes.append(
                    f'<circle cx="{end_x}" cy="{end_y}" r="{0.07 + width / 2}" fill="{colour}"/>'
                    if limb == "head"
                    else f'<path d="M{x} {y}L{end_x} {end_y}" stroke="{colour}" '
                    f'stroke-width="{width}"/>'
                )
        shapes.append("</g>")
    return "".join(shapes)


def _document(width: float, height: float, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.2f} {height:.2f}" '
        f'width="{width * 112:.0f}" height="{height * 112:.0f}" stroke-linecap="round" '
        f'style="background:#fff">{content}</svg>'
    )
