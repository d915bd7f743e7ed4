"""Coaching a whole recording."""

from kinecoach.coaching.coach import Coach


def coached(lesson, recording, kind=object, **options):
    """The events of a whole session that are of a kind."""
    events = Coach(lesson, "benchmark", **options).replay(recording)
    return [event for event in events if isinstance(event, kind)]
