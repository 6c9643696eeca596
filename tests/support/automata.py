"""Small automata with known answers."""

from emotion_core.personality import Personality

_NAMES = ("a", "b")
FIRST = Personality("one", _NAMES, _NAMES, "a", [[[0.9, 0.1], [0.4, 0.6]], [[0.5, 0.5], [0.2, 0.8]]])
SECOND = Personality("two", _NAMES, _NAMES, "a", [[[0.7, 0.3], [0.1, 0.9]], [[0.6, 0.4], [0.3, 0.7]]])
JOINT = [
    [0.63, 0.27, 0.01, 0.09],
    [0.24, 0.16, 0.18, 0.42],
    [0.35, 0.15, 0.05, 0.45],
    [0.12, 0.08, 0.24, 0.56],
]
STATIONARY = [0.3453772582, 0.1679064825, 0.1264612115, 0.3602550478]
