"""Pages' templates. Everything put into them is escaped."""

from base64 import b64encode
from datetime import datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from kinecoach.coaching.ranges import paired, span
from kinecoach.pictures.svg import overlay_svg


def degrees(value: float | None) -> str:
    """Write whole degrees with a true minus sign, or a dash for a figure that is not known."""
    return "–" if value is None else f"{value:z.0f}°".replace("-", "−")


def _as_image(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _clock(seconds: float) -> str:
    return "{:d}:{:02d}".format(*divmod(round(seconds), 60))


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "as_image": _as_image,
    "overlay": overlay_svg,
    "clock": _clock,
    "moment": lambda at: f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}" if at else "never",
    "words": lambda name: name.replace("_", " "),
    "whole": lambda number: "–" if number is None else f"{number:.0f}",
    "signed": lambda number: f"{number:+z.0f}".replace("-", "−"),
    "degrees": degrees,
    "paired": paired,
    "span": span,
}
