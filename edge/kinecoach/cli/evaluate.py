"""The `evaluate` command, which scores models and repeats the running study."""

from pathlib import Path

import click

from kinecoach.cli.options import PATH, output
from kinecoach.cli.outputs import EVALUATION, protect
from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError


@click.command()
@click.argument("data", type=PATH)
@click.argument("models", metavar="[MODEL]...", nargs=-1)
@click.option("--labels", type=PATH, help="The table of marks.  [default: DATA/labels.csv]")
@click.option("--teacher", "teachers", metavar="PERSON", multiple=True, help="[default: four]")
@click.option("--rhythm", is_flag=True, help="Name the runner of each run in DATA instead.")
@click.option("--paper-runs", is_flag=True, help="With --rhythm: only the paper's 33 CMU runs.")
@output("The folder for tables and pictures.")
def command(
    data: Path,
    models: tuple[str, ...],
    labels: Path | None,
    teachers: tuple[str, ...],
    rhythm: bool,
    paper_runs: bool,
    output: Path,
) -> None:
    """Score key-pose models on people they have not seen, or repeat the running paper's study.

    A MODEL is a file from `kinecoach train`, or `default` for the shipped one.
    """
    if (rhythm and (models or labels or teachers)) or (paper_runs and not rhythm):
        raise InputError("--rhythm goes with --paper-runs; models, --labels and --teacher do not")
    if rhythm:
        _evaluate_rhythm(data, paper_runs, output)
    else:
        _evaluate_poses(data, models or ("default",), labels, list(teachers), output)
    click.echo(f"Tables and pictures are in {output}")


def _evaluate_poses(
    data: Path, names: tuple[str, ...], labels: Path | None, teachers: list[str], folder: Path
) -> None:
    from kinecoach_train.datasets import read_dataset
    from kinecoach_train.evaluation.report import FILES, evaluate
    from kinecoach_train.keypose.corpus import Corpus
    from kinecoach_train.keypose.saved import load_model

    for name in FILES:
        protect(folder / name, EVALUATION, labels)
    stems = [Path(name).stem for name in names]
    titles = stems if len(set(stems)) == len(stems) else names
    models = {title: load_model(name) for title, name in zip(titles, names, strict=True)}
    students, scores = evaluate(models, Corpus.of(read_dataset(data, labels)), teachers, folder)
    click.echo(printable(f"Tested on {', '.join(students)}"))
    columns = ("recall", "precision", "F1", "PR area", "event F1", "false/min", "delay s")
    _echo_table(columns, {name: list(own) for name, own in scores.items()})


def _evaluate_rhythm(data: Path, paper_runs: bool, folder: Path) -> None:
    from kinecoach_train.rhythm.runs import read_runs
    from kinecoach_train.rhythm.study import FILES, study

    for name in FILES:
        protect(folder / name, EVALUATION)
    runs = read_runs(data, paper_runs)
    accuracies = study(runs, folder)
    runners = len({run.runner for run in runs})
    click.echo(
        f"The runner named by k nearest neighbours, leaving one out: {len(runs)} runs by {runners}"
    )
    neighbours = len(next(iter(accuracies.values())))
    _echo_table(tuple(f"k={k + 1}" for k in range(neighbours)), accuracies)


def _echo_table(columns: tuple[str, ...], rows: dict[str, list[float]]) -> None:
    width = max(map(len, rows))
    click.echo(" " * width + "".join(f"{column:>11}" for column in columns))
    for name, values in rows.items():
        click.echo(printable(name.ljust(width)) + "".join(f"{value:11.2f}" for value in values))
