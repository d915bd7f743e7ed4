"""A trained model's file: safetensors, with what it is and whom it has seen in the metadata."""

from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from kinecoach.errors import InputError
from kinecoach.files import reading, replacing
from kinecoach_train.keypose import paper
from kinecoach_train.keypose.one_shot import OneShotNet
from kinecoach_train.keypose.streaming import StreamingModel

VERSION = 1
SHIPPED = Path(__file__).with_name("default.safetensors")
KINDS: dict[str, type[StreamingModel]] = {
    "one-shot": OneShotNet,
    "relevance": paper.RelevanceLearning,
    "attention": paper.AttentionNet,
    "prototype": paper.PrototypeNet,
    "prototype-attention": paper.PrototypeAttentionNet,
}
_KEY = "kinecoach"


class Card(msgspec.Struct):
    """The metadata of a model's file. `shape` holds the arguments that build the model."""

    version: int
    kind: str
    shape: dict[str, Annotated[int, msgspec.Meta(ge=1, le=4096)]]
    people: list[str]  # whose recordings it learned from
    teacher: str | None


class Trained(NamedTuple):
    """A model, with the people whose recordings it has learned from."""

    model: StreamingModel
    people: list[str]
    teacher: str | None = None  # if it learned with one teacher only


def save_model(trained: Trained, path: Path) -> None:
    """Write a model's file whole or not at all, in half precision where that loses nothing."""
    model = trained.model
    kind = next(name for name, known in KINDS.items() if type(model) is known)
    card = Card(VERSION, kind, model.shape, trained.people, trained.teacher)
    tensors = {name: _compact(tensor) for name, tensor in model.state_dict().items()}
    with replacing(path) as file:
        file.write(safetensors.torch.save(tensors, {_KEY: msgspec.json.encode(card).decode()}))


def load_model(path_or_name: str | Path) -> Trained:
    """Load a file from `kinecoach train`, or the shipped model by the name `default`."""
    path = Path(path_or_name)
    if path_or_name == "default" and not path.is_file():
        path = SHIPPED
    with reading(path):
        try:
            with safe_open(path, "pt") as file:
                card = msgspec.json.decode((file.metadata() or {})[_KEY], type=Card)
            if card.version > VERSION:
                raise InputError("this model needs a newer kinecoach")
            model = KINDS[card.kind](**card.shape)
            model.load_state_dict(safetensors.torch.load_file(path))
        except (SafetensorError, KeyError, TypeError, RuntimeError, msgspec.DecodeError) as error:
            raise InputError("not a model from `kinecoach train`, or it is cut off") from error
    return Trained(model.eval(), card.people, card.teacher)


def _compact(tensor: Tensor) -> Tensor:
    return tensor.half() if torch.equal(tensor.half().float(), tensor) else tensor
