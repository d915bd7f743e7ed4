import csv

import numpy as np
import pytest

from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_train.rhythm import paper_dmp
from tests.support import saved


def table_in(folder):
    rows = list(csv.reader((folder / "table1.csv").read_text().splitlines()))[1:]
    return {name: np.array(values, float) for name, *values in rows}


def test_table_1_of_the_paper(data, kinecoach, tmp_path):
    kinecoach("evaluate", "--rhythm", "--paper-runs", data / "cmu", "-o", tmp_path)
    table = table_in(tmp_path)
    assert table["Euclidean (raw)"].round(2).tolist() == [0.67, 0.73, 0.55, 0.58, 0.55]
    assert table["DTW"].round(2).tolist() == [0.88, 0.88, 0.85, 0.88, 0.76]
    assert table["Euclidean (DMP)"] == pytest.approx(
        [0.85, 0.91, 0.88, 0.88, 0.88], abs=1 / 33 + 0.005
    )
    assert table["ours"].round(2).min() >= 0.97
    assert (tmp_path / "figure2.png").read_bytes().startswith(b"\x89PNG")


def test_the_study_on_a_researchers_own_walks(kinecoach, tmp_path):
    for name, knee in (("anna", 0), ("ben", -12)):
        for seed, period in enumerate((1.0, 1.2, 1.4)):
            walk = SimulatedLearner(seed=seed - knee).run(
                8, gait="walking", period=period, faults={"left_knee_flexion": knee}
            )
            saved(walk.record().between(1, 7), tmp_path / f"{name}_{seed}.csv")
    kinecoach("evaluate", "--rhythm", tmp_path, "-o", results := tmp_path / "results")
    assert table_in(results)["ours"][:2].tolist() == [1, 1]
    weights = list(csv.DictReader((results / "weights.csv").read_text().splitlines()))
    assert [float(row["period"]) for row in weights[::6]] == pytest.approx([1.0, 1.2, 1.4] * 2)
    assert "w15" in weights[0]


@pytest.mark.parametrize("period", [45, 90, 200])
def test_the_papers_dmp_replays_at_any_tempo_and_length(period):
    def movement(frames, length):
        phase = 2 * np.pi * np.arange(length)[:, None] / frames
        return 10 + 30 * np.sin(phase) + 8 * np.cos(2 * phase)

    shown = movement(88, 200)
    assert paper_dmp.period_of(shown, 120) == 88
    replayed = paper_dmp.replay(paper_dmp.fit_weights(shown, 88), period, 1000)
    assert np.abs(replayed - movement(period, 1000)).max() < 1.5
