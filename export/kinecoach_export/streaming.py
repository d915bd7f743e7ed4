"""A key-pose model as one ONNX file: the step graph, with the teach graph in its metadata."""

import logging
import warnings
from base64 import b64encode
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES
from kinecoach.exercises.poses.model import FEATURES_KEY, TEACH_KEY, VERSION, VERSION_KEY
from kinecoach_train.keypose.streaming import StreamingModel


class _Step(nn.Module):
    def __init__(self, model: StreamingModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, frame: Tensor, state: Tensor, prototypes: list[Tensor]) -> tuple[Tensor, ...]:
        embedding, state = self.model.advance(frame, state)
        return self.model.distances(embedding, *prototypes), state, embedding


class _Teach(nn.Module):
    def __init__(self, model: StreamingModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, demonstration: Tensor) -> tuple[Tensor, ...]:
        return self.model.teach(demonstration)


def to_onnx(model: StreamingModel) -> bytes:
    """Return the bytes of the ONNX file that a device runs for this model."""
    frame, state = torch.zeros(1, model.width), torch.zeros(model.history, model.width)
    with torch.no_grad():
        demonstration = model.embed(frame.repeat(len(DEMONSTRATION_TIMES), 1))[None]
        prototypes = list(model.teach(demonstration.repeat(5, 1, 1)))
    names = [f"prototype_{index}" for index in range(len(prototypes))]
    teach = _export(_Teach(model), (demonstration,), ["demonstration"], names)
    step = _export(
        _Step(model),
        (frame, state, prototypes),
        ["frame", "state", *names],
        ["distance", "next_state", "embedding"],
        (None, None, [{0: torch.export.Dim.DYNAMIC}] * len(names)),
    )
    teach_text = b64encode(teach.SerializeToString()).decode()
    helper.set_model_props(
        step, {VERSION_KEY: VERSION, FEATURES_KEY: model.features, TEACH_KEY: teach_text}
    )
    content: bytes = step.SerializeToString()
    return content


def _export(
    module: nn.Module,
    example: tuple[object, ...],
    inputs: Sequence[str],
    outputs: Sequence[str],
    dynamic_shapes: tuple[object, ...] | None = None,
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # about torch's own internals
        program = torch.onnx.export(
            module.eval(),
            example,
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=dynamic_shapes,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    proto: onnx.ModelProto = program.model_proto
    graph = proto.graph
    # The exporter notes source files and stack traces, which are nobody else's business.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    _store_halves(graph)
    return proto


def _store_halves(graph: onnx.GraphProto) -> None:
    """Store in half the space what loses nothing by it; onnxruntime widens it again on loading."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size > 256:
            halves = values.clip(-6e4, 6e4).astype(np.float16)
            if np.array_equal(halves, values):
                name, stored = tensor.name, f"{tensor.name}.half"
                graph.node.insert(
                    0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT)
                )
                tensor.CopyFrom(numpy_helper.from_array(halves, stored))
