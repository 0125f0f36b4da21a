"""Whether a counted bundle adds up, and holds all that its figures need in order to be defined.

Verification runs these checks on every record, however old. So none is a matter of policy: those are `bundle.rules`.
Each check takes only the blocks that it reads, so that it can run on a typed bundle whose other blocks are broken.
"""

from collections.abc import Sequence

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem, require
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.documents.history import EarlierGate, History, StricterGate
from releaserecord.record.kinds import kind_of
from releaserecord.record.soundness import gates, named, quality, terms
from releaserecord.record.soundness.measures import check_differences, check_measures
from releaserecord.record.soundness.paired import check_shared
from releaserecord.record.soundness.queue import check_queue
from releaserecord.record.soundness.results import check_results


def check(counted: Counted) -> Problems:
    """Every way in which a counted bundle contradicts itself. With none, it can be assessed."""
    for name, evaluation in counted.evaluations.items():
        place = ("evaluations", name)
        yield from _check_terms(evaluation, place)
        yield from _check_evidence(evaluation, place)
        yield from _check_gates(evaluation, (*place, "gates"))
    if counted.review_queue:
        suites = [name for name, evaluation in counted.evaluations.items() if evaluation.is_regression]
        yield from check_queue(counted.review_queue, list(counted.evaluations), suites)
        if len(suites) == len(counted.evaluations):
            yield problem("bad-value", ("queue",), "has nothing to feed it but regression suites")
    if counted.history:
        yield from _check_earlier_gates(counted.history)


def _check_terms(evaluation: Evaluation, place: Place) -> Problems:
    dataset = evaluation.dataset
    yield from terms.check_kind(evaluation, place)
    yield from terms.check_sent_to_people(evaluation, evaluation.sent_to_people, place)
    yield from terms.check_prevalence(kind_of(evaluation), dataset.sampling, dataset.prevalence, place)
    yield from terms.check_abstention(evaluation.abstention, evaluation.counts.coverage, place)
    yield from named.check_checks(evaluation.checks, place)
    yield from named.check_ranges(evaluation.measures, place)
    yield from quality.check_definitions(evaluation, evaluation.measures, place)
    yield from named.check_right_when(kind_of(evaluation), evaluation.right_when, evaluation.checks, place)
    if not evaluation.is_regression and not evaluation.no_costs:
        yield from require(evaluation, place, "costs")


def _check_evidence(evaluation: Evaluation, place: Place) -> Problems:
    found = list(check_results(evaluation, evaluation, place))
    found += named.check_counted(evaluation.counts, evaluation.checks, (*place, "counts"))
    found += check_measures(evaluation, evaluation, place)
    if not found:
        found += _check_outcomes_follow(evaluation, place)
    baseline = evaluation.baseline
    if baseline:
        its_terms = evaluation.but(abstention=baseline.abstention or evaluation.abstention)
        at = (*place, "baseline")
        found += check_results(its_terms, baseline, at)
        found += check_measures(evaluation, baseline, at, is_baseline=True)
        if not found:
            found += check_shared(evaluation, baseline, at)
            found += check_differences(evaluation, baseline, at)
    yield from found or _check_with_left_out(evaluation, place)


def _check_with_left_out(evaluation: Evaluation, place: Place) -> Problems:
    """What gates read of the second counts, which `check_results` has found to add up."""
    every, found = evaluation.unfiltered(), []
    if evaluation.with_left_out:
        at = (*place, "with_left_out")
        found = [*named.check_counted(every.counts, every.checks, (*at, "counts"))]
        found += check_measures(every, evaluation.with_left_out, at)
    if every.baseline and evaluation.baseline and evaluation.baseline.with_left_out:
        at = (*place, "baseline", "with_left_out")
        found += check_measures(every, every.baseline, at, is_baseline=True)
        if not found:
            found += [*check_shared(every, every.baseline, at), *check_differences(every, every.baseline, at)]
    yield from found


def _check_outcomes_follow(evaluation: Evaluation, place: Place) -> Problems:
    yield from named.check_outcomes_follow(evaluation.counts, evaluation.right_when, (*place, "counts"))
    for dimension, values in evaluation.slices.items():
        for value, counts in values.items():
            yield from named.check_outcomes_follow(counts, evaluation.right_when, (*place, "slices", dimension, value))


def _check_gates(evaluation: Evaluation, place: Place) -> Problems:
    if not evaluation.gates:
        yield problem("bad-value", place, "has too few entries")
    for index, gate in enumerate(evaluation.gates):
        at = (*place, index)
        unknown = list(gates.check_known(gate, at))
        yield from unknown
        if not unknown:
            yield from _check_gate(evaluation, gate, at)


def _check_gate(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    yield from gates.check_limit(gate, place, has_baseline=evaluation.baseline is not None)
    yield from gates.check_percentile(gate, place)
    yield from gates.check_metric(gate, evaluation, place, has_review=evaluation.counts.review is not None)
    yield from gates.check_costed(gate, evaluation.no_costs, place)
    yield from gates.check_named(gate, evaluation.checks, evaluation.measures, place)
    yield from gates.check_groups(gate, evaluation.counts.groups, place)
    yield from gates.check_scored(gate, evaluation.counts, place)
    yield from gates.check_slice(gate, evaluation.dimensions, place)
    if evaluation.is_regression:
        yield from gates.check_in_suite(gate, place, evaluation.quality)


def _check_earlier_gates(history: History) -> Problems:
    lists: dict[tuple[str | int, ...], Sequence[EarlierGate | StricterGate]] = {("loosened",): history.loosened}
    if history.since_cleared:
        lists["since_cleared", "changes", "eased"] = history.since_cleared.changes.eased
        lists["since_cleared", "changes", "stricter"] = history.since_cleared.changes.stricter
    for number, setback in enumerate(history.setbacks):
        lists["setbacks", number, "failed"] = setback.failed
    for place, listed in lists.items():
        for index, earlier in enumerate(listed):
            at: tuple[str | int, ...] = ("history", *place, index, "gate")
            unknown = list(gates.check_known(earlier.gate, at))
            yield from unknown
            if not unknown:
                yield from gates.check_limit(earlier.gate, at, has_baseline=True)
