"""How much more evidence would settle an unproven gate: missing labels, a fresh test, or more checks by people."""

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.slices import find_dimension, find_slice, value_in
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Block, EvaluationFigures
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import RateMetric
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.gate_sorts.wording import is_range
from releaserecord.report.words.labels import audit_advice
from releaserecord.report.words.prose import sentences

_FEW_GROUPS = 30


def advice_on(gate: GateResult, assessed: AssessedEvaluation, is_one_of_several: bool) -> str:
    """For engineers, beside the gate. Empty if more evidence is not what it lacks."""
    if gate.status != "unproven":
        return ""
    evaluation = assessed.evaluation
    if gate.checks_needed:
        return sentences(_about_groups(gate, evaluation), _checks(gate, assessed, is_one_of_several))
    return sentences(
        _about_groups(gate, evaluation),
        _labels_or_test(gate, evaluation),
        _scoring_the_rest(gate, assessed),
        _declaring_a_sample(gate, evaluation),
    )


def _scoring_the_rest(gate: GateResult, assessed: AssessedEvaluation) -> str | None:
    """Where people scored a sample, and no number of further scores was found that is likely to settle the gate."""
    if (
        gate.measure is None
        or gate.measure != assessed.evaluation.quality
        or Reason.BOUND_TOO_WIDE not in gate.obstacles
    ):
        return None
    block: Block | EvaluationFigures = assessed.figures
    if gate.where:
        dimension = find_dimension(gate.where, assessed.evaluation.dimensions) or ""
        found = find_slice(assessed.evaluation.slices, dimension, value_in(dimension, gate.where))
        if found is None:
            return None
        block = assessed.figures.slices[dimension][found.value]
    scores = block.measures[gate.measure]
    left = block.counts.answered - scores.n - scores.missing
    if not scores.sampled or not left:
        return None
    drawn = " in this slice, by a random draw from the whole test" if gate.where else ", drawn at random"
    doubt = ", though on their scores so far even all of them may not be enough" if gate.by_people else ""
    return f"Or have people score more of the other {plural(left, 'answer')}{drawn}{doubt}."


def _about_groups(gate: GateResult, evaluation: Evaluation) -> str | None:
    if evaluation.is_regression:
        return None  # it claims no bound
    if gate.large_group:
        return (
            f"The largest group has {gate.large_group:,} requests, and the bound allows for another as large that "
            "fails throughout. With one of the usual size, it would meet the limit."
        )
    groups = evaluation.counts.groups
    if groups is None or groups.count >= _FEW_GROUPS:
        return None
    return f"The requests are in only {plural(groups.count, 'group')}, so they count as few."


def _checks(gate: GateResult, assessed: AssessedEvaluation, is_one_of_several: bool) -> str | None:
    """One audit serves every gate, so the first that needs it asks for as many checks as the neediest does."""
    in_need = [other for other in assessed.gates if other.checks_needed]
    if gate != in_need[0]:
        return None
    settled = "it" if len(in_need) == 1 else f"it and {plural(len(in_need) - 1, 'other gate')}"
    needed = max(other.checks_needed or 0 for other in in_need)
    advice = f"For a good chance of settling {settled}, {audit_advice(assessed, needed, is_one_of_several)}"
    if any(other.labels_missing for other in in_need):
        return f"{advice} Also fill in those that were drawn before and left blank."
    return advice


def _labels_or_test(gate: GateResult, evaluation: Evaluation) -> str | None:
    is_too_wide, size = Reason.BOUND_TOO_WIDE in gate.obstacles, size_of_test(gate, evaluation)
    test = "run a larger fresh test, on which it stays clear of the limit"
    if gate.is_against_baseline:
        test = "run both systems on a larger fresh test, on which it stays clear of the limit"
    if size:
        here = " in this slice" if gate.where else ""
        test = f"run a fresh test with {size}{here}{terms_of_test([gate], evaluation)}"
        test += ", for an 80% chance of passing if the results stay the same"
    if gate.labels_missing:
        labels = f"add the {plural(gate.labels_missing, wording_of(gate).missing)}"
        steps = labels + then_a_test([gate], evaluation, test)
    elif is_too_wide:
        steps = test
    else:
        return None
    if is_too_wide and len(gate.obstacles) > 1:
        return f"Its bound is also too wide. To settle that, {steps}."
    return f"To settle it, {steps}."


def then_a_test(gates: list[GateResult], evaluation: Evaluation, test: str) -> str:
    """What follows the advice to add these gates' missing labels. Only beside a size is that known to be enough."""
    if evaluation.is_regression or all(gate.definition.is_fact for gate in gates):
        return ""
    if all(gate.fresh_test for gate in gates):
        return f", or {test}"
    return f" and, if that is not enough, {test}"


def size_of_test(gate: GateResult, evaluation: Evaluation) -> str | None:
    """As `694 labelled answers`."""
    return wording_of(gate, evaluation).fresh_test(gate)


def terms_of_test(gates: list[GateResult], evaluation: Evaluation) -> str:
    """How a fresh test must differ from this one, for these gates' sizes to hold. Each term starts with a comma."""
    rates = [gate.definition for gate in gates if isinstance(gate.definition, RateMetric)]
    terms = ""
    if all(gate.in_like_groups for gate in gates):
        terms += ", in groups like these"
    elif evaluation.counts.groups and sum(rate.of_groups for rate in rates) < len(gates):
        terms += ", each from a group of its own"
    if any(gate.is_against_baseline for gate in gates):
        terms += ", given to both systems"
    if judge_of(evaluation) and any(_needs_labels(gate, evaluation) for gate in gates):
        terms += ", all checked by people"
    elif any(map(is_range, gates)):
        terms += ", with nothing left blank"
    return terms


def _needs_labels(gate: GateResult, evaluation: Evaluation) -> bool:
    if gate.metric is None:
        return evaluation.is_quality(gate.measure)
    return not isinstance(gate.definition, RateMetric) or gate.definition.needs_labels


def _declaring_a_sample(gate: GateResult, evaluation: Evaluation) -> str | None:
    """For a test with most labels missing. A ranking cannot declare a sample."""
    is_on_quality = evaluation.is_quality(gate.measure)
    if not (gate.metric or is_on_quality) or evaluation.counts.inner or not kind_of(evaluation).takes_label_sample:
        return None
    labels = evaluation.counts.label_completion
    if labels.missing <= labels.labelled or not (gate.labels_missing or is_range(gate)):
        return None
    return "If the rows to label were drawn at random, declare that with a `sampled` column and `dataset.label_sample`."
