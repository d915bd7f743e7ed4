"""The `train` command, which trains a key-pose model."""

from pathlib import Path

import click

from kinecoach.cli.options import PATH, output
from kinecoach.cli.outputs import CHECKPOINT, TRAINED_MODEL, protect
from kinecoach.coaching.lines import printable
from kinecoach.errors import InputError

_KINDS = ("one-shot", "relevance", "attention", "prototype", "prototype-attention")
_POSITIVE = click.FloatRange(0, min_open=True)


@click.command()
@click.argument("data")
@click.option("--labels", type=PATH, help="The table of marks.  [default: DATA/labels.csv]")
@click.option("--kind", type=click.Choice(_KINDS), default=_KINDS[0], show_default=True)
@click.option(
    "--hold-out", metavar="A,B|none", help="People kept for testing.  [default: a quarter]"
)
@click.option("--teacher", metavar="PERSON", help="Train a paper's model for this teacher alone.")
@click.option("--steps", type=click.IntRange(10))
@click.option("--learning-rate", type=_POSITIVE)
@click.option("--positive-weight", type=_POSITIVE, help="Of label 1 in the paper's loss.")
@click.option("--smoothness", type=click.FloatRange(0), help="The paper's λ.")
@click.option("--latent", type=click.IntRange(1, 4096), help="The paper's n.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@output("The model to write, as safetensors.")
def command(
    data: str,
    labels: Path | None,
    kind: str,
    hold_out: str | None,
    teacher: str | None,
    seed: int,
    output: Path,
    **chosen: float | None,
) -> None:
    """Train a key-pose model.

    DATA is a folder of recordings with a table of marks, MSRC-12, UI-PRMD, or `generated` to
    rebuild the shipped model. After an interruption, the same command carries on.
    """
    from kinecoach_train.datasets import read_dataset
    from kinecoach_train.keypose import training
    from kinecoach_train.keypose.corpus import Corpus
    from kinecoach_train.keypose.saved import save_model

    protect(output, TRAINED_MODEL, labels)
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no such folder")
    resume = output.with_name(f"{output.name}.checkpoint")
    protect(resume, CHECKPOINT, labels)
    is_generated = data == "generated" and not Path(data).is_dir()
    defaults = training.PRETRAINING if is_generated else training.DEFAULTS[kind]
    settings = training.Settings._make(
        default if chosen[name] is None else chosen[name]
        for name, default in defaults._asdict().items()
    )
    if is_generated:
        if kind != "one-shot":
            raise InputError("the paper's models need labelled recordings")
        trained = training.pretrain(settings, seed, resume)
    else:
        corpus = Corpus.of(read_dataset(Path(data), labels))
        if hold_out is None:
            tested = training.held_out(corpus.people, teacher, seed)
        else:
            named = [] if hold_out == "none" else [name.strip() for name in hold_out.split(",")]
            tested = corpus.only(named).people
        students = corpus.only([person for person in corpus.people if person not in tested])
        if not students.takes:
            raise InputError("everyone is held out, so nobody is left to train on")
        click.echo(printable(f"Training on {', '.join(students.people)}"))
        click.echo(printable(f"Held out: {', '.join(tested) or 'nobody'}"))
        trained = training.train(kind, students, settings, teacher, seed, resume)
    save_model(trained, output)
    resume.unlink(missing_ok=True)
    click.echo(f"Saved {output}")
