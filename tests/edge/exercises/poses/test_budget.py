"""A model that would stall a device or fill its memory is refused in one line."""

import time
from base64 import b64decode, b64encode
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from onnx import helper, numpy_helper

from kinecoach.errors import InputError
from kinecoach.exercises.poses.budget import check_budget
from kinecoach.exercises.poses.model import TEACH_KEY, PoseModel, shipped_model
from kinecoach.lesson.file import save_lesson
from tests.support import pose_lesson

TINY = (Path(__file__).parents[3] / "released/lessons/tiny.onnx").read_bytes()
node = helper.make_node


def constant(name, value):
    return node("Constant", [], [name], value=numpy_helper.from_array(np.array(value)))


def square(side):
    return [constant("size", [side, side]), node("ConstantOfShape", ["size"], ["m0"])]


def looping():
    ports = [
        helper.make_tensor_value_info(name, kind, [])
        for name, kind in (("i", 7), ("go", 9), ("a", 1), ("on", 9), ("b", 1))
    ]
    steps = [node("Identity", ["go"], ["on"]), node("Identity", ["a"], ["b"])]
    body = helper.make_graph(steps, "body", ports[:3], ports[3:])
    start = [constant("n", 10**12), constant("zero", np.float32(0))]
    return [*start, node("Loop", ["n", "", "zero"], ["extra"], body=body)]


def multiplying(side, times):
    products = [node("MatMul", [f"m{i}", f"m{i}"], [f"m{i + 1}"]) for i in range(times)]
    return [*square(side), *products, node("ReduceSum", [f"m{times}"], ["extra"], keepdims=0)]


def sized_by_the_frame():
    return [
        constant("one", [1]),
        node("ReduceSum", ["frame", "one"], ["sum"], keepdims=0),
        node("Cast", ["sum"], ["size"], to=7),
        node("ConstantOfShape", ["size"], ["m0"]),
        node("ReduceSum", ["m0"], ["extra"], keepdims=0),
    ]


def with_extra(content, nodes):
    """The same model, with the number `extra` from these nodes added to its first output."""
    model = onnx.load_from_string(content)
    output = model.graph.output[0].name
    for one in model.graph.node:
        for names in (one.input, one.output):
            names[:] = ["plain" if name == output else name for name in names]
    model.graph.node.extend([*nodes, node("Add", ["plain", "extra"], [output])])
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (looping(), "operation 'Loop'"),
        (multiplying(30_000, 0), "128 MB"),
        (multiplying(1000, 2000), "20 ms"),
        (multiplying(2, 6000), "5000 parts"),
        (sized_by_the_frame(), "depend on its input"),
    ],
    ids=["loop", "memory", "time", "operations", "shape"],
)
def test_a_costly_model_in_a_lesson_is_refused_quickly(kinecoach, tmp_path, nodes, cause):
    lesson = replace(pose_lesson("squat"), model=with_extra(TINY, nodes))
    save_lesson(lesson, path := tmp_path / "x.lesson")
    start = time.monotonic()
    (line,) = kinecoach(
        "run", path, "--source", "simulated", "--fast", status=2
    ).stderr.splitlines()
    assert cause in line
    assert time.monotonic() - start < 15


def test_the_teaching_graph_has_the_same_limits():
    model = onnx.load_from_string(TINY)
    (teach,) = (one for one in model.metadata_props if one.key == TEACH_KEY)
    teach.value = b64encode(with_extra(b64decode(teach.value), multiplying(30_000, 0))).decode()
    with pytest.raises(InputError, match="128 MB"):
        PoseModel(model.SerializeToString())


def test_a_little_more_work_and_the_most_poses_are_allowed():
    assert PoseModel(with_extra(TINY, multiplying(50, 3))).features == "paper"
    assert check_budget(shipped_model(), 1000) is None


@given(st.integers(0, 2000))
def test_a_model_that_is_cut_off_is_refused(length):
    with pytest.raises(InputError):
        PoseModel(TINY[:length])
