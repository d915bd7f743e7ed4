"""The history, and one session's report."""

from collections.abc import Callable
from datetime import UTC, date, datetime

from sqlalchemy import Connection
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach_monitor.pages.common import (
    action,
    attachment,
    csv_file,
    found,
    go_to,
    page,
    picture,
    services_of,
    text_in,
)
from kinecoach_monitor.reports import Session, charts, report_page, tables
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.history import Search, Stream

_PAGE = 50


def search_in(request: Request) -> Search:
    """Return the search that a request's query asks for."""
    asked = request.query_params
    try:
        since, until = (
            date.fromisoformat(asked[key]) if asked.get(key) else None for key in ("since", "until")
        )
    except ValueError:
        raise InputError("a date is written as 2027-01-31") from None
    if any(day and not 1970 < day.year < 3000 for day in (since, until)):
        raise InputError("that date is too far away")
    lesson, device = (printable(asked.get(key, "")) for key in ("lesson", "device"))
    return Search(asked.get("learner", ""), lesson, device, since, until)


def stream_in(request: Request, db: Connection, kind: str = "session") -> Stream:
    """Return the stream that a request's path names, or answer 404."""
    stream = history.stream_named(db, printable(request.path_params["stream"]))
    return found(stream if stream and stream.kind == kind else None, kind)


def described(stream: Stream) -> dict[str, object]:
    """Return a session's fields for the API and the CSV file."""
    brief = stream.brief
    return {
        "session": stream.id,
        "started": datetime.fromtimestamp(stream.started, UTC).isoformat(timespec="seconds"),
        "device": stream.device,
        "learner": stream.learner,
        "lesson": stream.title,
        "checksum": stream.checksum,
        "seconds": brief and brief.seconds,
        "repetitions": brief and brief.count,
        "score": brief and brief.score,
        "events": stream.stored,
        "complete": stream.is_complete,
        "interrupted": bool(brief and brief.is_interrupted),
        "lost": stream.lost,
        "learner_id": stream.learner_id,
        "prescription": brief and brief.prescription,
        "limits_passed": brief and ". ".join(brief.limits_passed),
        "limits_unwatched": brief and ". ".join(brief.limits_unwatched),
    }


def _all(request: Request) -> Response:
    skip = request.query_params.get("skip", "")
    skipped = int(skip) if skip.isdecimal() and len(skip) < 9 else 0
    with services_of(request).database.reading() as db:
        sessions = history.find(db, search_in(request), limit=_PAGE + 1, skip=skipped)
        older = request.url.include_query_params(skip=skipped + _PAGE).query
        return page(
            request,
            "sessions.html",
            sessions=sessions[:_PAGE],
            older=older if len(sessions) > _PAGE else None,
            learners=learners.all_learners(db),
            lessons=history.lesson_names(db),
        )


def _all_as_csv(request: Request) -> Response:
    with services_of(request).database.reading() as db:
        rows = [described(one) for one in history.find(db, search_in(request))]
    return csv_file(
        "sessions.csv", [[*rows[0]], *([*row.values()] for row in rows)] if rows else []
    )


def _loaded(request: Request) -> tuple[Stream, Session]:
    with services_of(request).database.reading() as db:
        stream = stream_in(request, db)
        return stream, Session(stream.id, history.events(db, stream.id))


def _one(request: Request) -> Response:
    stream, session = _loaded(request)
    with services_of(request).database.reading() as db:
        known, recording = learners.all_learners(db), history.recording_of(db, stream.id)
    return page(
        request, "session.html", stream=stream, session=session, learners=known, recording=recording
    )


def _chart(request: Request) -> Response:
    session = _loaded(request)[1]
    if rhythm := request.query_params.get("rhythm"):
        rhythms = found(session.summary, "summary").rhythms
        return picture(charts.cycle_curves(found(rhythms.get(rhythm), "rhythm")))
    return picture(charts.scores(session))


def _table(request: Request) -> Response:
    kinds: dict[str, Callable[[list[Session]], tables.Rows]] = {
        "attempts": tables.attempt_rows,
        "cycles": tables.cycle_rows,
        "ranges": tables.range_rows,
    }
    kind, session = request.path_params["kind"], _loaded(request)[1]
    return csv_file(f"{session.name}.{kind}.csv", found(kinds.get(kind), "table")([session]))


def _report(request: Request) -> Response:
    stream, session = _loaded(request)
    found(session.summary, "summary")
    dated = Session(f"{datetime.fromtimestamp(stream.started):%Y-%m-%d %H:%M}", session.events)
    content = report_page(stream.title, [dated])
    return Response(content, media_type="text/html", headers=attachment(f"{stream.id}.html"))


def _move(request: Request, form: FormData) -> Response:
    with services_of(request).database.writing() as db:
        stream, name = stream_in(request, db), text_in(form, "learner")
        learners.move_session(db, stream.id, learners.named_or_new(db, name) if name else None)
    return go_to(f"/sessions/{stream.id}")


ROUTES = [
    Route("/sessions", _all),
    Route("/sessions.csv", _all_as_csv),
    Route("/sessions/{stream}", _one),
    Route("/sessions/{stream}/chart.svg", _chart),
    Route("/sessions/{stream}/{kind}.csv", _table),
    Route("/sessions/{stream}/report.html", _report),
    action("/sessions/{stream}/move", _move),
]
