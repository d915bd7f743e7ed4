"""Nothing that cannot be made again is replaced without `--force`."""

import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from kinecoach.cli import cli
from kinecoach.errors import InputError
from kinecoach_monitor.store.database import opened
from tests.support import repeating, saved

MODEL = Path(__file__).parents[2] / "released/lessons/tiny.safetensors"
LABELS = "recording,person,pose,time,mark\n" + "".join(
    f"{name}.csv,{name},squat,2.1,climax\n" for name in ("anna", "ben")
)
# Each command, with the files that it writes.
WRITERS = {
    "record --source simulated --seconds 0.2 -o out": ["out"],
    "run x.lesson --source anna.csv --fast --record out": ["out"],
    "convert anna.csv -o out": ["out"],
    "convert anna.csv -o out.trc": ["out.trc"],
    "convert anna.csv -o out.mot": ["out.mot"],
    "teach anna.csv -o out": ["out", "out.svg"],
    "lesson edit x.lesson plan.toml -o out": ["out", "out.svg"],
    "lesson join x.lesson running -o out": ["out", "out.svg"],
    "lesson personalise x.lesson ben.csv -o out": ["out", "out.svg"],
    "report x.lesson anna.csv -o out": [
        "out",
        "out.attempts.csv",
        "out.cycles.csv",
        "out.angles.csv",
        "out.ranges.csv",
    ],
    "train . --kind relevance --steps 10 --hold-out none -o out": ["out"],
    "export model tiny.safetensors --check-on anna.csv -o out": ["out"],
    "evaluate . default -o .": ["models.csv", "poses.csv", "people.csv", "weights.png"],
    "monitor backup --db monitor.sqlite -o out": ["out"],
}


def run(command):
    """In this process, since starting a hundred would take minutes."""
    result = CliRunner().invoke(cli, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for seed, name in enumerate(("anna", "ben")):
        saved(repeating("squat", 1, {"seed": seed}), folder / f"{name}.csv")
    (folder / "labels.csv").write_text(LABELS)
    (folder / "body.asf").write_text(":version 1.10\n:name VICON\n")
    shutil.copy(MODEL, folder)
    run(f"teach {folder}/anna.csv --pose squat@2.1 -o {folder}/x.lesson")
    plan = run(f"lesson show {folder}/x.lesson")
    (folder / "plan.toml").write_text(plan.replace("strictness = 1.0", "strictness = 1.5"))
    with opened(str(folder / "monitor.sqlite")):
        return folder


@pytest.fixture(autouse=True)
def folder(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if "sqlite" not in path.name}


@pytest.mark.parametrize("command", WRITERS)
def test_only_its_own_output_is_replaced_without_force(command):
    for written in map(Path, WRITERS[command]):
        for precious in ("ben.csv", "labels.csv", "body.asf"):
            shutil.copy(precious, written)
            before = contents()
            with pytest.raises(InputError, match=f"{written} holds .* --force"):
                run(command)
            assert contents() == before
        written.unlink()
    shutil.copy("ben.csv", written)
    run(f"{command} --force")
    assert written.read_bytes() != Path("ben.csv").read_bytes()
    run(command)


def test_one_kind_of_output_does_not_replace_another():
    run("report x.lesson anna.csv -o out")
    for command in ("teach anna.csv -o out", "report running anna.csv -o x.lesson"):
        with pytest.raises(InputError, match="--force"):
            run(command)


def test_teaching_again_keeps_an_edited_lesson():
    run("teach ben.csv -o x.lesson")
    run("teach anna.csv --pose squat@2.1 -o x.lesson")
    run("lesson edit x.lesson plan.toml")
    with pytest.raises(InputError, match="--force"):
        run("teach anna.csv -o x.lesson")


def test_a_shorter_replay_does_not_replace_a_longer_one():
    run("record --source simulated --seconds 0.1 -o out.csv")
    run("run running --source simulated --fast --record out.csv")
    with pytest.raises(InputError, match="--force"):
        run("record --source simulated --seconds 0.1 -o out.csv")


def test_the_tracker_keeps_a_foreign_notice():
    Path("NOTICE").write_text("Copyright somebody")
    with pytest.raises(InputError, match="NOTICE holds"):
        run("export tracker -o .")


@pytest.mark.parametrize(
    "command", ["record --source kinect -o ben.csv", "convert ben.csv -o ./ben.csv --force"]
)
def test_a_refusal_is_one_line(kinecoach, command):
    before = contents()
    (line,) = kinecoach(*command.split(), status=2).stderr.splitlines()
    assert (line.startswith("kinecoach: ben.csv"), contents()) == (True, before)
