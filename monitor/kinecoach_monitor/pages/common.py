"""What all of the monitor's pages use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from kinecoach.errors import InputError
from kinecoach.tables import table_lines
from kinecoach_monitor.hub import Hub
from kinecoach_monitor.store.database import Database
from kinecoach_monitor.store.library import Library
from kinecoach_monitor.templating import TEMPLATES

T = TypeVar("T")


@dataclass
class Services:
    """These are the parts of a monitor that its pages use."""

    database: Database
    hub: Hub
    library: Library
    is_open: bool = True


def services_of(request: Request) -> Services:
    """Return the services of the monitor that got this request."""
    services: Services = request.app.state.services
    return services


def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    """Render one of the monitor's templates."""
    shared = {
        "hub": services_of(request).hub,
        "path": request.url.path,
        "query": request.query_params,
    }
    return HTMLResponse(
        TEMPLATES.get_template(f"monitor/{template}").render(shared | values), status
    )


def go_to(path: str, **query: str) -> Response:
    """Send the browser on to another page after a form."""
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def action(path: str, handler: Callable[[Request, FormData], Response]) -> Route:
    """Return the route of a form's target. The handler may take its time."""

    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=1000) as form:
            return await run_in_threadpool(handler, request, form)

    return Route(path, endpoint, methods=["POST"])


def text_in(form: FormData, field: str) -> str:
    """Return a form's field without surrounding space, or an empty text."""
    value = form.get(field)
    return value.replace("\0", "").strip() if isinstance(value, str) else ""


def file_in(form: FormData, largest: float) -> UploadFile:
    """Return a form's file, which must be there and have at most `largest` bytes."""
    file = form.get("file")
    if not isinstance(file, UploadFile) or not file.size:
        raise InputError("choose a file first")
    if file.size > largest:
        raise InputError(f"the file is larger than the {int(largest) >> 20} MB that it can be")
    return file


def found(thing: T | None, what: str) -> T:
    """Return the thing, or answer 404 if it is None."""
    if thing is None:
        raise HTTPException(404, f"there is no such {what}; it may have been deleted")
    return thing


def attachment(name: str) -> dict[str, str]:
    """Return the headers that make a browser save a file under this name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def csv_file(name: str, rows: Iterable[Sequence[object]]) -> Response:
    """Answer with rows as a CSV file."""
    return Response(b"".join(table_lines(rows)), media_type="text/csv", headers=attachment(name))


def picture(svg: str) -> Response:
    """Answer with an SVG picture."""
    return Response(svg, media_type="image/svg+xml")
