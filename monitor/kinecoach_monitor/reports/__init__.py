"""Reports on sessions. They are made from events alone, so a monitor can make them too."""

from pathlib import Path

from kinecoach.files import replacing
from kinecoach_monitor.reports import charts, trends
from kinecoach_monitor.reports.session import Session
from kinecoach_monitor.store.brief import brief_of
from kinecoach_monitor.templating import TEMPLATES

__all__ = ["Session", "report_page", "write_report"]


def report_page(title: str, sessions: list[Session]) -> str:
    """Return one page that needs no other file."""
    return TEMPLATES.get_template("report.html").render(
        title=title, sessions=sessions, charts=charts, trends=trends, series=_series(sessions)
    )


def write_report(title: str, sessions: list[Session], path: Path) -> None:
    """Write the page, whole or not at all."""
    page = report_page(title, sessions)
    with replacing(path) as file:
        file.write(page.encode())


def _series(sessions: list[Session]) -> dict[str, list[trends.Point]]:
    """The movements that several of the sessions have."""
    found: dict[str, list[trends.Point]] = {}
    for number, session in enumerate(sessions, 1):
        if summary := session.summary:
            shared = number, session.name, summary.lesson.checksum, summary.angle_version
            for name, movement in brief_of(summary).movements.items():
                found.setdefault(name, []).append(trends.Point(*shared, name, movement))
    return {name: points for name, points in found.items() if len(points) > 1}
