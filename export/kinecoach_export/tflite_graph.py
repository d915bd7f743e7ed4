"""TensorFlow Lite to ONNX, for the dozen operators that BlazePose's two networks use.

The usual converter needs all of TensorFlow and cannot read the detector's sparse weights.
Pictures are channels-last at the graph's ends, and channels-first within, as onnxruntime likes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import tflite
from onnx import TensorProto, helper, numpy_helper

_TYPES = {0: np.float32, 1: np.float16, 2: np.int32}
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}
_TO_FIRST, _TO_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


def converted(content: bytes, outputs: Sequence[str]) -> bytes:
    """Convert a TensorFlow Lite model to ONNX, keeping only what the named outputs need."""
    return _Converter(content).model(outputs)


class _Converter:
    def __init__(self, content: bytes) -> None:
        self._model = tflite.Model.GetRootAs(content)
        self._graph = self._model.Subgraphs(0)
        operators = map(self._graph.Operators, range(self._graph.OperatorsLength()))
        self._makers = {operator.Outputs(0): operator for operator in operators}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = {self._graph.Inputs(0): self._node("Transpose", "picture", perm=_TO_FIRST)}

    def model(self, outputs: Sequence[str]) -> bytes:
        named = {self._graph.Tensors(i).Name().decode(): i for i in self._graph.OutputsAsNumpy()}
        ports = [self._port(self._value(named[name]), named[name]) for name in outputs]
        picture = self._port("picture", self._graph.Inputs(0))
        graph = helper.make_graph(self._nodes, "blazepose", [picture], ports, self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        content: bytes = model.SerializeToString()
        return content

    def _value(self, tensor: int) -> str:
        if tensor not in self._names:
            self._names[tensor] = self._translate(self._makers[tensor])
        return self._names[tensor]

    def _translate(self, operator: Any) -> str:
        kind = tflite.opcode2name(self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
        sources, shape = operator.InputsAsNumpy().tolist(), self._shape(operator.Outputs(0))
        first = self._value(sources[0])
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self._convolution(operator, first, is_depthwise=kind != "CONV_2D")
            case "ADD":
                added = self._node("Add", first, self._value(sources[1]))
                return self._activated(added, _options(operator, tflite.AddOptions))
            case "PAD":
                return self._node(
                    "Pad", first, self._weights(sources[1])[_TO_FIRST].T.ravel().astype(np.int64)
                )
            case "MAX_POOL_2D":
                pool = _options(operator, tflite.Pool2DOptions)
                size = pool.FilterHeight(), pool.FilterWidth()
                return self._node(
                    "MaxPool", first, kernel_shape=size, **self._sliding(operator, pool, size)
                )
            case "RESIZE_BILINEAR":
                resize = _options(operator, tflite.ResizeBilinearOptions)
                centres = "half_pixel" if resize.HalfPixelCenters() else "asymmetric"
                sizes = np.array(shape, np.int64)[_TO_FIRST]
                return self._node(
                    "Resize",
                    first,
                    "",
                    "",
                    sizes,
                    mode="linear",
                    coordinate_transformation_mode=centres,
                )
            case "DEPTH_TO_SPACE":
                return self._node(
                    "DepthToSpace", first, blocksize=shape[1] // self._shape(sources[0])[1]
                )
            case "RESHAPE":
                return self._node(
                    "Reshape",
                    self._node("Transpose", first, perm=_TO_LAST),
                    np.array(shape, np.int64),
                )
            case "CONCATENATION":
                axis = _options(operator, tflite.ConcatenationOptions).Axis()
                return self._node("Concat", *map(self._value, sources), axis=axis)
            case "LOGISTIC":
                return self._node("Sigmoid", first)
        raise NotImplementedError(kind)

    def _convolution(self, operator: Any, source: str, is_depthwise: bool) -> str:
        kernel, bias = (self._weights(operator.Inputs(i)).astype(np.float32) for i in (1, 2))
        kernel = kernel.transpose((3, 0, 1, 2) if is_depthwise else _TO_FIRST)
        options = _options(
            operator, tflite.DepthwiseConv2DOptions if is_depthwise else tflite.Conv2DOptions
        )
        sliding = self._sliding(operator, options, kernel.shape[2:])
        group = len(kernel) if is_depthwise else 1
        return self._activated(
            self._node("Conv", source, kernel, bias, group=group, **sliding), options
        )

    def _sliding(self, operator: Any, options: Any, size: Sequence[int]) -> dict[str, Any]:
        strides = np.array([options.StrideH(), options.StrideW()])
        before, after = (
            np.array(self._shape(t)[1:3]) for t in (operator.Inputs(0), operator.Outputs(0))
        )
        padding = np.maximum((after - 1) * strides + size - before, 0)
        return {
            "strides": strides.tolist(),
            "pads": [*(padding // 2).tolist(), *(padding - padding // 2).tolist()],
        }

    def _activated(self, value: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return value
            case tflite.ActivationFunctionType.RELU:
                return self._node("Relu", value)
            case tflite.ActivationFunctionType.RELU6:
                return self._node("Clip", value, np.array(0, np.float32), np.array(6, np.float32))
        raise NotImplementedError("activation")

    def _weights(self, index: int) -> np.ndarray:
        while index in self._makers:  # widened from half precision, or made dense
            index = self._makers[index].Inputs(0)
        tensor, shape = self._graph.Tensors(index), self._shape(index)
        values = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(_TYPES[tensor.Type()])
        if tensor.Sparsity() is None:
            return np.reshape(values, shape)
        rows = tensor.Sparsity().DimMetadata(3)  # compressed sparse rows, along the last axis
        starts = _index_vector(rows.ArraySegments(), rows.ArraySegmentsType())
        columns = _index_vector(rows.ArrayIndices(), rows.ArrayIndicesType())
        dense = np.zeros((len(starts) - 1, shape[3]), values.dtype)
        dense[np.repeat(np.arange(len(dense)), np.diff(starts)), columns] = values
        return dense.reshape(shape)

    def _node(self, kind: str, *sources: str | np.ndarray, **attributes: Any) -> str:
        name, inputs = f"{kind}_{len(self._nodes)}", []
        for place, source in enumerate(sources):
            inputs.append(source if isinstance(source, str) else f"{name}_{place}")
            if not isinstance(source, str):
                self._constants.append(numpy_helper.from_array(source, inputs[-1]))
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _port(self, name: str, tensor: int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, self._shape(tensor))

    def _shape(self, tensor: int) -> list[int]:
        shape: list[int] = self._graph.Tensors(tensor).ShapeAsNumpy().tolist()
        return shape


def _options(operator: Any, kind: Any) -> Any:
    return _read(operator.BuiltinOptions(), kind)


def _index_vector(table: Any, kind: int) -> np.ndarray:
    return np.asarray(_read(table, _INDEX_VECTORS[kind]).ValuesAsNumpy(), np.intp)


def _read(table: Any, kind: Any) -> Any:
    content = kind()
    content.Init(table.Bytes, table.Pos)
    return content
