"""Protocol F: a healthy standing person teaches, and patients' series are counted and coached."""

from collections import Counter

from joblib import Parallel, delayed
from msgspec.structs import replace
from scipy.signal import find_peaks

from benchmarks.common import arguments
from harness.intellirehab import ARM_GESTURES, HEALTHY, LEG_GESTURES, lesson_by, patients
from harness.sessions import coached
from kinecoach.events import Attempt, Feedback
from kinecoach.lesson.editing import joined, with_plan
from kinecoach.lesson.plan import Movement
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.directions import degrees_between, limb_directions
from kinecoach.motion.parts import region_of

WORKING_LIMB = (5, 3, 4, 2, 4, 2, 4)  # of LIMBS, by gesture
OTHER_ARM = "202_g4"  # this patient raises the left arm, where all teachers raise the right


def tallied(one, times):
    """Correct repetitions counted exactly once, and incorrect ones counted at all."""
    tally = Counter()
    for is_correct, count in zip(one.is_correct, one.counts(times), strict=True):
        for group in ("all", "same arm")[: 2 - one.name.startswith(OTHER_ARM)]:
            tally[group, is_correct, "of"] += 1
            tally[group, is_correct] += count == 1 if is_correct else count > 0
    return tally


def shares(tally):
    return "; ".join(
        "{}: correct {:.3f}, incorrect {:.3f}".format(
            group, *(tally[group, kind] / tally[group, kind, "of"] for kind in (True, False))
        )
        for group in ("all", "same arm")
    )


def _gesture(data, gesture):
    own, tallies = patients(data, [gesture]), {key: Counter() for key in (False, True, "cues")}
    for teacher in HEALTHY:
        for either_side in (False, True)[: 1 + (teacher == HEALTHY[gesture])]:
            lesson = lesson_by(data, teacher, gesture, either_side=either_side)
            for one in own:
                events = coached(lesson, one.recording)
                attempts = [event for event in events if isinstance(event, Attempt)]
                tallies[either_side] += tallied(one, [attempt.t for attempt in attempts])
                tallies["cues"] += Counter() if either_side else _cues(one, events)
    lesson = lesson_by(data, HEALTHY[gesture], gesture)
    for one in patients(data, LEG_GESTURES):
        tallies["cues"].update(
            legs=len(coached(lesson, one.recording, Attempt)), of=len(one.starts)
        )
    return tallies


def _cues(one, events):
    """A cue belongs to the repetition of the attempt that it follows, else to the current one."""
    tally, attempt = Counter((kind, "of") for kind in one.is_correct), None
    for event in events:
        attempt = event if isinstance(event, Attempt) else attempt
        if isinstance(event, Feedback) and event.kind == "corrective" and event.angle:
            time = attempt.t if attempt and event.t < attempt.end + 1 else event.t
            tally[one.is_correct[one.repetition_at(time)]] += 1
            tally["seated legs"] += one.is_seated and region_of(event.angle).endswith("leg")
            tally["said", event.text] += 1
    return tally


def counting(data):
    results = Parallel(n_jobs=2)(delayed(_gesture)(data, gesture) for gesture in ARM_GESTURES)
    shown, either, cues = (sum((one[key] for one in results), Counter()) for key in results[0])
    print(f"Seven teachers, default settings. {shares(shown)}")
    print(f"One teacher a gesture, --either-side. {shares(either)}")
    print(f"Attempts for each repetition of a leg exercise: {cues['legs'] / cues['of']:.3f}")
    correct, incorrect = (100 * cues[kind] / cues[kind, "of"] for kind in (True, False))
    print(
        f"Corrections for 100 repetitions: correct {correct:.1f}, incorrect {incorrect:.1f}, "
        f"ratio {incorrect / correct:.1f}; about the legs to seated people {cues['seated legs']}"
    )
    print("   ", [(key[1], n) for key, n in cues.most_common() if str(key).startswith("('said")])


def peaks(data):
    """The baseline is told which limb works."""
    everyone = [one._replace(recording=cleaned(one.recording)) for one in patients(data, range(9))]
    for prominence in (28, 42):
        tally = Counter()
        for one in everyone:
            limbs = limb_directions(one.recording.joints)
            for gesture in [one.gesture] if one.gesture in ARM_GESTURES else ARM_GESTURES:
                angle = degrees_between(limbs[:, WORKING_LIMB[gesture]], -limbs[:, 0])
                times = one.recording.times[find_peaks(angle, prominence=prominence)[0]]
                is_leg = one.gesture in LEG_GESTURES
                tally += (
                    Counter(legs=len(times), of=len(one.starts)) if is_leg else tallied(one, times)
                )
        print(f"Peaks of {prominence}°. {shares(tally)}; legs {tally['legs'] / tally['of']:.3f}")


def _together(data, teacher):
    lessons = []
    for gesture in ARM_GESTURES:
        lesson = lesson_by(data, teacher, gesture)
        names = {old: Movement(name=f"g{gesture}") for old in lesson.plan.movements}
        lessons.append(with_plan(lesson, replace(lesson.plan, movements=names, any_order=True)))
    lesson, tally = joined("seven", lessons), Counter()
    for one in patients(data, ARM_GESTURES):
        attempts = coached(lesson, one.recording, Attempt)
        tally += tallied(one, [a.t for a in attempts if a.pose == f"g{one.gesture}"])
        tally.update(
            attempts=len(attempts), wrong=sum(a.pose != f"g{one.gesture}" for a in attempts)
        )
    return tally


def together(data):
    """All seven gestures in one lesson, in any order, so that the model must tell them apart."""
    tally = sum(
        Parallel(n_jobs=2)(delayed(_together)(data, one) for one in HEALTHY[::2]), Counter()
    )
    print(f"Seven gestures in one lesson. {shares(tally)}")
    print(f"  attempts under another gesture's name: {tally['wrong'] / tally['attempts']:.3f}")


if __name__ == "__main__":
    folder, sections = arguments(__doc__, {f.__name__: f for f in (counting, peaks, together)})
    for section in sections:
        section(folder)
