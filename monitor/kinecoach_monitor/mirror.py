"""The virtual mirror: a page on this machine that shows the learner beside their teacher."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from kinecoach.coaching.wording import Wording
from kinecoach.device.station import Station
from kinecoach.errors import InputError
from kinecoach.events import Event, Summary
from kinecoach.events.live import Live
from kinecoach.link.messages import Start, Stop
from kinecoach_monitor.templating import TEMPLATES
from kinecoach_monitor.web.guard import SameSiteOnly
from kinecoach_monitor.web.serving import STATIC, served, server_event

_REFRESH = 1 / 60  # seconds


class Mirror:
    """The frame loop only leaves its latest picture in a mirror; a slow browser skips some."""

    def __init__(self, language: str, station: Station | None = None) -> None:
        """Prepare the page. With a station, a learner can start a session from it."""
        self._words, self._station = Wording(language), station
        self._latest: tuple[str, object] | None = None
        self._is_open = True

    def show(self, live: Live) -> None:
        """Leave the latest picture for the page."""
        self._latest = "live", live

    def hear(self, event: Event) -> None:
        """Show the closing advice when a summary comes."""
        if isinstance(event, Summary):
            is_silent = event.prescription.get("measure_only")
            advice = [] if is_silent else [one.text for one in event.practise]
            self._latest = "closing", [self._words.say("ended"), *advice]

    @contextmanager
    def serving(self, port: int = 0) -> Iterator[str]:
        """Serve the page until the block ends, and yield its address."""
        routes = [Route("/", self._page), Route("/stream", self._stream), STATIC]
        routes += [Route("/obey", self._obey, methods=["POST"])] if self._station else []
        with served(
            Starlette(routes=routes, middleware=[Middleware(SameSiteOnly)]), port
        ) as address:
            try:
                yield address
            finally:
                self._is_open = False

    def _page(self, _: Request) -> Response:
        return HTMLResponse(
            TEMPLATES.get_template("mirror.html").render(
                words=self._words, choices=bool(self._station)
            )
        )

    async def _obey(self, request: Request) -> Response:
        """Only starting and stopping: a prescription is not the learner's to change."""
        assert self._station
        try:
            asked = msgspec.json.decode(await request.body(), type=Start | Stop)
            command = (
                Start(lesson=asked.lesson, learner=asked.learner)
                if isinstance(asked, Start)
                else asked
            )
            await run_in_threadpool(self._station.obey, command)
        except (InputError, ValueError) as error:
            return PlainTextResponse(str(error), 400)
        return PlainTextResponse("")

    async def _stream(self, _: Request) -> Response:
        return StreamingResponse(self._messages(), media_type="text/event-stream")

    async def _messages(self) -> AsyncIterator[bytes]:
        sent = offered = None
        while self._is_open or self._latest is not sent:
            if (latest := self._latest) and latest is not sent:
                sent = latest
                yield server_event(*latest)
            if self._station and offered != (
                now := (self._station.is_busy, *self._station.choices)
            ):
                yield server_event("choices", offered := now)
            await asyncio.sleep(_REFRESH)
