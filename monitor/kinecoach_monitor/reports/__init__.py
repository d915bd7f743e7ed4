"""Reports on sessions. They are made from events alone, so a monitor can make them too."""

from pathlib import Path

from kinecoach.files import replacing
from kinecoach_monitor.reports import charts
from kinecoach_monitor.reports.session import Session
from kinecoach_monitor.templating import TEMPLATES

__all__ = ["Session", "report_page", "write_report"]


def report_page(title: str, sessions: list[Session]) -> str:
    """One page that needs no other file."""
    return TEMPLATES.get_template("report.html").render(
        title=title, sessions=sessions, charts=charts
    )


def write_report(title: str, sessions: list[Session], path: Path) -> None:
    page = report_page(title, sessions)
    with replacing(path) as file:
        file.write(page.encode())
