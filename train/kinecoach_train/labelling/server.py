"""The labelling page's web server. It answers this machine only."""

import socket
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kinecoach.errors import InputError
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import JOINT_NAMES, PARENTS, Joint
from kinecoach_train.datasets.label_table import Entry
from kinecoach_train.datasets.labelled import Mark, MarkKind
from kinecoach_train.labelling.workbench import Workbench

_Name = Annotated[str, msgspec.Meta(pattern=r"^\S(.{0,98}\S)?\Z")]


class _Saved(msgspec.Struct):
    person: _Name
    marks: list[tuple[_Name, Annotated[float, msgspec.Meta(ge=0, lt=1e7)], MarkKind]]


def serve(workbench: Workbench, listener: socket.socket) -> None:
    uvicorn.Server(uvicorn.Config(application(workbench), log_level="warning")).run([listener])


def application(bench: Workbench) -> Starlette:
    """Other sites cannot use it: a foreign Host is refused, and browsers block their PUT."""

    def name_in(request: Request) -> str:
        if request.path_params["index"] >= len(bench.names):
            raise HTTPException(404)
        name: str = bench.names[request.path_params["index"]]
        return name

    def overview(_: Request) -> Response:
        return _json(
            recordings=bench.names, poses=bench.poses, kind=bench.kind, table=bench.table.name
        )

    def recording(request: Request) -> Response:
        name = name_in(request)
        person, marks = bench.entry(name)
        return _json(person=person, marks=marks, **_drawing(bench.recording(name)))

    def proposals(request: Request) -> Response:
        return _json(proposals=bench.proposals(name_in(request)))

    async def save(request: Request) -> Response:
        saved = msgspec.json.decode(await request.body(), type=_Saved)
        bench.save(name_in(request), Entry(saved.person, [Mark(*mark) for mark in saved.marks]))
        return _json()

    def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error), 400)

    return Starlette(
        routes=[
            Route("/api/overview", overview),
            Route("/api/recordings/{index:int}", recording),
            Route("/api/recordings/{index:int}/proposals", proposals),
            Route("/api/recordings/{index:int}/marks", save, methods=["PUT"]),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
        exception_handlers=dict.fromkeys((InputError, OSError, msgspec.DecodeError), refuse),
    )


def _json(**fields: object) -> Response:
    return Response(msgspec.json.encode(fields), media_type="application/json")


def _drawing(recording: Recording) -> dict[str, object]:
    """Skeletons over the origin, on the floor and mostly facing +z, with the bones to draw."""
    joints = recording.joints
    left = np.nansum(joints[:, Joint.HIP_LEFT] - joints[:, Joint.HIP_RIGHT], axis=0)
    joints = joints @ about("y", np.degrees(np.arctan2(left[2], left[0]))).T
    hips = joints[:, [Joint.HIP_LEFT, Joint.HIP_RIGHT]].mean(axis=1, keepdims=True)
    joints = joints - np.nan_to_num(hips) * (1, 0, 1) - (0, np.nanpercentile(joints[..., 1], 1), 0)
    seen, bones = recording.confidence.max(axis=0) > 0, []
    for joint in np.flatnonzero(seen[: Joint.NOSE]).tolist():
        parent = PARENTS[joint]
        while parent >= 0 and not seen[parent]:
            parent = PARENTS[parent]
        if parent >= 0:
            bones.append((parent, joint, JOINT_NAMES[joint].rpartition("_")[2]))
    shown = joints[:, : Joint.NOSE].round(3).tolist()
    return {"times": recording.times.tolist(), "joints": shown, "bones": bones}
