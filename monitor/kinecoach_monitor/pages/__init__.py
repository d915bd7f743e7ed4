"""The coach's web pages, and the JSON API."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response

from kinecoach.errors import InputError
from kinecoach_monitor.pages import api, backups, devices, learners, lessons, sessions
from kinecoach_monitor.pages.common import Services, page
from kinecoach_monitor.web.guard import Login, SameSiteOnly
from kinecoach_monitor.web.serving import STATIC


def application(services: Services, login: Login | None) -> Starlette:
    """Return the monitor's pages and API, behind the login if there is one."""
    parts = devices, sessions, learners, lessons, backups, api
    app = Starlette(
        routes=[*(route for part in parts for route in part.ROUTES), STATIC],
        middleware=[Middleware(SameSiteOnly, login=login)],
        exception_handlers={InputError: _refuse, HTTPException: _refuse},
    )
    app.state.services = services
    return app


def _refuse(request: Request, error: Exception) -> Response:
    status, reason = (
        (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, str(error))
    )
    if request.url.path.startswith("/api/"):
        return api.as_json({"error": reason}, status)
    return page(request, "refused.html", status, reason=reason)
