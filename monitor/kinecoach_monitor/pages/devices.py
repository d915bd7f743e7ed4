"""All devices, and one device live with its controls."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from kinecoach.coaching.lines import describe
from kinecoach.coaching.wording import Wording
from kinecoach.events import Event, Feedback
from kinecoach.learners.names import tidy
from kinecoach.link.messages import Install, Record, Start, Stop
from kinecoach_monitor.fleet import Device
from kinecoach_monitor.pages.common import (
    Services,
    action,
    found,
    go_to,
    page,
    services_of,
    text_in,
)
from kinecoach_monitor.store import history, learners
from kinecoach_monitor.store.prescriptions import prescription_in
from kinecoach_monitor.web.serving import server_event

_SHOWN = 50  # earlier events of the session


def _device_in(request: Request) -> Device:
    return found(services_of(request).hub.devices.get(request.path_params["device"]), "device")


def _all(request: Request) -> Response:
    services = services_of(request)
    devices = sorted(services.hub.devices.values(), key=lambda one: (not one.is_online, one.id))
    with services.database.reading() as db:
        under_way = (one.health.session for one in devices if one.is_online and one.health.session)
        streams = {name: history.stream_named(db, name) for name in under_way}
    return page(request, "devices.html", devices=devices, streams=streams)


def _one(request: Request) -> Response:
    services, device = services_of(request), _device_in(request)
    installed = [lesson.name for lesson in device.info.lessons] if device.info else []
    with services.database.reading() as db:
        stream = history.stream_named(db, device.health.session or "") if device.is_online else None
        return page(
            request,
            "device.html",
            device=device,
            stream=stream,
            lessons=sorted({*installed, *services.library.latest()}, key=str.casefold),
            learners=learners.all_learners(db),
            recent=history.find(db, history.Search(device=device.id), limit=5),
            words=Wording(),
        )


def _line(event: Event, is_history: bool) -> bytes:
    is_cue = isinstance(event, Feedback) and not is_history
    fields = {"key": f"{event.session}/{event.seq}", "text": describe(event).strip()}
    return server_event("line", fields | {"style": "history" if is_history else "cue" * is_cue})


def _earlier(services: Services, device: Device) -> list[Event]:
    with services.database.reading() as db:
        stream = history.stream_named(db, device.health.session or "")
        return history.events(db, stream.id, stream.stored - _SHOWN) if stream else []


async def _stream(request: Request) -> Response:
    services, device, loop = services_of(request), _device_in(request), asyncio.get_running_loop()
    waiting: asyncio.Queue[bytes] = asyncio.Queue(1000)

    def offer(message: bytes, is_picture: bool) -> None:
        if not (waiting.full() or (is_picture and waiting.qsize() > 3)):
            waiting.put_nowait(message)

    def watch(kind: str, thing: object) -> None:
        message = (
            _line(thing, kind == "history")
            if isinstance(thing, Event)
            else server_event(kind, thing)
        )
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(offer, message, kind == "live")

    async def messages() -> AsyncIterator[bytes]:
        with services.hub.watching(device.id, watch):
            earlier = await asyncio.to_thread(_earlier, services, device)
            yield b"retry: 1000\n\n" + b"".join(_line(event, True) for event in earlier)
            while services.is_open:
                with suppress(TimeoutError):
                    yield await asyncio.wait_for(waiting.get(), 0.5)

    return StreamingResponse(messages(), media_type="text/event-stream")


def _start(request: Request, form: FormData) -> Response:
    """The library's latest version goes to the device first, unless it is there."""
    services, device, lesson = services_of(request), _device_in(request), text_in(form, "lesson")
    with services.database.reading() as db:
        learner = learners.named(db, name := tidy(text_in(form, "learner")))
    services.hub.rosters.send([device])
    installed = [one.checksum for one in device.info.lessons] if device.info else []
    if (entry := services.library.latest().get(lesson)) and entry.checksum not in installed:
        services.hub.command(
            device.id, Install(lesson=found(services.library.content(entry.checksum), "lesson"))
        )
    start = Start(
        lesson=lesson,
        learner=learner.name if learner else name or None,
        prescription=prescription_in(learner.prescription if learner else None),
        record="record" in form,
    )
    services.hub.command(device.id, start)
    return go_to(f"/devices/{device.id}")


def _record(request: Request, form: FormData) -> Response:
    device = _device_in(request)
    services_of(request).hub.command(
        device.id, Record(title=text_in(form, "title")[:100] or "demonstration")
    )
    return go_to(f"/devices/{device.id}")


def _stop(request: Request, _: FormData) -> Response:
    device = _device_in(request)
    was_recording = device.state == "recording"
    services_of(request).hub.command(device.id, Stop())
    return go_to("/lessons" if was_recording else f"/devices/{device.id}")


ROUTES = [
    Route("/", _all),
    Route("/devices/{device}", _one),
    Route("/devices/{device}/stream", _stream),
    action("/devices/{device}/start", _start),
    action("/devices/{device}/record", _record),
    action("/devices/{device}/stop", _stop),
]
