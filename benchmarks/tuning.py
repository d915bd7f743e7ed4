"""Choosing the settings of the paper's models, one at a time, by event F1 on four people."""

from benchmarks import msrc12
from benchmarks.common import arguments
from kinecoach_train.keypose.training import DEFAULTS, train

TRIED = {
    "positive_weight": (0.1, 0.2, 0.4, 1.0, 3.0),
    "learning_rate": (3e-3, 1e-2, 3e-2, 1e-1),
    "smoothness": (0.0, 0.1, 1.0),
    "latent": (16, 32, 64),
}
RELEVANT = {"relevance": 1, "attention": 2, "prototype": 4, "prototype-attention": 4}


def tune(data, kind):
    corpus, teacher = msrc12.corpus(data), msrc12.TEACHERS[0]
    best, scores = DEFAULTS[kind], {}
    for name in list(TRIED)[: RELEVANT[kind]]:
        for value in TRIED[name]:
            if (settings := best._replace(**{name: value})) not in scores:
                model = train(kind, corpus.only(msrc12.DEVELOPMENT), settings, teacher).model
                shown = msrc12.show(settings, model, corpus, msrc12.VALIDATION, [teacher])
                scores[settings] = shown.event_f1
        best = max(scores, key=scores.get)
    print(f"{kind}: {best}")


if __name__ == "__main__":
    folder, kinds = arguments(__doc__, {kind: kind for kind in RELEVANT})
    for one in kinds:
        tune(folder, one)
