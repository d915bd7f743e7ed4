"""What a screen shows of a session at this moment."""

import numpy as np

from kinecoach.coaching.coach import Coach
from kinecoach.events.live import Live, ZoneView
from kinecoach.exercises.tasks.exercise import TaskExercise
from kinecoach.motion.directions import limb_directions, limb_lengths
from kinecoach.motion.figure import ADULT, figure_in_room, figure_of, middle_of, moved
from kinecoach.motion.parts import limb_of
from kinecoach.motion.recording import LONGEST_GAP, Frame
from kinecoach.motion.skeleton import Array

_CUE_LASTS, _VERDICT_LASTS = 5.0, 6.0  # seconds on the screen
_SETTLING = 0.1  # the share by which limb lengths follow each view


def bare_view(frame: Frame, session: str, title: str) -> Live:
    """Return the picture of somebody who is being recorded and not coached."""
    figure = figure_of(limb_directions(frame.joints), limb_lengths(frame.joints))
    return Live(session=session, t=frame.time, learner=figure, doing=title)


def _at_work(coach: Coach, work: TaskExercise, frame: Frame) -> Live:
    """The room as the camera has it, with the zones in the middle."""
    due, active = [work.task.steps[index] for index in work.aims.due], work.dangers.active
    aimed = {aim.zone for aim in due}
    origin = middle_of([zone.center for zone in work.task.zones.values() if zone.center])
    zones = [
        ZoneView(
            name,
            (centre - origin).round(3).tolist(),
            work.task.zones[name].radius,
            "danger" if name in active else "aim" if name in aimed else "other",
        )
        for name, centre in work.robot.centres.items()
    ]
    cue = coach.cues.latest
    cue = cue if cue and frame.time - cue.t < _CUE_LASTS / 2 else None
    return Live(
        session=coach.session,
        t=frame.time,
        learner=moved(figure_in_room(frame.joints), origin),
        cue=cue.text if cue else "",
        kind=cue.kind if cue else None,
        doing=", ".join(aim.name for aim in due) or work.task.name,
        count=work.met,
        goal=len(work.task.steps),
        zones=zones,
    )


class Scene:
    """Draws the live picture of a coach's session."""

    def __init__(self, coach: Coach) -> None:
        self._coach = coach
        self._lengths: Array | None = None
        self._limbs = np.zeros((len(ADULT), 3))

    def view(self) -> Live | None:
        """Return the picture, or None before the first frame."""
        coach, routine, words = self._coach, self._coach.routine, self._coach.cues.wording
        frame = coach.raw_frame
        if frame is None:
            return None
        if coach.task:
            return _at_work(coach, coach.task, frame)
        # Cleaning holds a newcomer's first seconds back, and the mirror must not.
        if coach.frame and frame.time - coach.frame.time < LONGEST_GAP:
            frame = coach.frame
        now, joints, is_seen = frame.time, frame.joints, frame.confidence.any()
        is_lost = not is_seen and now - coach.seen_at > LONGEST_GAP
        if is_lost or is_seen:  # through a brief drop-out the body stays
            self._limbs = limb_directions(joints)
        lengths = self._settled(limb_lengths(joints))

        at, judged = coach.latest or (0.0, None)
        last, verdict = (judged.movement, judged.verdict) if judged else ("", None)
        due, following = routine.upcoming(), routine.upcoming(1)
        doing = due.do if due else last or routine.elements[0].do
        exercise = next(one for one in coach.exercises if doing in one.movements)
        teacher = exercise.teacher(doing, due.side if due else "", now, self._limbs)
        count, is_planted = exercise.count(doing), exercise.is_planted

        deviations: dict[str, float] = {}
        is_recent = verdict is not None and now - at < _VERDICT_LASTS
        for one in (
            sorted(verdict.findings, key=lambda f: f.severity) if verdict and is_recent else []
        ):
            deviations[limb_of(one.angle)] = round(one.degrees, 1)
        cue = coach.cues.latest
        cue = cue if cue and now - cue.t < _CUE_LASTS else None
        cued = coach.cues.in_hand(last) if is_recent else []
        done, in_set = routine.progress
        return Live(
            session=coach.session,
            t=now,
            learner=figure_of(self._limbs, lengths, is_planted=is_planted),
            teacher=figure_of(teacher, lengths, is_planted=is_planted),
            deviations=deviations,
            cued=[limb_of(a) for a in ([cue.angle] if cue and cue.angle and not cued else cued)],
            cue=words.say("nobody") if is_lost else cue.text if cue else "",
            kind=cue.kind if cue and not is_lost else None,
            doing=doing,
            count=done if due else count,
            goal=due.repetitions if due else None,
            set=words.say("set", count=in_set, sets=routine.sets) if due and routine.sets else "",
            next=words.say("next", movement=following.do)
            if following and following is not due
            else "",
        )

    def _settled(self, measured: Array) -> Array:
        """Limbs that are not seen get an adult's proportions, at the learner's size."""
        seen = measured > 0
        if not seen.any():
            return ADULT if self._lengths is None else self._lengths
        measured = np.where(seen, measured, ADULT * measured[seen].sum() / ADULT[seen].sum())
        before = measured if self._lengths is None else self._lengths
        self._lengths = before + _SETTLING * (measured - before)
        return self._lengths
