"""The labelling page's web server. It answers this machine only."""

import socket
from pathlib import Path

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
from kinecoach_train.labelling.changes import Change, save_changes
from kinecoach_train.labelling.labeller import Labeller


def serve(labeller: Labeller, listener: socket.socket) -> None:
    """Serve the page until the process is interrupted."""
    uvicorn.Server(uvicorn.Config(application(labeller), log_level="warning")).run([listener])


def application(labeller: Labeller) -> Starlette:
    """Build the page's app. A foreign Host is refused, and browsers block other sites' PUT."""

    def name_in(request: Request) -> str:
        name = request.query_params.get("recording", "")
        if request.query_params.get("workbench") != labeller.id:
            raise HTTPException(409, "kinecoach now labels another folder or table here")
        if name not in labeller.names:
            raise HTTPException(404, f"{name} is no longer among the recordings")
        return name

    def overview(_: Request) -> Response:
        fields = {"recordings": labeller.names, "poses": labeller.poses(), "kind": labeller.kind}
        return _json(**fields, table=labeller.table.name, workbench=labeller.id)

    def recording(request: Request) -> Response:
        name = name_in(request)
        drawing = _drawing(labeller.recording(name))
        return _json(entry=labeller.entry(name)._asdict(), **drawing)

    def proposals(request: Request) -> Response:
        return _json(proposals=labeller.proposals(name_in(request)))

    async def save(request: Request) -> Response:
        changes = msgspec.json.decode(await request.body(), type=list[Change])
        return _json(**save_changes(labeller.table, name_in(request), changes)._asdict())

    def refuse(_: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error), 400)

    return Starlette(
        routes=[
            Route("/api/overview", overview),
            Route("/api/recording", recording),
            Route("/api/proposals", proposals),
            Route("/api/marks", save, methods=["PUT"]),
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
