"""Why a figure is undefined, or a gate did not pass. A record stores the code, and `report` has the words."""

from enum import StrEnum


class Reason(StrEnum):
    # A figure
    EMPTY = "empty"
    """The denominator is empty."""
    NO_LABELS = "no-labels"
    NO_CURVE = "no-curve"
    CURVE_INCOMPLETE = "curve-incomplete"
    SOME_UNLABELLED = "some-unlabelled"

    # A gate
    NO_SUCH_SLICE = "no-such-slice"
    PREVALENCE_UNKNOWN = "prevalence-unknown"
    NOT_PROJECTABLE = "not-projectable"
    KNOWN_ERRORS = "known-errors"
    """The declared sample would allow it, but the errors known among all rows already miss the limit."""
    BASELINE_LACKS_FIGURE = "baseline-lacks-figure"
    BASELINE_UNDEFINED = "baseline-undefined"
    OTHER_REQUESTS = "other-requests"
    """The release and the baseline were not run on the same requests."""

    # The queue
    OVERLOADED = "overloaded"
    MISSES_TARGET = "misses-target"
    MISSES_TARGET_AT_BOUND = "misses-target-at-bound"
    LOG_MISSES_TARGET = "log-misses-target"
    LOG_HIDES_OPEN = "log-hides-open"
    BACKLOG = "backlog"
