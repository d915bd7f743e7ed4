"""The plain install, outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from kinecoach.sources.simulated.scripts import teacher_of_poses, teacher_of_running
from tests.support import events_in, saved

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_teach_and_run_work_without_torch(origin, tmp_path, program):
    def call(*command, status=0):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    if origin == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", CHECKOUT)
        (package,) = tmp_path.glob("dist/*.whl")
    elif program("git") and (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this copy is not a git checkout")
    call(sys.executable, "-m", "venv", "venv")
    python, kinecoach = tmp_path / "venv/bin/python", tmp_path / "venv/bin/kinecoach"
    call(python, "-m", "pip", "install", "--quiet", "--no-compile", package)
    for library in ("torch", "onnx", "scipy"):
        assert "ModuleNotFoundError" in call(python, "-c", f"import {library}", status=1).stderr

    call(kinecoach, "teach", saved(teacher_of_poses()[0], tmp_path / "poses.csv"), "-o", "poses")
    call(
        kinecoach,
        "teach",
        "--rhythm",
        saved(teacher_of_running(), tmp_path / "run.csv"),
        "-o",
        "run",
    )
    for lesson, kind, least in (
        ("poses", "attempt", 6),
        ("run", "cycle", 15),
        ("running", "cycle", 15),
    ):
        result = call(kinecoach, "run", lesson, "--source", "simulated", "--fast", "--json")
        assert len(events_in(result.stdout, kind)) >= least
    for command, extra in ((["demo"], "monitor"), (["train", ".", "-o", "x"], "train")):
        (line,) = call(kinecoach, *command, status=2).stderr.splitlines()
        assert f"pip install '.[{extra}]'" in line
