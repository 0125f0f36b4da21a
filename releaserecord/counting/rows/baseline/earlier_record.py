"""Takes a baseline from the record of an earlier release."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.problems import Place, Problem, Refusal, dotted
from releaserecord.record.counted.evaluation import Baseline, Evaluation
from releaserecord.record.counted.reading import Mapping, Reading
from releaserecord.record.counted.terms import Terms
from releaserecord.record.documents.record import Record, Source
from releaserecord.text import fold

SAY_WHY_UNCHANGED = (
    "give the results of the system that runs today; if they really are the same, as when only a threshold or the "
    "runtime changed, say why in `baseline.unchanged`"
)
_KEYS_THAT_PICK_A_RUN = ("outcome", "prediction", "positive_score", "provider", "prompt", "sheet")


@dataclass(frozen=True)
class Tested:
    """What an evaluation was run on. With typed counts, only the data set's name is known."""

    dataset_name: str
    source: Source | None
    reading: Reading | None


@dataclass(frozen=True)
class Earlier:
    """An evaluation in an earlier record."""

    evaluation: Evaluation
    tested: Tested


def evaluation_in(record: Record, name: str, place: Place) -> Earlier:
    """The evaluation with this name, or else the only one. Raises Refusal if there is neither."""
    evaluations = record.bundle.evaluations
    if len(evaluations) == 1:
        name = next(iter(evaluations))
    if name not in evaluations:
        raise Refusal(Problem("baseline-differs", f"{dotted(place)} has no evaluation `{name}`", place))
    evaluation = evaluations[name]
    return Earlier(evaluation, Tested(evaluation.dataset.name, rows_source(record.evidence, name), evaluation.reading))


def rows_source(sources: list[Source], evaluation: str) -> Source | None:
    """The file that an evaluation's own results came from, unless they were typed."""
    return next((source for source in sources if source.role == "rows" and source.evaluation == evaluation), None)


def as_baseline(earlier: Earlier, now: Tested, name: str, unchanged: str | None) -> Baseline:
    """Its results, with the policy and the sampling that they were got under."""
    evaluation = earlier.evaluation
    return Baseline(
        name=name,
        abstention=evaluation.abstention,
        cutoff=evaluation.cutoff,
        sampling=evaluation.dataset.sampling,
        counts=evaluation.counts,
        slices=evaluation.slices,
        risk_coverage=evaluation.risk_coverage,
        unchanged=unchanged,
        same_test=_is_same_test(earlier.tested, now),
    )


def _is_same_test(before: Tested, now: Tested) -> bool:
    """Shared ids are not enough, as many tests number their requests from 1."""
    is_same_name = fold(before.dataset_name) == fold(now.dataset_name)
    if before.source is None or now.source is None:
        return is_same_name
    is_same_name_or_file = is_same_name or before.source.sha256 == now.source.sha256
    old, new = before.source.sketch, now.source.sketch
    if old is None or new is None:
        return is_same_name_or_file
    return old.shares_most_ids(new) and (is_same_name_or_file or old.has_same_scores(new))


def has_other_results(before: Tested, now: Tested, place: Place) -> Iterator[Problem]:
    """A rule for a new release: it is never worse than itself, so comparing the two shows nothing."""
    if before.source is None or now.source is None or before.source.sha256 != now.source.sha256:
        return
    old, new = _choices(before.reading), _choices(now.reading)
    is_another_run = any(old[key].isdisjoint(new[key]) for key in old.keys() & new.keys())
    if not is_another_run:
        message = f"{dotted(place)} was built from results that are byte for byte this release's"
        yield Problem("baseline-is-candidate", message, place, SAY_WHY_UNCHANGED)


def _choices(reading: Reading | None) -> dict[str, set[str]]:
    """What picked one run from a file that may hold several: each filter or key, with its values."""
    if reading is None:
        return {}
    choices = {f"where.{fold(column)}": set(map(fold, values)) for column, values in reading.where.items()}
    if reading.model:
        choices["model"] = {reading.model}
    if reading.mapping:
        named = reading.mapping.columns | reading.mapping.options
        choices |= {key: {fold(named[key])} for key in _KEYS_THAT_PICK_A_RUN if key in named}
        choices["joined results"] = {_joined_results(reading.mapping)}
    return choices


def _joined_results(mapping: Mapping) -> str:
    """Two runs may share a file of questions, and each join its own answers."""
    return " ".join(sorted(join.sha256 for join in mapping.joins if join.holds_results))


def did_the_same_job(earlier: Evaluation, terms: Terms, eligibility: str, place: Place) -> Iterator[Problem]:
    """A rule for a new release: figures can be compared only where they count the same thing."""
    before = _job(earlier, earlier.dataset.eligibility)
    for aspect, now in _job(terms, eligibility).items():
        if before[aspect] != now:
            message = f"{dotted(place)} has another {aspect}: `{before[aspect]}`, not `{now}`"
            yield Problem("baseline-differs", message, place)


def _job(terms: Terms, eligibility: str) -> dict[str, object]:
    return {
        "kind": terms.kind,
        "k": terms.k,
        "positive class": terms.positive_class,
        "set of classes": ", ".join(sorted(terms.classes)),
        "eligibility": fold(eligibility).rstrip("."),
    }
