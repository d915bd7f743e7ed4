"""train, evaluate, export, teach and run, as a researcher types them."""

import csv

import pytest

from tests.support import events_in

STEPS = {
    "one-shot": 30,
    "relevance": 30,
    "attention": 300,
    "prototype": 300,
    "prototype-attention": 300,
}


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_every_kind_goes_from_marks_to_a_working_lesson(kinecoach, class_folder, tmp_path):
    models = [tmp_path / f"{kind}.safetensors" for kind in STEPS]
    for model, (kind, steps) in zip(models, STEPS.items(), strict=True):
        options = "--kind", kind, "--steps", steps, "--hold-out", "cem,dora", "-o", model
        assert "Training on anna, ben\n" in kinecoach("train", class_folder, *options).stdout
        onnx, lesson, learner = (
            tmp_path / "m.onnx",
            tmp_path / "x.lesson",
            class_folder / "dora_1.csv",
        )
        kinecoach("export", "model", model, "--check-on", learner, "-o", onnx)
        marks = "--pose", "squat@3", "--pose", "arms_out@7.6"
        kinecoach("teach", class_folder / "anna_1.csv", *marks, "--model", onnx, "-o", lesson)
        output = kinecoach("run", lesson, "--source", learner, "--fast", "--json").stdout
        assert [one["pose"] for one in events_in(output, "attempt")] == ["squat", "arms_out"] * 3, (
            kind
        )

    results = tmp_path / "results"
    assert (
        "Tested on cem, dora\n"
        in kinecoach("evaluate", class_folder, *models, "-o", results).stdout
    )
    scores = rows_of(results / "models.csv")
    assert [row["model"] for row in scores] == list(STEPS)
    assert all(float(row["event_f1"]) > 0.9 < float(row["average_precision"]) for row in scores)
    assert len(rows_of(results / "poses.csv")) == len(rows_of(results / "people.csv")) == 10
    assert len(rows_of(results / "wilcoxon.csv")) == 10 * 4
    for picture in ("precision_recall", "confusions", "weights"):
        assert (results / f"{picture}.png").read_bytes().startswith(b"\x89PNG")


def test_the_shipped_model_can_be_rebuilt_from_nothing(kinecoach, tmp_path):
    kinecoach("train", "generated", "--steps", 12, "-o", model := tmp_path / "small.safetensors")
    assert model.stat().st_size < 2e6
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train absent", "no such folder"),
        ("train . --hold-out eve", "no eve"),
        ("evaluate . labels.csv", "not a model"),
        ("evaluate --rhythm .", "two runners or more"),
    ],
)
def test_bad_input(kinecoach, class_folder, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(class_folder)
    (line,) = kinecoach(*arguments.split(), "-o", tmp_path / "out", status=2).stderr.splitlines()
    assert cause in line
