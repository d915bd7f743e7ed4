"""Training any of the key-pose models, with the settings that suit each."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from kinecoach.errors import InputError
from kinecoach_train.generated.episodes import generate_episodes
from kinecoach_train.keypose.corpus import Corpus
from kinecoach_train.keypose.fine_tuning import LabelledLoss
from kinecoach_train.keypose.fitting import Checkpoint, Schedule, best_device, fit
from kinecoach_train.keypose.one_shot import OneShotNet
from kinecoach_train.keypose.paper import PaperModel, RelevanceLearning
from kinecoach_train.keypose.paper_training import PaperLoss
from kinecoach_train.keypose.pretraining import episode_loss
from kinecoach_train.keypose.saved import KINDS, SHIPPED, Trained, load_model

_EPISODES_PER_STEP = 11


class Settings(NamedTuple):
    """The hyperparameters of one training run."""

    steps: int
    learning_rate: float
    positive_weight: float = 1.0  # this and the rest are for the paper's models
    smoothness: float = 0.0  # λ
    latent: int = 32  # n


PRETRAINING = Settings(9000, 2e-3)
# The paper's were chosen on MSRC-12 by `python -m benchmarks.tuning`.
DEFAULTS = {
    "one-shot": Settings(1500, 5e-4),
    "relevance": Settings(60, 1.0, 0.1),
    "attention": Settings(2000, 3e-2, 0.2),
    "prototype": Settings(3000, 3e-2, 0.4, 0.0),
    "prototype-attention": Settings(3000, 1e-2, 0.4, 0.1, 64),
}


def pretrain(
    settings: Settings = PRETRAINING, seed: int = 0, resume: Path | None = None
) -> Trained:
    """Train our model from nothing, on generated movements alone."""
    episodes = generate_episodes(settings.steps * _EPISODES_PER_STEP, seed)
    torch.manual_seed(seed)
    model = OneShotNet().to(best_device())
    schedule = Schedule(settings.steps, settings.learning_rate, weight_decay=0.05)
    checkpoint = Checkpoint(resume, f"generated {settings} {seed}") if resume else None
    fit(model, lambda random: episode_loss(model, episodes, random), schedule, seed, checkpoint)
    return Trained(_in_half_precision(model), [])


def train(
    kind: str,
    corpus: Corpus,
    settings: Settings,
    teacher: str | None = None,
    seed: int = 0,
    resume: Path | None = None,
) -> Trained:
    """Train on all of a corpus. Our model starts from the shipped one, the paper's from nothing."""
    labels = sha256(b"".join(take.labels.tobytes() for take in corpus.takes)).hexdigest()
    run = f"{kind} {settings} {teacher} {seed} {corpus.people} {labels}"
    checkpoint = Checkpoint(resume, run) if resume else None
    schedule = Schedule(settings.steps, settings.learning_rate)
    torch.manual_seed(seed)
    if kind == "one-shot":
        if teacher:
            raise InputError("the one-shot model learns with every person as its teacher")
        ours = load_model(SHIPPED).model.to(best_device())
        assert isinstance(ours, OneShotNet)
        fit(ours, LabelledLoss(ours, corpus), schedule, seed, checkpoint)
        return Trained(_in_half_precision(ours), corpus.people)

    shapes = {"relevance": {"poses": len(corpus.poses)}, "attention": {}}
    model = KINDS[kind](**shapes.get(kind, {"latent": settings.latent})).to(best_device())
    assert isinstance(model, PaperModel)
    shown = corpus.demonstrations(teacher) if teacher else None
    loss = PaperLoss(model, corpus, shown, settings.positive_weight, settings.smoothness)
    if isinstance(model, RelevanceLearning):
        loss.fit_relevance(model, settings.steps, seed)
    else:
        fit(model, loss, schedule, seed, checkpoint)
    return Trained(model.cpu().eval(), corpus.people, teacher)


def held_out(people: list[str], teacher: str | None, seed: int) -> list[str]:
    """Choose a seeded quarter of the people: never the teacher, and nobody if there is only one."""
    others = [person for person in people if person != teacher]
    count = min(max(len(people) // 4, 1), len(people) - 1)
    return sorted(np.random.default_rng(seed).permutation(others)[:count].tolist())


def _in_half_precision(model: OneShotNet) -> OneShotNet:
    """Rounded before anything is measured, so that its files can be half the size."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.copy_(parameter.half())
    return model.cpu().eval()
