"""Caveats about a comparison with the baseline."""

from releaserecord.record.counted.evaluation import Baseline
from releaserecord.record.documents.record import EARLIER_RECORD
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.digits import plural


def unchanged(assessed: AssessedEvaluation) -> str | None:
    """The bundle's reason for a baseline with this release's own results."""
    baseline = assessed.evaluation.baseline
    if baseline is None or not baseline.unchanged:
        return None
    return f"The current system's results are declared unchanged: {baseline.unchanged}"


def typed_or_unpaired(assessed: AssessedEvaluation) -> str | None:
    baseline = assessed.evaluation.baseline
    if baseline is None:
        return None
    if not assessed.source("baseline"):
        return "The current system's counts were typed in."
    if baseline.is_earlier_record:
        return (
            "The current system's results are from an earlier record, which holds no requests, so the two cannot be "
            "paired. Giving its result for each request would allow that."
        )
    if not baseline.paired and not baseline.shared_ids:
        return "No shared ids show that the current system was run on the same requests."
    return None


def borrowed_threshold(assessed: AssessedEvaluation) -> str | None:
    baseline, threshold = _counted_from_rows(assessed), assessed.evaluation.policy.threshold
    if baseline and baseline.abstention is None and threshold is not None:
        return _borrowed("threshold", threshold)
    return None


def borrowed_cutoff(assessed: AssessedEvaluation) -> str | None:
    baseline, cutoff = _counted_from_rows(assessed), assessed.evaluation.cutoff
    if baseline and baseline.cutoff is None and cutoff:
        return _borrowed("cutoff", cutoff.at_least)
    return None


def _counted_from_rows(assessed: AssessedEvaluation) -> Baseline | None:
    """Only rows are judged afresh. Typed counts and an earlier record come with their own settings."""
    source = assessed.source("baseline")
    if source is None or source.format == EARLIER_RECORD:
        return None
    return assessed.evaluation.baseline


def _borrowed(setting: str, value: float) -> str:
    return f"The current system is judged at this release's {setting} of {value}; it may run at another."


def unmatched_requests(assessed: AssessedEvaluation) -> str | None:
    baseline = assessed.evaluation.baseline
    if baseline is None or baseline.paired is None or not baseline.paired.unmatched:
        return None
    requests = plural(baseline.paired.unmatched, "request was", "requests were")
    return f"{requests} given to only one of this release and the current system."
