"""The training loop: seeded, resumable, and on a GPU if there is one."""

from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.random import Generator
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from tqdm import trange

from kinecoach.errors import InputError
from kinecoach.files import replacing

_SAVE_EVERY = 30.0  # seconds
_WARM_UP = 0.1  # share of the steps


class Schedule(NamedTuple):
    """How long and how fast a model is trained."""

    steps: int
    learning_rate: float
    weight_decay: float = 0.0


class Checkpoint(NamedTuple):
    """Where a run saves its progress, so that it can be resumed."""

    path: Path
    run: str  # describes the data and settings; only the same run may continue from it


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    model: nn.Module,
    loss: Callable[[Generator], Tensor],
    schedule: Schedule,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Train a model in place.

    Each step draws its batch from (seed, step), so a resumed run ends exactly as a whole one.
    """
    torch.set_flush_denormal(True)
    steps, rate, decay = schedule
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay, fused=True)
    done = _resume(model, optimiser, checkpoint) if checkpoint and checkpoint.path.exists() else 0
    saved_at = monotonic()
    with trange(done, steps, initial=done, total=steps, desc="training", disable=None) as bar:
        for step in bar:
            share = (step + 1) / steps
            warmth = min(share / _WARM_UP, 1.0)
            optimiser.param_groups[0]["lr"] = rate * warmth * float(1 + np.cos(np.pi * share)) / 2
            optimiser.zero_grad()
            value = loss(np.random.default_rng((seed, step)))
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            bar.set_postfix(loss=f"{value.item():.3f}", refresh=False)
            if checkpoint and monotonic() - saved_at > _SAVE_EVERY:
                _save(model, optimiser, checkpoint, step + 1)
                saved_at = monotonic()


def _save(model: nn.Module, optimiser: torch.optim.Optimizer, to: Checkpoint, done: int) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(to.path) as file:
        file.write(safetensors.torch.save(tensors, {"run": to.run, "done": str(done)}))


def _resume(model: nn.Module, optimiser: torch.optim.Optimizer, checkpoint: Checkpoint) -> int:
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(checkpoint.path, "pt") as file:
            metadata = file.metadata() or {}
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key)
    except SafetensorError as error:
        raise InputError(f"{checkpoint.path} is damaged; delete it to start again") from error
    if metadata.get("run") != checkpoint.run:
        raise InputError(
            f"{checkpoint.path} is from other data or settings; delete it to start again"
        )
    model.load_state_dict(groups.pop("model"))
    state = {int(index): values for index, values in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(metadata["done"])
