import pytest

from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_train.datasets.label_table import Entry, write_label_table
from kinecoach_train.datasets.labelled import Mark
from tests.support import saved


@pytest.fixture(scope="session")
def class_folder(tmp_path_factory):
    """Four simulated people at different frame rates, with their attempts' onsets marked."""
    folder, entries = tmp_path_factory.mktemp("class"), {}
    for seed, (name, rate) in enumerate([("anna", 30), ("ben", 60), ("cem", 20), ("dora", 30)]):
        learner = SimulatedLearner(height=1.5 + seed / 10, facing=50 * seed, rate=rate, seed=seed)
        for pose in ("squat", "arms_out") * 3:
            learner.stand(1.5).exercise(pose, hold=1.3, depth=1 - 0.03 * seed)
        saved(learner.stand(1).record(), folder / f"{name}_1.csv")
        marks = [Mark(one.pose, one.reached, "onset") for one in learner.repetitions]
        entries[f"{name}_1.csv"] = Entry(name, marks)
    write_label_table(entries, folder / "labels.csv")
    return folder
