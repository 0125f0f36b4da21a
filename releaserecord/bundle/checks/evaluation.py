"""An evaluation must bring the evidence that its kind and policy call for."""

from collections import Counter
from pathlib import Path

from releaserecord.bundle import limits
from releaserecord.bundle.checks.common import Found, each, forbid, missing, problem, require, unknown_classes
from releaserecord.bundle.checks.counts import check_counts, check_slices, comparable
from releaserecord.bundle.checks.curve import check_curve
from releaserecord.bundle.counts import Counts, Point, Slices
from releaserecord.bundle.evaluation import Abstention, Evaluation, Policy
from releaserecord.bundle.scalars import fold
from releaserecord.bundle.tally import Tally
from releaserecord.problems import Place, quoted


def check_evaluation(evaluation: Evaluation, place: Place) -> Found:
    checks = (_kind, _abstention, _cutoff, _dataset, _source, _sliced, _typed, _pairs, _costs, _baseline)
    return each(*(check(evaluation, place) for check in checks))


def leaves_unanswered(evaluation: Evaluation) -> bool:
    return evaluation.abstention != "never" or bool(evaluation.counts and evaluation.counts.escalated > 0)


def _kind(evaluation: Evaluation, place: Place) -> Found:
    why = f"does not apply to `{evaluation.kind}`"
    if evaluation.kind == "ranking":
        yield from require(evaluation, place, "k")
        if evaluation.k is not None and not 1 <= evaluation.k <= 10_000:
            yield problem("bad-value", (*place, "k"), "must be from 1 to 10,000")
        yield from forbid(evaluation.policy, (*place, "abstention"), why, "threshold")
        yield from forbid(evaluation, place, why, "risk_coverage")
        yield from forbid(evaluation.dataset, (*place, "dataset"), why, "label_sample")
    else:
        yield from forbid(evaluation, place, why, "k")
    if evaluation.kind != "classes":
        yield from forbid(evaluation, place, why, "classes", "positive_class", "sent_to_people", "cutoff")
        return
    yield from require(evaluation, place, "positive_class", "sent_to_people")
    classes, at = evaluation.classes, (*place, "classes")
    if not classes:
        yield missing(place, "classes", Evaluation.model_fields["classes"].description)
    elif len(classes) > limits.CLASSES:
        yield problem("over-limit", at, f"is over the limit of {limits.CLASSES:,} classes")
    elif repeated := [name for name, n in Counter(map(fold, classes)).items() if n > 1]:
        yield problem("conflicting-keys", at, f"names {quoted(repeated)} twice; letter case does not count")
    elif len(classes) < 2:
        yield problem("bad-value", at, "must name at least two classes")
    if evaluation.positive_class:
        yield from unknown_classes([evaluation.positive_class], classes, (*place, "positive_class"))
    yield from unknown_classes(evaluation.sent_to_people or [], classes, (*place, "sent_to_people"))


def _policy(policy: Policy | None, place: Place) -> Found:
    if isinstance(policy, Abstention):
        if policy.rule:
            yield from forbid(policy, place, "cannot be given beside `rule`", "signal", "threshold", "chosen_on")
        else:
            yield from require(policy, place, "signal", "threshold", "chosen_on")


def _chosen_elsewhere(evaluation: Evaluation, chosen_on: str | None, place: Place) -> Found:
    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name)))

    if chosen_on and letters(chosen_on) in (letters(evaluation.dataset.name), "heldout"):
        yield problem("chosen-on-test", (*place, "chosen_on"), f"is `{chosen_on}`, the held-out set itself")


def _abstention(evaluation: Evaluation, place: Place) -> Found:
    place = (*place, "abstention")
    yield from _policy(evaluation.abstention, place)
    counts = evaluation.counts
    if evaluation.abstention == "never" and counts and counts.escalated > counts.coverage.errored:
        message = f"is `never`, but {counts.escalated:,} went unanswered and only {counts.coverage.errored:,} errored"
        yield problem("abstention-disagrees", place, message)
    yield from _chosen_elsewhere(evaluation, evaluation.policy.chosen_on, place)


def _cutoff(evaluation: Evaluation, place: Place) -> Found:
    if evaluation.cutoff:
        if len(evaluation.classes) > 2:
            yield problem("conflicting-keys", (*place, "cutoff"), "needs exactly two classes")
        yield from _chosen_elsewhere(evaluation, evaluation.cutoff.chosen_on, (*place, "cutoff"))


def _dataset(evaluation: Evaluation, place: Place) -> Found:
    dataset, place = evaluation.dataset, (*place, "dataset")
    if dataset.sampling != "enriched" or evaluation.kind != "classes":
        yield from forbid(dataset, place, "applies only to an `enriched` set of `classes`", "prevalence")
    elif dataset.prevalence in (0, 1):
        yield problem("bad-value", (*place, "prevalence"), "must be above 0% and below 100%")
    if evaluation.counts and bool(dataset.label_sample) != bool(evaluation.counts.sample):
        message = "is declared, but no rows are marked `sampled`"
        message = message if dataset.label_sample else "is missing, but rows are marked `sampled`"
        yield problem("sample-undeclared", (*place, "label_sample"), message)


def _source(evaluation: Evaluation, place: Place) -> Found:
    development = evaluation.development
    if development and development.checked is None:
        yield from require(development, (*place, "development"), "rows")
    if evaluation.rows:
        why = "cannot be given beside `rows`, which supply it"
        yield from forbid(evaluation, place, why, "counts", "slices", "risk_coverage", "pairs", "reading")
        listed = Counter(word for _, words in evaluation.rows.values for word in set(map(fold, words)))
        if twice := [word for word, n in listed.items() if n > 1]:
            yield problem("conflicting-keys", (*place, "rows", "values"), f"gives {quoted(twice)} two meanings")
        if not all(evaluation.rows.slices):
            yield problem("bad-value", (*place, "rows", "slices"), "holds an empty list")
    elif evaluation.counts is None:
        yield missing(place, "counts", "Or point `rows` at a file with one row per request.")
    elif development:
        yield from forbid(development, (*place, "development"), "needs `rows` with ids to be compared with", "rows")


def _sliced(evaluation: Evaluation, place: Place) -> Found:
    if evaluation.dimensions:
        yield from forbid(evaluation, place, "is given, but there are slices", "no_slices")
    elif not evaluation.no_slices:
        yield missing(place, "slices")


def _evidence(
    evaluation: Evaluation, policy: Abstention, counts: Counts, slices: Slices, curve: list[Point], place: Place
) -> Found:
    found = list(check_counts(evaluation, counts, (*place, "counts"), whole=True))
    yield from found
    yield from check_slices(evaluation, None if found else counts, slices, (*place, "slices"))
    if counts.coverage.eligible == 0:
        yield problem("no-rows", (*place, "counts", "coverage"), "has no eligible requests")
    if curve and not found and comparable(evaluation):
        yield from check_curve(curve, policy, Tally(evaluation, counts), (*place, "risk_coverage"))


def _typed(evaluation: Evaluation, place: Place) -> Found:
    if (counts := evaluation.counts) is None or evaluation.rows:
        return
    # Read through __dict__ so that one broken key does not hide the problems of the others.
    slices, curve = (evaluation.__dict__.get(key) for key in ("slices", "risk_coverage"))
    policy = evaluation.policy if "abstention" in evaluation.__dict__ else None
    yield from each(
        _evidence(
            evaluation, policy or Abstention.model_construct(), counts, slices or {}, (policy and curve) or [], place
        )
    )
    if evaluation.policy.threshold is not None and curve == []:
        yield missing(place, "risk_coverage")
    if (reading := evaluation.reading) and evaluation.kind != "ranking":
        eligible, ineligible = counts.coverage.eligible, counts.coverage.ineligible
        if eligible + ineligible + reading.left_out != reading.requests:
            added = f"{eligible:,} eligible + {ineligible:,} ineligible + {reading.left_out:,} left out"
            yield problem("counts-disagree", (*place, "reading"), f"has {reading.requests:,} requests, not {added}")


def _pairs(evaluation: Evaluation, place: Place) -> Found:
    def sizes(eligible: int, answered: int, labelled: int, wrong: int) -> tuple[int, ...]:
        return eligible - answered, answered, labelled - wrong, wrong

    def room(counts: Counts) -> tuple[int, ...]:
        judged = Tally(evaluation, counts.sample or counts)
        coverage = counts.coverage
        return sizes(coverage.eligible, coverage.answered, judged.counts.label_completion.labelled, judged.wrong)

    if not evaluation.pairs or not comparable(evaluation):
        return
    rooms = {
        (name, value): room(counts) for name, values in evaluation.slices.items() for value, counts in values.items()
    }
    for index, pairs in enumerate(evaluation.pairs):
        for first, second, *numbers in pairs.cells:
            for key in zip(pairs.dimensions, (first, second), strict=True):
                if key not in rooms or not all(
                    0 <= n <= most for n, most in zip(sizes(*numbers), rooms[key], strict=True)
                ):
                    yield problem("slices-disagree", (*place, "pairs", index), f"does not fit in `{key[0]}: {key[1]}`")
                    return


def _costs(evaluation: Evaluation, place: Place) -> Found:
    costs, place = evaluation.costs, (*place, "costs")
    if evaluation.kind == "classes":
        yield from require(costs, place, "false_positive", "false_negative")
    if evaluation.kind != "classes" or len(evaluation.classes) > 2:
        yield from require(costs, place, "wrong_answer")
    if leaves_unanswered(evaluation):
        yield from require(costs, place, "escalation")


def _baseline(evaluation: Evaluation, place: Place) -> Found:
    if (baseline := evaluation.baseline) is None:
        return
    place = (*place, "baseline")
    yield from _policy(baseline.abstention, (*place, "abstention"))
    if sum(source is not None for source in (baseline.rows, baseline.record, baseline.counts)) != 1:
        yield problem("conflicting-keys", place, "needs exactly one of `rows`, `record` and `counts`")
    elif baseline.rows and not evaluation.rows:
        yield problem("conflicting-keys", (*place, "rows"), "takes its mapping from the evaluation's own `rows`")
    elif baseline.rows and evaluation.rows:
        if baseline.cutoff and len(evaluation.classes) != 2:
            yield problem("conflicting-keys", (*place, "cutoff"), "needs exactly two classes")
        if Path(baseline.rows) == Path(evaluation.rows.path) and evaluation.as_run_by(baseline) == evaluation:
            yield problem("baseline-is-candidate", (*place, "rows"), "is this release's own rows, read the same way")
    elif baseline.counts:
        policy = evaluation.as_run_by(baseline).policy
        yield from _evidence(evaluation, policy, baseline.counts, baseline.slices, baseline.risk_coverage, place)
