"""The lesson library, and teaching from recorded demonstrations."""

from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.formats import read_recording
from kinecoach.lesson.checks import problems_of
from kinecoach.lesson.editing import with_plan
from kinecoach.lesson.file import lesson_in
from kinecoach.lesson.overview import (
    captions_of,
    figures_of,
    routine_of,
    watched_in_words,
    workplace_of,
)
from kinecoach.lesson.plan import Plan
from kinecoach.lesson.poses import lesson_of_poses, mark_in, propose_poses
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.lesson.text import from_text, plan_as_text
from kinecoach.link.messages import LARGEST_LESSON, Install
from kinecoach.motion.cleaning import cleaned
from kinecoach.pictures.svg import workplace_svg
from kinecoach_monitor.pages.common import (
    action,
    attachment,
    file_in,
    found,
    go_to,
    page,
    services_of,
    text_in,
)
from kinecoach_monitor.pages.sessions import stream_in
from kinecoach_monitor.store import history
from kinecoach_monitor.store.erasing import erase_streams


def _content(request: Request) -> bytes:
    return found(
        services_of(request).library.content(printable(request.path_params["checksum"])), "lesson"
    )


def _all(request: Request) -> Response:
    services = services_of(request)
    with services.database.reading() as db:
        recordings = history.find(db, history.Search(), "recording", limit=100)
    return page(
        request,
        "lessons.html",
        lessons=services.library.latest().values(),
        recordings=recordings,
        left=services.library.of_deleted_learners(),
    )


def _one(request: Request, sent_to: str | None = None) -> Response:
    lesson, checksum = lesson_in(_content(request)), request.path_params["checksum"]
    return page(
        request,
        "lesson.html",
        name=lesson.name,
        checksum=checksum,
        figures=figures_of(lesson),
        captions=captions_of(lesson),
        routine=routine_of(lesson),
        watched=watched_in_words(lesson),
        workplace=lesson.task and workplace_svg(*workplace_of(lesson)),
        problems=problems_of(lesson),
        plan=plan_as_text(lesson.plan),
        versions=[
            one
            for one in services_of(request).library.versions()
            if one.name == printable(lesson.name)
        ],
        sent_to=sent_to,
    )


def _download(request: Request) -> Response:
    content = _content(request)
    return Response(content, headers=attachment(f"{lesson_in(content).name}.lesson"))


def _upload(request: Request, form: FormData) -> Response:
    lesson = lesson_in(file_in(form, LARGEST_LESSON).file.read())
    checksum = services_of(request).library.add(lesson, replace="replace" in form)
    return go_to(f"/lessons/{checksum}")


def _edit(request: Request, form: FormData) -> Response:
    lesson = with_plan(lesson_in(_content(request)), from_text(text_in(form, "plan"), Plan))
    edited = request.path_params["checksum"]
    checksum = services_of(request).library.edit(lesson, edited, text_in(form, "latest") or edited)
    return go_to(f"/lessons/{checksum}")


def _delete(request: Request, form: FormData) -> Response:
    """The form names each version, so none goes that the coach has not seen."""
    services = services_of(request)
    services.library.erase([printable(str(one)) for one in form.getlist("checksum")])
    services.hub.share_roster()
    return go_to("/lessons")


def _send(request: Request, form: FormData) -> Response:
    services_of(request).hub.command(
        device := text_in(form, "device"), Install(lesson=_content(request))
    )
    return _one(request, sent_to=device)


def _recording(request: Request) -> Response:
    with services_of(request).database.reading() as db:
        stream = stream_in(request, db, "recording")
        text = history.recording_text(db, stream.id)
    return Response(text, media_type="text/csv", headers=attachment(f"{stream.title}.csv"))


def _teach(request: Request, form: FormData) -> Response:
    services, name = services_of(request), text_in(form, "name")
    with services.database.reading() as db, TemporaryDirectory() as folder:
        stream = stream_in(request, db, "recording")
        if not stream.has_arrived:
            raise InputError("the recording is still arriving; try again in a moment")
        path = Path(folder, "recording.csv")
        path.write_text(history.recording_text(db, stream.id), encoding="utf-8")
        try:
            take = read_recording(path)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{path}: ")) from error
    if text_in(form, "kind") == "rhythm":
        lesson = lesson_of_rhythm(name, [Demonstration("the teacher", stream.title, take)])
    else:
        take, texts = cleaned(take), text_in(form, "marks").split(";")
        marks = [mark_in(text) for text in texts if text.strip()] or propose_poses(take)
        lesson = lesson_of_poses(
            name, take, marks, any_order="any_order" in form, either_side="either_side" in form
        )
    checksum = services.library.add(lesson, stream, replace="replace" in form)
    return go_to(f"/lessons/{checksum}")


def _discard(request: Request, _: FormData) -> Response:
    services = services_of(request)
    with services.database.writing() as db:
        erase_streams(db, [stream_in(request, db, "recording").id])
    services.database.scrub()
    return go_to("/lessons")


ROUTES = [
    Route("/lessons", _all),
    action("/lessons/upload", _upload),
    action("/lessons/delete", _delete),
    Route("/lessons/{checksum}", _one),
    Route("/lessons/{checksum}/file", _download),
    action("/lessons/{checksum}/edit", _edit),
    action("/lessons/{checksum}/send", _send),
    Route("/recordings/{stream}/file", _recording),
    action("/recordings/{stream}/teach", _teach),
    action("/recordings/{stream}/delete", _discard),
]
