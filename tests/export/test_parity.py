import pytest
import torch

from kinecoach.exercises.poses.model import shipped_model
from kinecoach.formats import read_recording
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated.scripts import learner_with_mistakes
from kinecoach_export.parity import ParityError, checked_onnx, largest_difference
from kinecoach_train.keypose.paper import PrototypeNet
from kinecoach_train.keypose.saved import load_model


def test_the_shipped_onnx_is_the_shipped_pytorch_model():
    assert (
        largest_difference(load_model("default").model, shipped_model(), learner_with_mistakes())
        < 1e-4
    )
    assert len(shipped_model()) < 2e6
    assert b"site-packages" not in shipped_model()


def test_also_over_a_real_recording(data):
    squats = cleaned(read_recording(data / "azure-kinect/squats_12.csv"))
    assert largest_difference(load_model("default").model, shipped_model(), squats) < 1e-4


def test_a_step_that_disagrees_with_training_is_refused():
    class Forgetful(PrototypeNet):
        def advance(self, frame, state):
            return super().advance(frame, state * 0.9)

    torch.manual_seed(0)
    model = Forgetful()
    with torch.no_grad():
        model.over_joints.weight *= 15
    with pytest.raises(ParityError):
        checked_onnx(model, learner_with_mistakes())
