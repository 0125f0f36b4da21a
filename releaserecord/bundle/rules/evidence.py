"""Rules on the evidence and the costs that an evaluation must bring, and on where they come from."""

from collections import Counter

from releaserecord.bundle.keys.base import Model, SetByTool
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.counts import Counts
from releaserecord.bundle.keys.evaluation import Costs, Evaluation
from releaserecord.bundle.rules.either import AnyEvaluation, leaves_unanswered
from releaserecord.problems import Place, quoted
from releaserecord.problems.keys import Problems, forbid, missing, problem, require
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.text import fold


def has_rows_or_counts(evaluation: Evaluation, place: Place) -> Problems:
    """With both, one of them would be ignored."""
    if evaluation.rows:
        why = "cannot be given beside `rows`, which supply it"
        yield from forbid(evaluation, place, why, "counts", "slices", "risk_coverage", "pairs", "reading", "has_lists")
    elif evaluation.counts is None:
        yield missing(place, "counts", "Or point `rows` at a file with one row per request.")


def mapping_is_clear(evaluation: Evaluation, place: Place) -> Problems:
    """Each of the file's words has one meaning, and each dimension has a column."""
    if evaluation.rows is None:
        return
    meanings: Counter[str] = Counter()
    for words in vars(evaluation.rows.values).values():
        meanings.update(set(map(fold, words)))
    twice = [word for word, n in meanings.items() if n > 1]
    if twice:
        yield problem("conflicting-keys", (*place, "rows", "values"), f"gives {quoted(twice)} two meanings")
    if not all(evaluation.rows.slices):
        yield problem("bad-value", (*place, "rows", "slices"), "holds an empty list")


def development_has_rows(evaluation: Evaluation, place: Place) -> Problems:
    """Overlap with the test is found by comparing the ids of two files."""
    development = evaluation.development
    if development is None:
        return
    if development.checked is None:
        yield from require(development, (*place, "development"), "rows")
    if evaluation.rows is None and evaluation.counts is not None:
        yield from forbid(development, (*place, "development"), "needs `rows` with ids to be compared with", "rows")


def is_sliced_or_says_why(evaluation: Evaluation, place: Place) -> Problems:
    """A good overall figure can hide a group that the system fails."""
    if evaluation.dimensions:
        yield from forbid(evaluation, place, "is given, but there are slices", "no_slices")
    elif not evaluation.no_slices and not evaluation.is_regression:
        yield missing(place, "slices")


def threshold_has_a_curve(evaluation: Evaluation, place: Place) -> Problems:
    """One threshold does not show what answering more, or less, would do. Rows give their own curve."""
    if evaluation.rows or evaluation.counts is None or evaluation.is_regression:
        return
    if evaluation.policy.threshold is None:
        return
    if kind_of(evaluation).has_quality and not evaluation.reading:
        message = f"cannot be typed for `{evaluation.kind}` with a `threshold`, whose curve is counted from rows"
        fix = "give `rows` with each answer's `score`; with a `count` column they may be a table of counts"
        yield problem("conflicting-keys", (*place, "counts"), message, fix)
    elif not evaluation.risk_coverage:
        yield missing(place, "risk_coverage")


def sample_is_declared(evaluation: AnyEvaluation, place: Place) -> Problems:
    """Labelled rows stand for the rest only if they were drawn by a stated design. An audit is its own sample."""
    counts = evaluation.counts
    if counts is None or ((counts.audit or counts.label_audit) and not counts.sample):
        return
    at = (*place, "dataset", "label_sample")
    if evaluation.dataset.label_sample and not counts.sample:
        yield problem("sample-undeclared", at, "is declared, but no rows are marked `sampled`")
    if counts.sample and not evaluation.dataset.label_sample:
        yield problem("sample-undeclared", at, "is missing, but rows are marked `sampled`")


def typed_groups_have_sums(evaluation: Evaluation, place: Place) -> Problems:
    """Their sizes alone pass up to a quarter of the systems over the limit, where failing groups run long."""
    if evaluation.counts is None or evaluation.reading:
        return
    blocks: dict[Place, Counts | None] = {
        ("counts",): evaluation.counts,
        ("counts", "sample"): evaluation.counts.sample,
    }
    for dimension, values in evaluation.slices.items():
        for value, counts in values.items():
            blocks |= {("slices", dimension, value): counts, ("slices", dimension, value, "sample"): counts.sample}
    for at, block in blocks.items():
        groups = block.groups if block else None
        if groups and (groups.squares or groups.classes) and groups.sums.get(COVERAGE.name) is None:
            fix = "give each rate's `[Σm², Σwm, Σw², the largest m]` under `sums`, as the Methods page shows; "
            fix += "or give `rows` with a `group` column, which may be a table of counts"
            yield problem("missing-key", (*place, *at, "groups", "sums"), "must have `coverage`, beside `squares`", fix)
            return


def size_is_as_meant(evaluation: AnyEvaluation, place: Place) -> Problems:
    """A test that lost some requests may have lost the hard ones."""
    size, counts = evaluation.dataset.size, evaluation.counts
    if size is None or counts is None:
        return
    requests = counts.coverage.eligible + counts.coverage.ineligible
    sizes = {requests, counts.coverage.eligible}
    found = f"{requests:,} requests"
    if counts.coverage.ineligible:
        found += f", {counts.coverage.eligible:,} of them eligible"
    if counts.groups:
        sizes.add(counts.groups.count)
        found += f", in {counts.groups.count:,} groups"
    if size not in sizes:
        yield problem("wrong-size", (*place, "dataset", "size"), f"is {size:,}, but the test has {found}")


def baseline_has_one_source(evaluation: Evaluation, place: Place) -> Problems:
    """With two, one of them would be ignored."""
    if evaluation.baseline and len(evaluation.baseline.sources) != 1:
        yield problem("conflicting-keys", (*place, "baseline"), "needs exactly one of `rows`, `record` and `counts`")


def baseline_rows_can_be_compared(evaluation: Evaluation, place: Place) -> Problems:
    """A baseline's rows are read with this release's mapping."""
    baseline = evaluation.baseline
    if baseline is None or baseline.sources != ["rows"]:
        return
    at = (*place, "baseline")
    if evaluation.rows is None:
        yield problem("conflicting-keys", (*at, "rows"), "takes its mapping from the evaluation's own `rows`")
        return
    if baseline.cutoff and len(evaluation.classes) != 2:
        yield problem("conflicting-keys", (*at, "cutoff"), "needs exactly two classes")


def mistakes_have_costs(evaluation: Evaluation, place: Place) -> Problems:
    """Each kind of mistake that the system can make has a cost, or the bundle says why there are none."""
    if evaluation.costs is None:
        if not evaluation.no_costs and not evaluation.is_regression:
            yield missing(place, "costs")
        return
    yield from forbid(evaluation, place, "is given, but there are `costs`", "no_costs")
    at = (*place, "costs")
    if kind_of(evaluation).is_graded:
        why = f"{kind_of(evaluation).does_not_apply}, whose answers are not right or wrong"
        yield from forbid(evaluation.costs, at, why, "wrong_answer", "false_positive", "false_negative")
        return
    has_a_positive_class = kind_of(evaluation).has_classes and not evaluation.no_positive_class
    if has_a_positive_class:
        yield from require(evaluation.costs, at, "false_positive", "false_negative")
    if not has_a_positive_class or len(evaluation.classes) > 2:
        yield from require(evaluation.costs, at, "wrong_answer")


def escalations_have_a_cost(evaluation: AnyEvaluation, place: Place) -> Problems:
    """If silence were free, answering nothing would be the cheapest policy."""
    if evaluation.costs and leaves_unanswered(evaluation) and evaluation.costs.escalation is None:
        yield missing((*place, "costs"), "escalation", Costs.model_fields["escalation"].description)


def check_only_typed(bundle: Bundle) -> Problems:
    """A problem for each key marked `SetByTool` that holds something, at any depth."""
    yield from _search(bundle, ())


def _search(value: object, place: Place) -> Problems:
    if isinstance(value, Model):
        yield from _search_block(value, place)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield from _search(entry, (*place, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _search(item, (*place, index))


def _search_block(block: Model, place: Place) -> Problems:
    fields = type(block).model_fields
    for name, value in vars(block).items():
        for marker in fields[name].metadata:
            if isinstance(marker, SetByTool):
                yield from forbid(block, place, f"cannot be typed: {marker.supplier} supplies it", name)
        yield from _search(value, (*place, fields[name].alias or name))
