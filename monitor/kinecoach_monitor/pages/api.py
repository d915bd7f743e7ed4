"""Sessions and their events as JSON."""

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kinecoach_monitor.pages.common import services_of
from kinecoach_monitor.pages.sessions import described, search_in, stream_in
from kinecoach_monitor.store import history


def as_json(content: object, status: int = 200) -> Response:
    """Answer with JSON."""
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _sessions(request: Request) -> Response:
    with services_of(request).database.reading() as db:
        return as_json([described(one) for one in history.find(db, search_in(request))])


def _events(request: Request) -> Response:
    with services_of(request).database.reading() as db:
        bodies = history.events_as_json(db, stream_in(request, db))
    return as_json([msgspec.Raw(body) for body in bodies])


ROUTES = [Route("/api/sessions", _sessions), Route("/api/sessions/{stream}/events", _events)]
