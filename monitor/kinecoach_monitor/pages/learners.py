"""Learners: their progress, their prescriptions, and renaming and deleting them."""

from sqlalchemy import Connection
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach.learners.names import name_key, tidy
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach_monitor.pages.common import (
    action,
    csv_file,
    found,
    page,
    picture,
    services_of,
    text_in,
)
from kinecoach_monitor.reports import progress, trends
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.learners import Record
from kinecoach_monitor.store.prescriptions import prescription_in, with_goals

_RECENT = 5  # sessions on a learner's page


def _name_in(request: Request) -> str:
    return found(tidy(request.query_params.get("name", "")) or None, "learner")


def _learner_in(request: Request, form: FormData, db: Connection) -> Record | None:
    """A page's forms carry the id, since the name may be somebody else's by now."""
    if id := printable(text_in(form, "id")):
        return found(learners.with_id(db, id), "learner")
    return learners.named(db, _name_in(request))


def _all(request: Request, missed: list[str] | None = None) -> Response:
    """With `missed`, a learner has just been deleted, and those devices have not heard of it."""
    services = services_of(request)
    with services.database.reading() as db:
        known = learners.all_learners(db)
    left = services.library.of_deleted_learners()
    return page(request, "learners.html", learners=known, missed=missed, left=left)


def _sessions(request: Request, name: str) -> list[history.Stream]:
    with services_of(request).database.reading() as db:
        return history.find(db, history.Search(name))


def _one(request: Request, name: str = "", done: str = "") -> Response:
    """`done` says what has just been changed, which the devices are then told."""
    services, name = services_of(request), name or _name_in(request)
    with services.database.reading() as db:
        learner = learners.named(db, name)
    sessions = _sessions(request, name)
    movements = progress.by_movement(sessions)
    text = (learner and learner.prescription) or ""
    goals = _goals_to_offer(movements, text)
    return page(
        request,
        "learner.html",
        name=learner.name if learner else name,
        learner=learner,
        recent=sessions[:_RECENT],
        movements=movements,
        goals=goals,
        with_goals=with_goals(text, goals) if goals else "",
        done=done,
        missed=services.hub.share_roster() if done else [],
    )


def _goals_to_offer(movements: list[progress.Series], text: str) -> dict[str, float]:
    """The latest goals that a prescription can hold, and that this one does not hold yet."""
    given = prescription.goals if (prescription := prescription_in(text)) else {}
    return {
        angle: aim
        for angle, aim in progress.last_goals(movements).items()
        if angle in ANGLE_NAMES and abs(aim) <= 180 and given.get(angle) != aim
    }


def _movements(request: Request) -> list[progress.Series]:
    return progress.by_movement(_sessions(request, _name_in(request)))


def _chart(request: Request) -> Response:
    """Movements of one name are told apart by their `first` session."""
    name, first = (request.query_params.get(key) for key in ("movement", "first"))
    named = (one for one in reversed(_movements(request)) if one.name == name)
    series = next((one for one in named if first in (None, one.points[0].session)), None)
    return picture(trends.chart(found(series, "movement").points))


def _table(request: Request) -> Response:
    return csv_file("progress.csv", progress.rows(_movements(request)))


def _prescribe(request: Request, form: FormData) -> Response:
    with services_of(request).database.writing() as db:
        learner = _learner_in(request, form, db) or learners.add(db, _name_in(request))
        text, seen = text_in(form, "prescription"), text_in(form, "prescribed")
        if seen not in ("", repr(learner.prescribed)) and text != learner.prescription:
            raise InputError(
                f"the prescription for {learner.name} has been changed since you opened it, so "
                "nothing was saved; open the learner's page again, and make your change there"
            )
        learners.prescribe(db, learner, text)
    return _one(
        request, learner.name, "The prescription is saved, and holds from the next session."
    )


def _rename(request: Request, form: FormData) -> Response:
    services, name = services_of(request), text_in(form, "new_name")
    with services.database.writing() as db:
        learners.rename(db, found(_learner_in(request, form, db), "learner"), name)
    services.database.scrub()
    return _one(request, name, "The learner is renamed.")


def _delete(request: Request, form: FormData) -> Response:
    services = services_of(request)
    with services.database.writing() as db:
        learner = found(_learner_in(request, form, db), "learner")
        if name_key(text_in(form, "confirmation")) != learner.key:
            raise InputError("nothing was deleted: to be sure, type the learner's name")
        learners.erase(db, learner)
    services.database.scrub()
    return _all(request, services.hub.share_roster())


ROUTES = [
    Route("/learners", _all),
    Route("/learner", _one),
    Route("/learner/chart.svg", _chart),
    Route("/learner/progress.csv", _table),
    action("/learner/prescribe", _prescribe),
    action("/learner/rename", _rename),
    action("/learner/delete", _delete),
]
