"""Takes a baseline from the record of an earlier release."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.problems import Place, Problem, Refusal, dotted
from releaserecord.record.counted.evaluation import Baseline, Evaluation
from releaserecord.record.counted.reading import Reading
from releaserecord.record.counted.terms import NO_CLASS, Terms
from releaserecord.record.counted.withheld import Shown, comparable
from releaserecord.record.documents.record import Record, rows_source
from releaserecord.record.kinds import Mean
from releaserecord.record.same_test import Tested, by_folded_column, kept_other_rows, same_file, same_test
from releaserecord.text import fold

SAY_WHY_UNCHANGED = (
    "give the results of the system that runs today; if they really are the same, as when only a threshold or the "
    "runtime changed, say why in `baseline.unchanged`"
)
_KEYS_THAT_PICK_A_RUN = ("outcome", "prediction", "retrieved", "positive_score", "sheet")


@dataclass(frozen=True)
class Earlier:
    """An evaluation in an earlier record."""

    record: str
    """That record's id."""
    evaluation: Evaluation
    tested: Tested


def evaluation_in(record: Record, record_id: str, name: str, place: Place) -> Earlier:
    """The evaluation with this name, or else the only one. Raises Refusal if there is neither."""
    evaluations = record.bundle.evaluations
    if len(evaluations) == 1:
        name = next(iter(evaluations))
    if name not in evaluations:
        raise Refusal(Problem("baseline-differs", f"{dotted(place)} has no evaluation `{name}`", place))
    evaluation = evaluations[name]
    tested = Tested.of(evaluation.dataset.name, rows_source(record.evidence, name), evaluation.reading)
    return Earlier(record_id, evaluation, tested)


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
        same_test=same_test(earlier.tested, now),
    )


def has_other_results(earlier: Earlier, now: Tested, reading: Reading | None, place: Place) -> Iterator[Problem]:
    """A rule for a new release, which has this `reading`: it is never worse than itself, so that shows nothing."""
    if not same_file(earlier.tested, now):
        return
    old, new = _choices(earlier.evaluation.reading), _choices(reading)
    compared = [comparable(old[key], new[key]) for key in old.keys() & new.keys()]
    if any(values[0].isdisjoint(values[1]) for values in compared if values):
        return
    if not all(compared) and kept_other_rows(earlier.tested, now):
        return
    message = f"{dotted(place)} was built from results that are byte for byte this release's"
    yield Problem("baseline-is-candidate", message, place, SAY_WHY_UNCHANGED)


def _choices(reading: Reading | None) -> dict[str, list[Shown]]:
    """What picked one run from a file that may hold several: each filter or key, with its values."""
    # Imported here so that a bundle with no rows does not wait for DuckDB.
    from releaserecord.counting.readers import options

    if reading is None:
        return {}
    choices = {f"where.{column}": values for column, values in by_folded_column(reading.where).items()}
    if reading.model:
        choices["model"] = [reading.model]
    if reading.mapping:
        named = reading.mapping.columns | reading.mapping.options
        keys = [*_KEYS_THAT_PICK_A_RUN, *(key for key, option in options().items() if option.picks_the_system)]
        choices |= {key: [named[key]] for key in keys if key in named}
        choices["joined results"] = [" ".join(reading.mapping.joined_results)]
    return choices


def did_the_same_job(earlier: Evaluation, terms: Terms, eligibility: str, place: Place) -> Iterator[Problem]:
    """A rule for a new release: figures can be compared only where they count the same thing."""
    before = _job(earlier, earlier.dataset.eligibility)
    for aspect, now in _job(terms, eligibility).items():
        if before[aspect] != now:
            message = f"{dotted(place)} has another {aspect}: `{before[aspect]}`, not `{now}`"
            yield Problem("baseline-differs", message, place)


def has_the_same_scale(earlier: Evaluation, now: Mean, place: Place) -> Iterator[Problem]:
    """The same rule for a `quality`: 4 of 5 is not 4 of 10."""
    for key in ("of", "unit", "range", "better"):
        if getattr(earlier.measures[now.name], key) != getattr(now.measure, key):
            yield Problem("baseline-differs", f"{dotted(place)} gives `{now.name}` another `{key}`", place)


def _job(terms: Terms, eligibility: str) -> dict[str, object]:
    return {
        "kind": terms.kind,
        "k": terms.k,
        "sort of row": "queries with lists" if terms.has_lists else "no lists",
        "quality": terms.quality,
        "positive class": terms.positive_class or NO_CLASS,
        "set of classes": ", ".join(sorted(terms.classes)),
        "eligibility": fold(eligibility).rstrip("."),
    }
