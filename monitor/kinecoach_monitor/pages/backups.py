"""Backing up and restoring."""

from datetime import date
from functools import partial
from tempfile import TemporaryFile

from starlette.background import BackgroundTask
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from kinecoach_monitor.pages.common import action, attachment, file_in, page, services_of
from kinecoach_monitor.store.backup import write_backup
from kinecoach_monitor.store.restoring import restore_backup

_LARGEST = 8 << 30  # bytes


def _download(request: Request, _: FormData) -> Response:
    file = TemporaryFile()  # noqa: SIM115 (closed once it is sent)
    write_backup(services_of(request).database, file)
    file.seek(0)
    return StreamingResponse(
        iter(partial(file.read, 1 << 20), b""),
        headers=attachment(f"kinecoach-{date.today()}.backup"),
        media_type="application/octet-stream",
        background=BackgroundTask(file.close),
    )


def _restore(request: Request, form: FormData) -> Response:
    report = restore_backup(services_of(request).database, file_in(form, _LARGEST).file)
    return page(request, "backup.html", restored=report.lines())


ROUTES = [
    Route("/backup", lambda request: page(request, "backup.html", restored=[])),
    action("/backup/download", _download),
    action("/backup/restore", _restore),
]
