"""Backing up and restoring."""

from datetime import date
from functools import partial
from tempfile import TemporaryFile

from starlette.background import BackgroundTask
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from kinecoach_monitor.pages.common import action, attachment, desk_of, file_in, page
from kinecoach_monitor.store.backup import restore_backup, write_backup

_LARGEST = 8 << 30  # bytes


def _download(request: Request, _: FormData) -> Response:
    file = TemporaryFile()  # noqa: SIM115 (closed once it is sent)
    write_backup(desk_of(request).database, file)
    file.seek(0)
    return StreamingResponse(
        iter(partial(file.read, 1 << 20), b""),
        headers=attachment(f"kinecoach-{date.today()}.backup"),
        media_type="application/octet-stream",
        background=BackgroundTask(file.close),
    )


def _restore(request: Request, form: FormData) -> Response:
    count = restore_backup(desk_of(request).database, file_in(form, _LARGEST).file)
    return page(request, "backup.html", restored=count)


ROUTES = [
    Route("/backup", lambda request: page(request, "backup.html", restored=None)),
    action("/backup/download", _download),
    action("/backup/restore", _restore),
]
