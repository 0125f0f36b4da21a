"""The parts that requests fall into, for one class against the rest. Every rate is some parts over some parts.

`answers` and `ranking` have no classes. They use OTHER_RIGHT, OTHER_WRONG, UNLABELLED_OTHER and ESCALATED_UNKNOWN.
"""

from enum import StrEnum, auto


class Part(StrEnum):
    """A paired baseline stores these names."""

    CAUGHT = auto()
    """A real positive, answered as this class."""
    MISSED = auto()
    """A real positive, answered as another class."""
    ESCALATED_POSITIVE = auto()
    FALSE_ALARM = auto()
    """A real negative, answered as this class."""
    OTHER_RIGHT = auto()
    """A real negative, answered rightly."""
    OTHER_WRONG = auto()
    """A real negative, answered as a third class."""
    ESCALATED_NEGATIVE = auto()
    UNLABELLED_ALARM = auto()
    UNLABELLED_OTHER = auto()
    ESCALATED_UNKNOWN = auto()
    """Escalated, with no label."""
    UNFILLED = auto()
    """One of a ranking's top places that holds no hit."""


Parts = frozenset[Part]

POSITIVE = Parts({Part.CAUGHT, Part.MISSED, Part.ESCALATED_POSITIVE})
NEGATIVE = Parts({Part.FALSE_ALARM, Part.OTHER_RIGHT, Part.OTHER_WRONG, Part.ESCALATED_NEGATIVE})
RIGHT = Parts({Part.CAUGHT, Part.OTHER_RIGHT})
WRONG = Parts({Part.FALSE_ALARM, Part.MISSED, Part.OTHER_WRONG})
UNLABELLED = Parts({Part.UNLABELLED_ALARM, Part.UNLABELLED_OTHER})
ANSWERED = RIGHT | WRONG | UNLABELLED
ESCALATED = Parts({Part.ESCALATED_POSITIVE, Part.ESCALATED_NEGATIVE, Part.ESCALATED_UNKNOWN})

COULD_BE = {
    Part.UNLABELLED_ALARM: Parts({Part.CAUGHT, Part.FALSE_ALARM}),
    Part.UNLABELLED_OTHER: Parts({Part.MISSED, Part.OTHER_RIGHT, Part.OTHER_WRONG}),
    Part.ESCALATED_UNKNOWN: Parts({Part.ESCALATED_POSITIVE, Part.ESCALATED_NEGATIVE}),
}
"""For each part with no label, the parts that a label could move its requests to."""


def escalated_part(actual: str | None, chosen: str) -> Part:
    """The part of an escalated request, for the class `chosen`. `actual` is None with no label."""
    if actual is None:
        return Part.ESCALATED_UNKNOWN
    if actual == chosen:
        return Part.ESCALATED_POSITIVE
    return Part.ESCALATED_NEGATIVE


def answered_part(actual: str | None, predicted: str, chosen: str) -> Part:
    """The part of an answered request, for the class `chosen`. `actual` is None with no label."""
    if predicted == chosen:
        if actual is None:
            return Part.UNLABELLED_ALARM
        return Part.CAUGHT if actual == chosen else Part.FALSE_ALARM
    if actual is None:
        return Part.UNLABELLED_OTHER
    if actual == chosen:
        return Part.MISSED
    return Part.OTHER_RIGHT if actual == predicted else Part.OTHER_WRONG
