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
    MISSING_SCORES = "missing-scores"
    """For an AUC, a request with no score loses every pair."""

    # A gate's own figure
    MISSES_LIMIT = "misses-limit"
    BOUND_TOO_WIDE = "bound-too-wide"
    """The figure may be within the limit, but chance or missing labels allow it to be beyond."""

    # A gate
    NO_SUCH_SLICE = "no-such-slice"
    CLASS_UNSEEN = "class-unseen"
    """An average over the classes needs a known case of each."""
    PREVALENCE_UNKNOWN = "prevalence-unknown"
    NOT_PROJECTABLE = "not-projectable"
    KNOWN_ERRORS = "known-errors"
    """Whatever a sample or a judge says, the errors that are known, drawn or not, already miss the limit."""
    BASELINE_LACKS_FIGURE = "baseline-lacks-figure"
    BASELINE_UNDEFINED = "baseline-undefined"
    ONE_SLICE = "one-slice"
    """A gap needs two slices."""
    NOT_PAIRED = "not-paired"
    """A measure's mean compares with a baseline only on the same requests."""
    OTHER_REQUESTS = "other-requests"
    """What one of the release and its baseline would have done with requests that it was not given could decide."""
    ERRORED_VALUES = "errored-values"
    """An errored request's value of a measure could be the worst."""
    OUTSIDE_RANGE = "outside-range"
    """Only in a `with_left_out`: the range does not hold for those rows, so there is no figure with them."""

    # A judge's labels
    JUDGE_UNCHECKED = "judge-unchecked"
    VERDICT_UNCHECKED = "verdict-unchecked"
    """People checked no answer with one of the judge's two verdicts, so the corrected figure is only a range."""
    AUDIT_UNEVEN = "audit-uneven"
    JUDGE_UNCORRECTED = "judge-uncorrected"
    """The figure needs people's labels, and an audit of only some answers cannot give it."""
    JUDGED_BASELINE = "judged-baseline"

    # A doubt about the evidence
    RETRIED = "retried"
    LEFT_OUT_DECIDES = "left-out-decides"
    """It does worse with the rows that a filter left out, and no reason is given for leaving them out."""
    ONLY_BAD_LEFT_OUT = "only-bad-left-out"
    """The same, but over 90% of those rows' results are bad, so that no reason would do."""
    PART_OF_SET = "part-of-set"
    MAY_BE_PART = "may-be-part"
    GUESSING = "guessing"
    OTHER_TEST = "other-test"
    BORROWED_THRESHOLD = "borrowed-threshold"
    BORROWED_CUTOFF = "borrowed-cutoff"

    # The queue
    CAPACITY_UNMEASURED = "capacity-unmeasured"
    OVERLOADED = "overloaded"
    MISSES_TARGET = "misses-target"
    MISSES_TARGET_AT_BOUND = "misses-target-at-bound"
    LOG_MISSES_TARGET = "log-misses-target"
    LOG_TOO_SHORT = "log-too-short"
    LOAD_LEAVES_OUT_BUSIER = "load-leaves-out-busier"
    BACKLOG = "backlog"


OF_THE_FIGURE = frozenset({Reason.MISSES_LIMIT, Reason.BOUND_TOO_WIDE})
"""The reasons that a gate's figures show by themselves."""

RULES_OF_FORMAT_3: frozenset[Reason] = frozenset(
    {
        Reason.ERRORED_VALUES,
    }
)
"""The reasons that do not reach an older record, which keeps the status that it was given."""
