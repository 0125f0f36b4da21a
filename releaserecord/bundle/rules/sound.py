"""Runs `record.soundness` on the valid blocks of a typed bundle, so that their problems come in the first run.

Nothing rests on this module being complete: the whole of `record.soundness` runs again on the counted bundle.
"""

from contextlib import suppress

from releaserecord.bundle.keys.base import Broken, unless_broken
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.counts import Counts
from releaserecord.bundle.keys.evaluation import Baseline, Evaluation, Gate
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted import counts as stored
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.gate import LIMIT_KEYS
from releaserecord.record.counted.gate import Gate as StoredGate
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.counted.queue import Load, WaitTarget
from releaserecord.record.counted.slices import Slices
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import kind_of
from releaserecord.record.soundness import counts, gates, named, quality, terms
from releaserecord.record.soundness import queue as checks
from releaserecord.record.soundness.results import check_results
from releaserecord.record.soundness.slices import check_slices


def terms_fit_the_kind(evaluation: Evaluation, place: Place) -> Problems:
    """Counts cannot be read without a ranking's `k` or a classifier's classes."""
    yield from terms.check_kind(_terms_without_policy(evaluation), place)


def sent_classes_exist(evaluation: Evaluation, place: Place) -> Problems:
    """A misspelt class would send nothing to the queue."""
    yield from terms.check_sent_to_people(_terms_without_policy(evaluation), evaluation.sent_to_people, place)


def prevalence_is_usable(evaluation: Evaluation, place: Place) -> Problems:
    """It must be able to weight an enriched set."""
    dataset = evaluation.dataset
    yield from terms.check_prevalence(kind_of(evaluation), dataset.sampling, dataset.prevalence, place)


def abstention_agrees_with_counts(evaluation: Evaluation, place: Place) -> Problems:
    """A system that leaves requests unanswered abstains."""
    if evaluation.abstention == "never" and evaluation.counts:
        yield from terms.check_abstention("never", evaluation.counts.coverage.stored_as(stored.Coverage), place)


def counts_add_up(evaluation: Evaluation, place: Place) -> Problems:
    """Counts that contradict each other cannot all be right."""
    if evaluation.counts and not evaluation.rows:
        yield from _check_results(evaluation, evaluation, evaluation.counts, place)


def baseline_counts_add_up(evaluation: Evaluation, place: Place) -> Problems:
    """Nor can a baseline's."""
    baseline = evaluation.baseline
    if baseline and baseline.counts and baseline.sources == ["counts"]:
        yield from _check_results(evaluation.as_run_by(baseline), baseline, baseline.counts, (*place, "baseline"))


def checks_have_one_limit(evaluation: Evaluation, place: Place) -> Problems:
    """Of two, one would be ignored."""
    checks = {name: check.stored_as(Check) for name, check in evaluation.checks.items()}
    yield from named.check_checks(checks, place)


def ranges_rise(evaluation: Evaluation, place: Place) -> Problems:
    """No value lies in a range that runs backwards."""
    yield from named.check_ranges(_measures(evaluation), place)


def quality_can_lead(evaluation: Evaluation, place: Place) -> Problems:
    """Its mean needs a range and a direction."""
    yield from quality.check_definitions(_terms_without_policy(evaluation), _measures(evaluation), place)


def right_when_names_checks(evaluation: Evaluation, place: Place) -> Problems:
    """A misspelt check would make no answer wrong."""
    yield from named.check_right_when(kind_of(evaluation), evaluation.right_when, evaluation.checks, place)


def gate_has_one_subject(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A limit is on one metric, check or measure."""
    subject = StoredGate(metric=gate.metric, check=gate.check, measure=gate.measure)
    yield from gates.check_known(subject, place)


def gate_has_one_limit(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A limit that points the wrong way passes the worst systems."""
    limit = _limit_of(gate)
    has_baseline = evaluation.is_broken("baseline") or evaluation.baseline is not None
    yield from gates.check_limit(limit, place, has_baseline=has_baseline)
    yield from gates.check_percentile(limit, place)
    if limit.measure is not None and limit.percentile is not None and 0 < limit.percentile < 1:
        message = f"is {limit.percentile:g}, which looks like a share, but a percentile is out of 100"
        fix = f"write `{max(limit.percentile * 100, 1):g}`; the least that can be typed is 1"
        yield problem("bad-value", (*place, "percentile"), message, fix)


def gate_names_what_is_declared(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A gate can judge only a check or a measure that its evaluation has."""
    yield from gates.check_named(_limit_of(gate), evaluation.checks, _measures(evaluation), place)


def gate_of_a_suite_is_a_count(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A regression suite claims no bound."""
    if evaluation.is_regression:
        yield from gates.check_in_suite(_subject_of(gate), place, evaluation.quality)


def gate_metric_exists(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A gate can judge only a figure that its evaluation has."""
    has_review = True  # until the counts show that there is none
    with suppress(Broken):
        has_review = evaluation.counts is None or evaluation.counts.review is not None
    subject = _subject_of(gate).but(classes=gate.classes)
    yield from gates.check_metric(subject, _terms_without_policy(evaluation), place, has_review=has_review)


def gate_on_cost_has_costs(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """With no costs, every request would be free."""
    yield from gates.check_costed(_subject_of(gate), evaluation.no_costs, place)


def gate_dimension_exists(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    """A gate can judge only a dimension that is counted."""
    yield from gates.check_slice(StoredGate(each=gate.each, where=gate.where), evaluation.dimensions, place)


def _subject_of(gate: Gate) -> StoredGate:
    """A gate with only what it is about. Raises `Broken` unless that is one thing, as that problem is reported."""
    subject = StoredGate(metric=gate.metric, check=gate.check, measure=gate.measure)
    if any(gates.check_known(subject, ())):
        raise Broken
    return subject


def _limit_of(gate: Gate) -> StoredGate:
    """A gate without the keys that its limit does not rest on, so that a broken one hides no problem."""
    each = None if gate.gap_at_most is None else gate.each
    limits = {key: getattr(gate, key) for key in LIMIT_KEYS}
    return _subject_of(gate).but(**limits, percentile=gate.percentile, each=each)


def _measures(evaluation: Evaluation) -> dict[str, Measure]:
    return {name: measure.stored_as(Measure) for name, measure in evaluation.measures.items()}


def _terms_without_policy(evaluation: Evaluation) -> Terms:
    """Only the curve depends on the policy, so a broken policy need not hide other problems."""
    return evaluation.stored_as(Terms, abstention="never", cutoff=None)


def _check_results(evaluation: Evaluation, typed: Evaluation | Baseline, whole: Counts, place: Place) -> Problems:
    try:
        its_terms, results = _valid_results(evaluation, typed, whole)
    except Broken:
        yield from unless_broken(_check_broken_counts(evaluation, whole, (*place, "counts")))
        yield from check_slices(_terms_without_policy(evaluation), None, _valid_slices(typed), (*place, "slices"))
    else:
        yield from check_results(its_terms, results, place)


def _valid_results(evaluation: Evaluation, typed: Evaluation | Baseline, whole: Counts) -> tuple[Terms, Results]:
    """The results without any block that is broken. Raises `Broken` if the whole counts are."""
    its_terms = _terms_without_policy(evaluation)
    results = Results(counts=whole.stored_as(stored.Counts), slices=_valid_slices(typed))
    with suppress(Broken):
        its_terms = evaluation.stored_as(Terms, cutoff=None)
        results = results.but(risk_coverage=[point.stored_as(stored.Point) for point in typed.risk_coverage])
    with suppress(Broken):
        results = results.but(reading=typed.reading)
        if results.slices.keys() == typed.slices.keys():
            results = results.but(pairs=typed.pairs)
    return its_terms, results


def _valid_slices(typed: Evaluation | Baseline) -> Slices:
    """The dimensions in which no slice is broken."""
    valid: Slices = {}
    if typed.is_broken("slices"):
        return valid
    for dimension, values in typed.slices.items():
        with suppress(Broken):
            valid[dimension] = {value: block.stored_as(stored.Counts) for value, block in values.items()}
    return valid


def _check_broken_counts(evaluation: Evaluation, block: Counts, place: Place) -> Problems:
    """The checks that need only some of a block's keys."""
    yield from counts.check_keys(kind_of(evaluation), block, place)
    coverage = block.coverage.stored_as(stored.Coverage)
    yield from counts.check_coverage(coverage, place)
    labels = block.label_completion.stored_as(stored.LabelCompletion)
    yield from counts.check_labels(_terms_without_policy(evaluation), coverage, labels, place)


def queue_is_sound(bundle: Bundle) -> Problems:
    """Work that goes to people needs a queue that is fully described. A log may yet supply some of it."""
    queue = bundle.review_queue
    if queue is None:
        return
    with suppress(Broken):
        if queue.load:
            yield from checks.check_feeding(queue.load.evaluations, list(bundle.evaluations))
            suites = [name for name, evaluation in bundle.evaluations.items() if evaluation.is_regression]
            yield from checks.check_no_suite_feeds(queue.load.evaluations, suites)
    with suppress(Broken):
        yield from checks.check_target(queue.wait_target.stored_as(WaitTarget))
    with suppress(Broken):
        if queue.load:
            yield from checks.check_load(queue.load.stored_as(Load, evaluations=None))
    with suppress(Broken):
        if queue.staff:
            yield from checks.check_staffing(queue.staff.staffing())
    if queue.log:
        return
    with suppress(Broken):
        if queue.staff:
            yield from checks.check_handling(queue.staff.handling_time, queue.observed)
    with suppress(Broken):
        yield from checks.check_backlog(queue.unresolved, queue.observed)
    if queue.observed:
        yield from checks.check_observed(queue.observed, queue.wait_target.stored_as(WaitTarget))
