"""Running a key-pose model with onnxruntime. docs/formats.md describes the file."""

from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as native

from kinecoach.errors import InputError
from kinecoach.exercises.poses.budget import check_budget, session_options
from kinecoach.exercises.poses.features import FEATURES
from kinecoach.motion.skeleton import Array

VERSION = "1"
VERSION_KEY, FEATURES_KEY, TEACH_KEY = "kinecoach.version", "kinecoach.features", "kinecoach.teach"

_RUNTIME_ERRORS = (
    native.Fail,
    native.InvalidArgument,
    native.InvalidGraph,
    native.InvalidProtobuf,
    native.NotImplemented,
    native.RuntimeException,
)


def shipped_model() -> bytes:
    """Return the ONNX model that comes with kinecoach."""
    return files(__package__).joinpath("default.onnx").read_bytes()


class PoseModel:
    """Two graphs: `step` runs on every frame, and `teach` turns a demonstration into prototypes."""

    def __init__(self, content: bytes) -> None:
        with _as_input_error():
            self._content, self._step = content, _session(content)
            metadata = self._step.get_modelmeta().custom_metadata_map
            if VERSION_KEY not in metadata:
                raise InputError("this ONNX model was not made by `kinecoach export model`")
            if metadata[VERSION_KEY] != VERSION or metadata[FEATURES_KEY] not in FEATURES:
                raise InputError("this model needs a newer kinecoach")
            self.features: str = metadata[FEATURES_KEY]
            self._teach = _session(b64decode(metadata[TEACH_KEY]))

    def watch_for(self, demonstrations: Sequence[Array]) -> "PoseStream":
        """A stream that looks for these poses, each given as its demonstration's features."""
        with _as_input_error():
            shapes = {port.name: port.shape for port in self._step.get_inputs()}
            names = [port.name for port in self._teach.get_outputs()]
            blanks = {name: np.zeros((1, *shapes[name][1:]), np.float32) for name in names}
            embedder = PoseStream(self._step, blanks)
            taught = [
                self._teach.run(names, {"demonstration": embedder.embed(frames)[None]})
                for frames in demonstrations
            ]
            prototypes = [np.concatenate(parts) for parts in zip(*taught, strict=True)]
            if any(len(one) != len(taught) for one in prototypes):
                raise ValueError("not one prototype for each pose")
            check_budget(self._content, len(taught))
            return PoseStream(self._step, dict(zip(names, prototypes, strict=True)))


class PoseStream:
    """The step graph, bound once to its buffers so that a frame allocates nothing."""

    def __init__(
        self, session: onnxruntime.InferenceSession, prototypes: dict[str, np.ndarray]
    ) -> None:
        self._session, self._binding = session, session.io_binding()
        ports = session.get_inputs() + session.get_outputs()
        shapes = {port.name: port.shape for port in ports}
        shapes["distance"] = (1, len(next(iter(prototypes.values()))))
        self._buffers = prototypes | {
            name: np.zeros(shapes[name], np.float32)
            for name in ("frame", "state", "distance", "next_state", "embedding")
        }
        values = {k: onnxruntime.OrtValue.ortvalue_from_numpy(v) for k, v in self._buffers.items()}
        for port in session.get_inputs():
            self._binding.bind_ortvalue_input(port.name, values[port.name])
        for port in session.get_outputs():
            self._binding.bind_ortvalue_output(port.name, values[port.name])
        self._frame, self._state = self._buffers["frame"], self._buffers["state"]
        self._next_state, self._distances = (
            self._buffers["next_state"],
            self._buffers["distance"][0],
        )

    def restart(self, features: Array) -> None:
        """Begin as if this frame had been held for ever."""
        self._next_state[:] = features

    def step(self, features: Array) -> list[float]:
        """Each pose's distance; below 1 means that the frame shows it."""
        self._frame[0] = features
        self._state[:] = self._next_state
        self._session.run_with_iobinding(self._binding)
        distances: list[float] = self._distances.tolist()
        return distances

    def embed(self, frames: Array) -> np.ndarray:
        self.restart(frames[0])
        embeddings = []
        for features in frames:
            self.step(features)
            embeddings.append(self._buffers["embedding"][0].copy())
        return np.array(embeddings)


def _session(content: bytes) -> onnxruntime.InferenceSession:
    check_budget(content)
    return onnxruntime.InferenceSession(
        content, session_options(), providers=["CPUExecutionProvider"]
    )


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except (*_RUNTIME_ERRORS, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise InputError("not a key-pose model in ONNX, or a damaged one") from error
