"""The measures that `cycle` and `summary` events carry for a rhythm."""

from msgspec import Struct


class CycleMeasures(Struct):
    cadence: float  # steps a minute


class RhythmSummary(Struct):
    cycles: int
