"""Learners: their progress, their prescriptions, and deleting them."""

from concurrent.futures import ThreadPoolExecutor

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kinecoach.errors import InputError
from kinecoach.link.messages import Command, Enrol, Forget
from kinecoach_monitor.hub import Hub
from kinecoach_monitor.pages.common import action, csv_file, desk_of, found, page, picture, text_in
from kinecoach_monitor.reports import progress
from kinecoach_monitor.store import history, learners


def _name_in(request: Request) -> str:
    return found(learners.tidy(request.query_params.get("name", "")) or None, "learner")


def _all(request: Request, deleted: bool = False, missed: list[str] | None = None) -> Response:
    with desk_of(request).database.reading() as db:
        known = learners.all_learners(db)
    return page(request, "learners.html", learners=known, deleted=deleted, missed=missed)


def _points(request: Request) -> dict[str, list[progress.Point]]:
    with desk_of(request).database.reading() as db:
        return progress.by_movement(history.find(db, history.Search(_name_in(request))))


def _one(request: Request, missed: list[str] | None = None) -> Response:
    name = _name_in(request)
    with desk_of(request).database.reading() as db:
        text = learners.prescription_text(db, name)
    weeks = {movement: progress.by_week(points) for movement, points in _points(request).items()}
    return page(
        request, "learner.html", name=name, weeks=weeks, prescription=text or "", missed=missed
    )


def _chart(request: Request) -> Response:
    points = _points(request).get(request.query_params.get("movement", ""))
    return picture(progress.chart(found(points, "movement")))


def _table(request: Request) -> Response:
    return csv_file("progress.csv", progress.rows(_points(request)))


def _prescribe(request: Request, form: FormData) -> Response:
    desk, name = desk_of(request), _name_in(request)
    with desk.database.writing() as db:
        prescription = learners.prescribe(db, name, text_in(form, "prescription"))
    return _one(request, _tell_devices(desk.hub, Enrol(learner=name, prescription=prescription)))


def _delete(request: Request, form: FormData) -> Response:
    desk, name = desk_of(request), _name_in(request)
    if learners.tidy(text_in(form, "confirmation")) != name:
        raise InputError("nothing was deleted: to be sure, type the learner's name exactly")
    with desk.database.writing() as db:
        learners.erase_learner(db, name)
    desk.database.scrub()
    return _all(request, True, _tell_devices(desk.hub, Forget(learner=name)))


def _tell_devices(hub: Hub, command: Command) -> list[str]:
    """The devices that it did not reach."""

    def is_missed(name: str) -> bool:
        try:
            hub.command(name, command)
        except InputError:
            return True
        return False

    names = [one.id for one in hub.devices.values() if one.info is None or one.info.takes_commands]
    with ThreadPoolExecutor(32) as pool:
        return [
            name for name, missed in zip(names, pool.map(is_missed, names), strict=True) if missed
        ]


ROUTES = [
    Route("/learners", _all),
    Route("/learner", _one),
    Route("/learner/chart.svg", _chart),
    Route("/learner/progress.csv", _table),
    action("/learner/prescribe", _prescribe),
    action("/learner/delete", _delete),
]
