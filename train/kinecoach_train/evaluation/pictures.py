"""Precision-recall curves, confusions, and what each pose's distance pays attention to."""

from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve

from kinecoach.exercises.poses.features import MARK, features_of
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.directions import LIMBS
from kinecoach.motion.skeleton import PAPER_JOINTS, Array
from kinecoach_train.evaluation.scoring import Trial, prototypes_of
from kinecoach_train.figures import panels
from kinecoach_train.keypose.streaming import StreamingModel

# By kind of features: the parts of the body, and how many of each part's features are geometry.
_PARTS = {"limbs": (list(LIMBS), 3), "paper": ([joint.name.lower() for joint in PAPER_JOINTS], 2)}
_NUDGE = 0.3  # radians


def draw_precision_recall(trials: dict[str, list[Trial]], poses: list[str], path: Path) -> None:
    """Save a PNG with a panel for each pose, and in it a curve for each model's trials."""
    with panels(path, len(poses), (3.4, 3.0)) as axes:
        for index, (pose, plot) in enumerate(zip(poses, axes, strict=True)):
            plot.set(title=pose, xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
            for number, (name, own) in enumerate(trials.items()):
                odds = np.concatenate([trial.odds[:, index] for trial in own])
                labels = np.concatenate([trial.labels[:, index] for trial in own])
                if (labels == 1).any():
                    known = labels >= 0
                    precision, recall, _ = precision_recall_curve(labels[known], odds[known])
                    plot.plot(recall, precision, label=name, color=f"C{number}")
        legend = next((plot for plot in axes if plot.lines), axes[0])
        legend.legend(loc="lower left", fontsize=8)


def draw_confusions(trials: dict[str, list[Trial]], poses: list[str], path: Path) -> None:
    """Save a PNG that counts, for each model, which pose was noticed for which marked one."""
    side = 2.2 + 0.38 * len(poses)
    with panels(path, len(trials), (side, side), across=3) as axes:
        for (name, own), plot in zip(trials.items(), axes, strict=True):
            counts = np.sum([trial.events.confusions for trial in own], axis=0)
            shades = counts / counts.diagonal().max(initial=1)
            _heat_map(plot, shades, [*poses, "(none)"], [*poses, "(none)"])
            plot.set(title=name, xlabel="noticed", ylabel="marked")
            for row, column in zip(*counts.nonzero(), strict=True):
                colour = "white" if shades[row, column] > 0.6 else "black"
                plot.text(column, row, counts[row, column], ha="center", va="center", color=colour)


def draw_weights(models: dict[str, StreamingModel], poses: list[Pose], path: Path) -> None:
    """Save a PNG of each model's `joint_weights`."""
    with panels(path, len(models), (8, 2 + 0.25 * len(poses)), across=2) as axes:
        for (name, model), plot in zip(models.items(), axes, strict=True):
            weights = joint_weights(model, poses).clip(min=0)
            shades = weights / weights.max(axis=1, keepdims=True, initial=1e-9)
            _heat_map(plot, shades, [pose.name for pose in poses], _PARTS[model.features][0])
            plot.set_title(f"{name}: darker matters more to the pose")


@torch.no_grad()
def joint_weights(model: StreamingModel, poses: list[Pose]) -> Array:
    """Measure how far the log-odds fall (poses, parts) as each part of a demonstration is turned.

    For relevance learning and the attention net this is proportional to their weights; it gives
    the networks, which have no weight per joint, a picture of the same meaning.
    """
    parts, used = _PARTS[model.features]
    units = torch.unflatten(torch.eye(model.width), 0, (len(parts), -1))[:, :used]
    nudges = _NUDGE * torch.cat([units, -units], dim=1)
    prototypes, rows = prototypes_of(model, poses), []
    for index, pose in enumerate(poses):
        frames = torch.tensor(features_of(model.features, pose.demonstration[: MARK + 1])).float()
        offsets = [torch.zeros(model.width), *nudges.flatten(0, 1)]
        embeddings = torch.stack([model.embed(frames + offset)[-1] for offset in offsets])
        odds = model.log_odds(embeddings, *prototypes)[:, index]
        rows.append((odds[0] - odds[1:]).reshape(len(parts), -1).mean(dim=1).tolist())
    return np.array(rows)


def _heat_map(plot: Axes, shades: Array, rows: list[str], columns: list[str]) -> None:
    plot.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    plot.set_yticks(range(len(rows)), rows)
    plot.set_xticks(range(len(columns)), columns, rotation=55, ha="right", rotation_mode="anchor")
