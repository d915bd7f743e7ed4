import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.errors import InputError
from kinecoach.exercises.poses.features import limb_features
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.skeleton import mirrored
from kinecoach.sources.simulated.scripts import learner_with_mistakes
from kinecoach_train.datasets import read_dataset
from kinecoach_train.datasets.labelled import Mark
from kinecoach_train.evaluation.report import signed_rank
from kinecoach_train.evaluation.scoring import EventTally, Noticed, frame_scores
from kinecoach_train.keypose import fitting, paper, paper_training, pretraining
from kinecoach_train.keypose.corpus import Corpus, Take
from kinecoach_train.keypose.labels import frame_labels
from kinecoach_train.keypose.memory import ROWS, memory_step, remembered
from kinecoach_train.keypose.training import DEFAULTS, held_out, train


@pytest.fixture(scope="module")
def corpus(class_folder):
    return Corpus.of(read_dataset(class_folder))


def moving_except(still, frames=300):
    steps = np.where((np.arange(frames) >= still.start) & (np.arange(frames) < still.stop), 0, 0.01)
    return np.cumsum(steps)[:, None, None] * np.ones((32, 3))


def test_an_onset_becomes_labels_as_in_the_paper():
    labels = frame_labels([Mark("a", 2.0, "onset")], ["a", "b"], moving_except(slice(60, 150)))
    # The mean step is 0.7 of a moving one, so five of them are passed on the fourth moving frame.
    assert labels[:, 0].tolist() == [0] * 30 + [-1] * 30 + [1] * 93 + [-1] * 30 + [0] * 117
    assert not labels[:, 1].any()


def test_a_climax_has_three_frames_on_either_side():
    labels = frame_labels([Mark("a", 2.0)], ["a"], moving_except(slice(0, 0), 100))
    assert labels[:, 0].tolist() == [0] * 30 + [-1] * 27 + [1] * 7 + [-1] * 27 + [0] * 9


def test_the_contrastive_loss():
    squared, labels = torch.tensor([0.3, 0.25, 4.0, 9.0]), torch.tensor([1, 0, 0, -1])
    assert paper.contrastive_loss(squared, labels).item() == pytest.approx(0.3 + 0.75)


def test_a_batch_estimates_the_papers_sum(corpus):
    torch.manual_seed(0)
    model, poses = paper.AttentionNet(), corpus.demonstrations("anna")
    loss = paper_training.PaperLoss(model, corpus, poses, positive_weight=1, smoothness=0)
    estimate = np.mean([loss(np.random.default_rng(seed)).item() for seed in range(200)])
    shown = np.array([paper_training.features_of("paper", p.demonstration) for p in poses])
    frames = torch.tensor(np.concatenate([take.features("paper") for take in corpus.takes]))
    squared = model.squared_distances(frames, *model.prototypes(torch.tensor(shown).float()))
    labels = torch.tensor(np.concatenate([take.labels for take in corpus.takes]))
    assert estimate == pytest.approx(
        paper.contrastive_loss(squared, labels).item() / len(frames), rel=0.03
    )


def test_the_prototype_net_is_a_causal_convolution_per_joint():
    model, frames = paper.PrototypeNet(latent=5), torch.randn(60, 52)
    kernel = model.convolution.weight.reshape(32, 2, 31)
    filtered = torch.conv1d(frames.T.reshape(26, 2, 60), kernel, model.convolution.bias)
    by_joint = model.over_filters(filtered.sigmoid().permute(2, 0, 1)).sigmoid()[..., 0]
    torch.testing.assert_close(model.embed(frames)[30:], model.over_joints(by_joint))


@given(st.integers(0, 2**32))
def test_the_memory_step_agrees_with_the_filter(seed):
    frames = np.random.default_rng(seed).normal(size=(40, 3))
    state = np.tile(frames[0], (ROWS, 1))
    for frame in frames:
        state = memory_step() @ np.vstack([state, frame])
    np.testing.assert_allclose(state, remembered(frames)[-1], atol=1e-12)


def test_mirroring_features_is_mirroring_the_body():
    joints = learner_with_mistakes().joints[::50]
    original, image = (limb_features(limb_directions(j)) for j in (joints, mirrored(joints)))
    seen = original[:, 3] == 0
    np.testing.assert_allclose(
        pretraining.mirrored(torch.tensor(original))[seen], image[seen], atol=1e-9
    )


def test_a_resumed_run_ends_exactly_as_a_whole_one(corpus, tmp_path, monkeypatch):
    def run(resume=None, seed=3):
        return train(
            "prototype", corpus, DEFAULTS["prototype"]._replace(steps=20), None, seed, resume
        )

    whole, loss, calls = run().model, paper_training.PaperLoss.__call__, []

    def interrupted(self, random):
        calls.append(1)
        if len(calls) == 12:
            raise KeyboardInterrupt
        return loss(self, random)

    monkeypatch.setattr(fitting, "_SAVE_EVERY", 0)
    monkeypatch.setattr(paper_training.PaperLoss, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "checkpoint")
    with pytest.raises(InputError, match="other data or settings"):
        run(tmp_path / "checkpoint", seed=4)
    resumed = run(tmp_path / "checkpoint").model
    assert len(calls) == 21
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_the_teacher_is_never_held_out():
    splits = {tuple(held_out(list("abcdefgh"), "c", seed)) for seed in range(30)}
    assert len(splits) > 5
    assert all(len(split) == 2 and "c" not in split for split in splits)


def test_each_mark_is_matched_once_and_within_a_second(corpus):
    marks = [Mark("a", 2), Mark("a", 6), Mark("b", 10), Mark("b", 14)]
    recording = corpus.takes[0].recording
    take = Take("x", "x", recording, marks, frame_labels(marks, ["a", "b"], recording.joints))
    tally = EventTally(["a", "b"])
    tally.add(take, [Noticed(0, t, t + 0.2) for t in (2.1, 2.5, 7.2, 10)] + [Noticed(1, 14, 14.5)])
    assert tally.confusions.tolist() == [[1, 0, 1], [1, 1, 0], [2, 0, 0]]
    expected = [[2 / 6, 3 / tally.minutes, 0.3], [2 / 3, 0, 0.5]]
    np.testing.assert_allclose(tally.scores(), expected)


def test_frame_scores_and_the_signed_rank_test():
    scores = frame_scores(np.array([3, 2, 9, -1, -2.0]), np.array([1, 0, -1, 1, 0]))
    assert scores == pytest.approx((0.5, 0.5, 0.5, (1 + 2 / 3) / 2))
    assert signed_rank(np.arange(1.0, 7), np.zeros(6)) == pytest.approx((6, 3.5, 2 / 64))
