"""Events as lines for a person to read."""

from kinecoach.coaching.prescribed import counted, limit_review, prescription_in_words
from kinecoach.coaching.ranges import ranges_in_words, sides_of
from kinecoach.events import Attempt, Cycle, Deviation, Event, Feedback, Step, Summary, Tracking


def describe(event: Event) -> str:
    """Return an event as one or more lines, the first of which starts with its time."""
    text = "\n".join(printable(line) for line in _lines(event))
    return f"{event.t:7.2f} s  " + text.replace("\n", "\n" + " " * 13)


def printable(text: str) -> str:
    """Replace what cannot be printed, so that no name from outside can steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _lines(event: Event) -> list[str]:
    match event:
        case Attempt():
            side = "" if event.side == "both" else f" ({event.side})"
            return [f"{event.pose}{side}: score {event.score:.0f}{_listed(event.deviations)}"]
        case Cycle():
            like = f"cycle of {event.period:.2f} s, most like {event.expert}"
            return [f"{like}: score {event.score:.0f}{_listed(event.deviations)}"]
        case Feedback():
            return [f">> {event.text}"]
        case Step():
            return [f"{'next' if event.state == 'started' else event.state}: {event.step}"]
        case Tracking():
            return [
                f"lost the learner: {event.reason}"
                if event.reason
                else f"tracking the learner ({event.tracker})"
            ]
    assert isinstance(event, Summary)
    return _summary(event)


def _summary(event: Summary) -> list[str]:
    lines = [f"Summary of {event.lesson.name}" + (f" for {event.learner}" if event.learner else "")]
    limits = limit_review(event)
    lines += [f"!! {sentence}" for sentence in limits.passed + limits.unwatched] + limits.kept
    lines += [f"prescription: {words}"] if (words := prescription_in_words(event)) else []
    for name, pose in event.poses.items():
        score = f", mean score {pose.mean_score:.0f}" if pose.mean_score is not None else ""
        lines.append(f"{name}: {pose.attempts} attempt{'s' * (pose.attempts != 1)}{score}")
        lines += [f"  {line}" for line in ranges_in_words(pose)]
        lines += [f"  range of {sides}" for sides in sides_of(event.poses, name)]
    for name, rhythm in event.rhythms.items():
        lines.append(
            f"{name}: {rhythm.cycles} cycles of {rhythm.period:.3f} ± {rhythm.period_sd:.3f} s, "
            f"cadence {rhythm.cadence:.0f} a minute, mean score {rhythm.mean_score:.0f}"
        )
        if rhythm.symmetry:
            pairs = (f"{_words(name)} {ratio:.0%}" for name, ratio in rhythm.symmetry.items())
            lines.append(f"symmetry: {', '.join(pairs)}")
        if rhythm.foot_lift:
            lifts = (f"{side} {metres * 100:.0f} cm" for side, metres in rhythm.foot_lift.items())
            lines.append(f"foot lift: {', '.join(lifts)}")
    for name, skill in event.task.skills.items() if event.task else ():
        lines.append(
            f"{name}: {skill.met} of {skill.aims} aims in {skill.seconds:.0f} s, "
            f"mistakes: {skill.mistakes}"
        )
    if task := event.task:
        lines += [f"danger was called {counted(task.dangers, 'time')}"] * bool(task.dangers)
        if task.dangers_to_others:
            lines.append(f"somebody else was in danger {counted(task.dangers_to_others, 'time')}")
        lines += [f"{zone} was not guarded for {s:.1f} s" for zone, s in task.unguarded.items()]
    if not (event.poses or event.rhythms or event.task):
        lines.append("no whole cycle was seen")
    lines += [f"to practise in {one.movement}: {one.text}" for one in event.practise]
    if event.untracked:
        lines.append(f"not tracked for {event.untracked:.1f} s")
    return lines


def _listed(deviations: list[Deviation]) -> str:
    return "".join(f", {_words(one.angle)} {one.degrees:+.0f}°" for one in deviations[:3])


def _words(angle: str) -> str:
    return angle.replace("_", " ")
