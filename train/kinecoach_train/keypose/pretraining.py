"""The loss with which our model learns from generated episodes."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import softplus

from kinecoach.motion.directions import LIMBS
from kinecoach.motion.skeleton import other_side
from kinecoach_train.generated.episodes import FAR, IDLING, IN_POSE, WAVING, Episodes
from kinecoach_train.generated.sensing import BODY_LIMBS
from kinecoach_train.keypose.one_shot import OneShotNet

BATCH = 96

# What a learner does besides each attempt at a pose; this sets how sure the model must be.
_OTHER_MOVEMENTS, _LOOKALIKES, _IDLE_SPELLS, _WAVES = 7.0, 0.7, 8.0, 4.0
_BODY_POSES = 0.35  # arms gesture all the time; a leg or the trunk seldom does so by chance
_SAME = 0.55  # poses in which no limb is further apart than this chord (32°) are one pose
_OTHER_LIMB = [list(LIMBS).index(other_side(name)) for name in LIMBS]


def episode_loss(model: OneShotNet, episodes: Episodes, random: Generator) -> Tensor:
    """Return the loss of looking for every pose of a random batch in all its performances."""
    rows = random.choice(len(episodes.distractor), BATCH, replace=False)
    device = model.standing.device
    demonstrations, performances, outlines, arms_matter, distractor = (
        torch.from_numpy(column[rows]).to(device) for column in episodes
    )
    demonstrations, performances = demonstrations.float(), performances.float()
    if random.random() < 0.5:
        demonstrations, performances = mirrored(demonstrations), mirrored(performances)
    prototypes = model.teach_glances(model.encode(demonstrations))
    odds = model.log_odds(model.encode(performances).flatten(0, 2), *prototypes)
    odds = odds.T.reshape(BATCH, *performances.shape[:3])  # pose, episode, role, frame

    own = odds[np.arange(BATCH), np.arange(BATCH), :2]
    in_pose = own[..., IN_POSE]
    missed = 0.7 * softplus(-in_pose.amax(dim=-1)).mean() + 0.3 * softplus(-in_pose).mean()
    untimely = 0.5 * softplus(own[..., FAR].amax(dim=-1)).mean()

    weights = _false_alarm_weights(outlines.float(), arms_matter, distractor)
    false_alarms = (weights * softplus(odds.amax(dim=-1))).sum() / BATCH
    # In a lesson the likeliest pose wins, so it should be the right one.
    contest = odds[:, :, :2, IN_POSE].amax(dim=-1)
    present = (weights[..., :2] > 0) | torch.eye(BATCH, dtype=torch.bool, device=device)[..., None]
    outvoted = contest.masked_fill(~present, -1e4).logsumexp(dim=0) - in_pose.amax(dim=-1)
    return missed + untimely + false_alarms + 0.3 * outvoted.mean()


def mirrored(memories: Tensor) -> Tensor:
    """Return flattened memories (..., ROWS × 40) of the same motion on the other side."""
    limbs = torch.unflatten(memories, -1, (-1, len(LIMBS), 4))[..., _OTHER_LIMB, :]
    signs = torch.tensor([-1.0, 1.0, 1.0, 1.0], device=memories.device).repeat(len(LIMBS), 1)
    signs[1, :3] *= -1  # the shoulder line also changes ends
    return (limbs * signs).flatten(-3)


def _false_alarm_weights(outlines: Tensor, arms_matter: Tensor, distractor: Tensor) -> Tensor:
    """(pose, episode, role): how much it counts to see that pose in that performance."""
    theirs = outlines[:, [0, 0, 1]]  # episode, role, base or pose, limb, xyz
    cosines = torch.einsum("palx,erblx->perabl", outlines[:, 0], theirs)
    is_near = 2 - 2 * cosines < _SAME**2
    is_same = is_near[..., 1, 1, :].all(dim=-1)
    is_same |= is_near[..., 1, 0, :].all(dim=-1) & is_near[..., 0, 1, :].all(dim=-1)  # reversed
    same_but_for_arms = is_near[..., 1, 1, BODY_LIMBS].all(dim=-1) & ~arms_matter[:, None, None]

    weights = torch.full(is_same.shape, _OTHER_MOVEMENTS / (3 * BATCH), device=outlines.device)
    weights[np.arange(BATCH), np.arange(BATCH), 2] = _LOOKALIKES
    weights *= ~is_same * torch.where(same_but_for_arms, 0.1, 1.0)
    weights[~arms_matter] *= _BODY_POSES
    for kind, amount in ((IDLING, _IDLE_SPELLS), (WAVING, _WAVES)):
        weights[:, distractor == kind, 2] = amount / (distractor == kind).sum().clamp(min=1)
    return weights
