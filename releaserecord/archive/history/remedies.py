"""What may differ when the same system meets the same test again: what is always allowed, and what a reason asks."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from releaserecord.record.documents.archive_entry import Miss
from releaserecord.record.figures.reasons import Reason

Replaceable = Literal["gate", "audit", "labels"]


class Remedy(NamedTuple):
    """Keys are those of an evaluation's definition, and `*` stands for any one name."""

    add: tuple[str, ...] = ()
    change: tuple[str, ...] = ()
    """With all the keys under them."""
    replace: tuple[Replaceable, ...] = ()
    """What could not be used, so that nothing is lost when another takes its place."""


ALWAYS = Remedy(
    add=(
        # More that is asked of the system
        *("checks.*", "measures.*", "slices", "baseline", "costs"),
        # Labels, and an audit
        *("dataset.label_sample", "rows.columns.label", "rows.columns.sampled", "rows.columns.review"),
        *("rows.columns.audit", "rows.values.*"),
        # What a new gate on the AUC reads
        "rows.columns.positive_score",
        # What `check` demands once a file shows the need, and which makes no missed gate easier
        *("dataset.judge", "checks.*.judge", "measures.*.judge", "counts.groups", "rows.options.decimal"),
        *("rows.columns.id", "rows.columns.group", "rows.columns.error", "rows.columns.grading_error"),
        *("rows.out_of_scope", "baseline.rows.out_of_scope"),
        # Rows in place of typed counts, or a mapping that format 1 did not store
        *("rows", "rows.columns", "rows.values", "rows.options", "checks.*.column", "measures.*.column"),
        "baseline.rows",
    )
)

_COUNT_THEM = Remedy(change=("rows.where", "rows.columns.eligible", "baseline.where", "baseline.rows.where"))
_FAIRER_BASELINE = Remedy(change=("baseline",))
_PEOPLES_LABELS = Remedy(
    change=("dataset.judge", "rows.columns.label", "rows.columns.outcome", "rows.columns.relevant"),
    replace=("labels", "gate"),
)
_ASKED_BY: dict[str, Remedy] = {
    Reason.PREVALENCE_UNKNOWN: Remedy(add=("dataset.prevalence",)),
    Reason.BORROWED_THRESHOLD: Remedy(add=("baseline.abstention",)),
    Reason.BORROWED_CUTOFF: Remedy(add=("baseline.cutoff",)),
    Reason.NO_SUCH_SLICE: Remedy(replace=("gate",)),
    Reason.AUDIT_UNEVEN: Remedy(replace=("audit",)),
    Reason.BASELINE_LACKS_FIGURE: _FAIRER_BASELINE,
    Reason.BASELINE_UNDEFINED: _FAIRER_BASELINE,
    Reason.NOT_PAIRED: _FAIRER_BASELINE,
    Reason.OTHER_REQUESTS: _FAIRER_BASELINE,
    Reason.OTHER_TEST: _FAIRER_BASELINE,
    Reason.LEFT_OUT_DECIDES: _COUNT_THEM,
    Reason.ONLY_BAD_LEFT_OUT: _COUNT_THEM,
    Reason.JUDGE_UNCORRECTED: _PEOPLES_LABELS,
    Reason.JUDGED_BASELINE: _PEOPLES_LABELS,
}


def remedies_for(misses: Iterable[Miss]) -> set[Remedy]:
    """All that their reasons asked for."""
    return {_ASKED_BY[reason] for miss in misses for reason in miss.reasons if reason in _ASKED_BY}


def may_replace(miss: Miss, what: Replaceable) -> bool:
    """The evidence on which a gate failed stays, whatever else was asked."""
    return miss.status == "unproven" and any(what in remedy.replace for remedy in remedies_for([miss]))
