"""Checking that an ONNX graph does the same work on every frame, so that one trial gives its cost.

A device has no `onnx` package, so the few fields that matter are read from the Protocol Buffers
encoding. Their numbers are those of onnx.proto.
"""

from collections import defaultdict

from kinecoach.errors import InputError

_MOST_FIELDS = 5000  # of one message, and so also the most operations in a graph
_GRAPH, _FUNCTIONS = 7, 25  # of a model
_NODES, _GRAPH_INPUTS, _SPARSE_TENSORS = 1, 11, 15  # of a graph
_INPUTS, _OUTPUTS, _OPERATION, _ATTRIBUTES, _DOMAIN = 1, 2, 4, 5, 7  # of a node
_NAME = 1  # of a graph's input, and of an attribute

# With these, the shapes of the inputs settle the shape of the result.
_PLAIN = (
    b"Abs Add And ArgMax ArgMin Cast CastLike Clip Concat Constant Cos Div Elu Equal Erf Exp "
    b"Flatten Gather GatherElements GatherND Gelu Gemm Greater GreaterOrEqual Identity "
    b"LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax MatMul Max Min Mul Neg Not Or "
    b"Pow Reciprocal Relu Shape Sigmoid Sin Softmax Softplus Sqrt Sub Tanh Transpose Where"
)
# With these, so do the values of all inputs but the first.
_SHAPING = (
    b"Expand ReduceL2 ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceSum Reshape Slice "
    b"Split Squeeze Unsqueeze"
)
# By operation: from which input on the values must not depend on what the model is given.
_FIXED_FROM = {
    **dict.fromkeys(_PLAIN.split(), _MOST_FIELDS),
    **dict.fromkeys(_SHAPING.split(), 1),
    b"ConstantOfShape": 0,
}


def check_fixed_work(model: bytes) -> None:
    """Refuse a model with loops, branches, unknown operations, or sizes that follow its input.

    Raises:
        InputError: The model has one of these.
        ValueError: The bytes are no ONNX model.
    """
    fields = _fields_of(memoryview(model))
    (content,) = fields[_GRAPH]  # a second one would be merged into the first
    graph = _fields_of(content)
    if fields[_FUNCTIONS] or graph[_SPARSE_TENSORS]:
        raise InputError("this model has functions or sparse tensors, which kinecoach does not run")
    varying = {_text(_fields_of(port), _NAME) for port in graph[_GRAPH_INPUTS]}
    used: set[bytes] = set()
    for node in map(_fields_of, graph[_NODES]):
        operation = _text(node, _DOMAIN) + _text(node, _OPERATION)
        inputs, outputs = ([bytes(name) for name in node[key]] for key in (_INPUTS, _OUTPUTS))
        attributes = {_text(_fields_of(one), _NAME) for one in node[_ATTRIBUTES]}
        if operation not in _FIXED_FROM or b"sparse_value" in attributes:
            name = operation[:40].decode(errors="replace")
            raise InputError(f"this model has the operation {name!r}, which kinecoach does not run")
        if varying.intersection(inputs[_FIXED_FROM[operation] :]):
            raise InputError("the work that this model does would depend on its input")
        if used.intersection(filter(None, outputs)):
            raise ValueError("the operations are out of order")
        used.update(inputs)
        if operation != b"Shape" and varying.intersection(inputs):
            varying.update(filter(None, outputs))


def _text(fields: dict[int, list[memoryview]], number: int) -> bytes:
    """Of a field that is given twice, the last counts."""
    return bytes(fields[number][-1]) if fields[number] else b""


def _fields_of(message: memoryview) -> defaultdict[int, list[memoryview]]:
    """Return a message's strings and nested messages by field number; numbers are passed over."""
    fields, place = defaultdict[int, list[memoryview]](list), 0
    for _ in range(_MOST_FIELDS):
        if place >= len(message):
            return fields
        key, place = _varint(message, place)
        number, wire_type = divmod(key % (1 << 32), 8)
        if wire_type in (1, 5):
            place += 8 if wire_type == 1 else 4
        elif wire_type in (0, 2):
            size, place = _varint(message, place)
            if wire_type == 2:
                fields[number].append(message[place : place + size])
                place += size
        else:
            raise ValueError("unknown wire type")
    raise InputError(f"this model has more than {_MOST_FIELDS} parts")


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("a number is cut off")
