"""What each part of our key-pose model adds to B2, on all 20 people with four teachers."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import torch

from benchmarks import msrc12
from benchmarks.common import arguments
from kinecoach.exercises.poses import attempts, evidence
from kinecoach.exercises.poses.settings import EVIDENCE
from kinecoach_train.generated.episodes import generate_episodes
from kinecoach_train.keypose.fitting import Schedule, fit
from kinecoach_train.keypose.memory import ROWS
from kinecoach_train.keypose.one_shot import GLANCES, MARK, OneShotNet
from kinecoach_train.keypose.pretraining import episode_loss
from kinecoach_train.keypose.saved import load_model

STEPS = 2500
EVERYONE = msrc12.DEVELOPMENT + msrc12.UNTOUCHED


class GeometryOnly(OneShotNet):
    def encode(self, memory):
        geometry = (memory - self.standing) @ self.geometry
        return torch.nn.functional.pad(geometry, (0, self.shape["learned"]))


class NoHistory(OneShotNet):
    def encode(self, memory):
        return super().encode(memory.unflatten(-1, (ROWS, -1))[..., [1] * ROWS, :].flatten(-2))


class PoseOnly(OneShotNet):
    """Teaching sees the marked moment, and nothing of the way there or back."""

    def teach_glances(self, glances):
        return super().teach_glances(glances[:, [GLANCES.index(MARK)] * len(GLANCES)])


def network(data):
    episodes = generate_episodes(11 * STEPS, 0)
    for kind in (OneShotNet, GeometryOnly, NoHistory, PoseOnly):
        torch.manual_seed(0)
        model = kind()
        fit(
            model,
            lambda random, m=model: episode_loss(m, episodes, random),
            Schedule(STEPS, 2e-3, 0.05),
            0,
        )
        msrc12.show(f"{kind.__name__}, {STEPS} steps", model.eval(), msrc12.corpus(data), EVERYONE)


def events(data):
    model, corpus = load_model("default").model, msrc12.corpus(data)
    msrc12.show("as shipped", model, corpus, EVERYONE)
    with patch.object(attempts, "EVIDENCE", replace(EVIDENCE, repeat_within=-np.inf)):
        msrc12.show("a repeat is no likelier", model, corpus, EVERYONE)
    for name, changes in (
        ("the model alone", {"geometry": -99}),
        ("geometry alone", {"model": -99}),
    ):
        with patch.object(evidence, "EVIDENCE", replace(EVIDENCE, **changes)):
            msrc12.show(name, model, corpus, EVERYONE)


if __name__ == "__main__":
    folder, sections = arguments(__doc__, {f.__name__: f for f in (events, network)})
    for section in sections:
        section(folder)
