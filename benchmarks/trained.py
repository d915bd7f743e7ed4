"""B1: models trained on 14 of MSRC-12's people and tested on the other 6, with four teachers."""

from benchmarks import msrc12
from benchmarks.common import arguments
from kinecoach_train.evaluation.report import by_student, signed_rank
from kinecoach_train.keypose.training import DEFAULTS, train


def trials_of(kind, corpus):
    """As in the paper, its models are trained anew for each teacher. Ours is trained once."""
    students = corpus.only(msrc12.DEVELOPMENT + msrc12.VALIDATION)
    if kind == "one-shot":
        return msrc12.trials(train(kind, students, DEFAULTS[kind]).model, corpus, msrc12.TEST)
    models = {one: train(kind, students, DEFAULTS[kind], one).model for one in msrc12.TEACHERS}
    return [msrc12.trials(model, corpus, msrc12.TEST, [one])[0] for one, model in models.items()]


if __name__ == "__main__":
    folder, kinds = arguments(__doc__, {kind: kind for kind in DEFAULTS})
    areas = {}
    for name in kinds:
        found = trials_of(name, msrc12.corpus(folder))
        msrc12.summarised(name, found)
        areas[name] = by_student(found, msrc12.TEST)[:, 3]
    for name in kinds[1:]:
        _, difference, p = signed_rank(areas[kinds[0]], areas[name])
        print(f"  PR area by person, {kinds[0]} less {name}: {difference:+.2f}, Wilcoxon p {p:.3f}")
