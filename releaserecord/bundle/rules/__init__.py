"""The rules that a new release must meet. None of them is ever applied to a stored record.

To add one, write a generator of `Problem`s whose docstring gives its reason, and name it in one list below. A new code
also needs an entry in `problems/catalogue.toml`. A rule that reads a broken field is skipped from there on.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from releaserecord.bundle.keys.base import Model, unless_broken
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation, Gate
from releaserecord.bundle.rules import (
    classes,
    dimensions,
    evidence,
    grades,
    guards,
    named,
    policy,
    ranking,
    regression,
    release,
    sizes,
    sound,
)
from releaserecord.bundle.rules.either import AnyEvaluation
from releaserecord.bundle.rules.evidence import check_only_typed
from releaserecord.problems import Place, Problem
from releaserecord.problems.keys import Problems, missing
from releaserecord.record import soundness
from releaserecord.record.counted.bundle import Counted

BUNDLE_RULES: list[Callable[[Bundle], Problems]] = [
    guards.errors_can_fail_a_gate,
    regression.suites_stand_beside_a_test,
    release.escalations_have_a_queue,
    release.only_a_system_is_named,
    release.staff_have_a_load,
    sound.queue_is_sound,
    release.log_is_not_given_twice,
    release.log_is_from_the_past,
    sizes.reviewers_within_limit,
    release.artifacts_are_identified,
    release.roles_differ,
]
EVALUATION_RULES: list[Callable[[Evaluation, Place], Problems]] = [
    sound.terms_fit_the_kind,
    policy.keys_apply_to_the_kind,
    classes.none_has_one_meaning,
    classes.cutoff_has_a_positive_class,
    classes.enriched_set_has_a_positive_class,
    classes.every_mistake_is_of_one_kind,
    sound.sent_classes_exist,
    sizes.classes_within_limit,
    policy.policy_is_complete,
    sound.abstention_agrees_with_counts,
    policy.threshold_was_chosen_elsewhere,
    policy.cutoff_splits_two_classes,
    policy.cutoff_was_chosen_elsewhere,
    sound.prevalence_is_usable,
    evidence.development_has_rows,
    evidence.has_rows_or_counts,
    evidence.mapping_is_clear,
    evidence.is_sliced_or_says_why,
    named.names_differ,
    sound.checks_have_one_limit,
    sound.ranges_rise,
    sound.quality_can_lead,
    sound.right_when_names_checks,
    named.right_when_replaces_the_outcome,
    named.score_does_not_decide_what_is_right,
    named.audit_is_of_answers,
    sound.counts_add_up,
    evidence.typed_groups_have_sums,
    evidence.threshold_has_a_curve,
    evidence.mistakes_have_costs,
    policy.baseline_policy_is_complete,
    evidence.baseline_has_one_source,
    evidence.baseline_rows_can_be_compared,
    sound.baseline_counts_add_up,
]
GATE_RULES: list[Callable[[Evaluation, Gate, Place], Problems]] = [
    sound.gate_has_one_subject,
    sound.gate_has_one_limit,
    guards.percentile_is_on_the_hard_side,
    sound.gate_names_what_is_declared,
    sound.gate_of_a_suite_is_a_count,
    sound.gate_metric_exists,
    classes.average_can_be_judged,
    sound.gate_on_cost_has_costs,
    sound.gate_dimension_exists,
]
RULES_ON_COUNTS: list[Callable[[AnyEvaluation, Place], Problems]] = [
    evidence.sample_is_declared,
    grades.errors_are_from_peoples_labels,
    grades.baseline_meets_every_grade,
    grades.a_judges_column_names_its_judge,
    evidence.size_is_as_meant,
    dimensions.slices_name_nobody,
    sizes.curves_within_limit,
    evidence.escalations_have_a_cost,
    guards.coverage_has_a_floor,
    guards.groups_can_fail_together,
    sizes.gate_results_within_limit,
]
"""Rules on an evaluation that read its counts. They run on what was typed, and again once its rows are counted."""
COUNTED_RULES: list[Callable[[Counted], Problems]] = [
    soundness.check,
    named.audits_have_a_judge,
    ranking.each_form_has_a_method,
    regression.suites_can_fail,
    release.handling_time_is_known,
    sizes.can_be_read_back,
]


def check_bundle(bundle: Bundle) -> Problems:
    """Every problem in what was typed, apart from those that `validate` found. The bundle may be a partial one."""
    for found in unless_broken(_check_evaluations(bundle)):
        yield _with_description(found, bundle)
    for rule in BUNDLE_RULES:
        for found in unless_broken(rule(bundle)):
            yield _with_description(found, bundle)


def check_counted(counted: Counted) -> Problems:
    """Every problem that shows only once the rows are counted."""
    for name, evaluation in counted.evaluations.items():
        for rule_on_counts in RULES_ON_COUNTS:
            yield from rule_on_counts(evaluation, ("evaluations", name))
    for rule in COUNTED_RULES:
        yield from rule(counted)


def _check_evaluations(bundle: Bundle) -> Problems:
    for name, evaluation in bundle.evaluations.items():
        place = ("evaluations", name)
        for rule in EVALUATION_RULES:
            yield from unless_broken(rule(evaluation, place))
        yield from unless_broken(_check_gates(evaluation, place))
        for rule_on_counts in RULES_ON_COUNTS:
            yield from unless_broken(rule_on_counts(evaluation, place))


def accepted_gates(evaluation: Evaluation) -> list[Gate]:
    """The gates that no rule refuses. Rows are read even beside a refused gate, but nothing is counted for it."""
    return [gate for gate in evaluation.gates if not any(_check_gate(evaluation, gate, ()))]


def _check_gates(evaluation: Evaluation, place: Place) -> Problems:
    for index, gate in enumerate(evaluation.gates):
        yield from _check_gate(evaluation, gate, (*place, "gates", index))


def _check_gate(evaluation: Evaluation, gate: Gate, place: Place) -> Problems:
    for rule in GATE_RULES:
        yield from unless_broken(rule(evaluation, gate, place))


def _with_description(found: Problem, bundle: Bundle) -> Problem:
    """The help for a missing key is the key's description, which only the typed models have."""
    if found.code != "missing-key" or found.fix:
        return found
    block: Any = bundle
    for step in found.place[:-1]:
        block = getattr(block, str(step)) if isinstance(block, Model) else block[step]
    key = str(found.place[-1])
    return replace(found, fix=missing((), key, type(block).model_fields[key].description).fix)


__all__ = ["accepted_gates", "check_bundle", "check_counted", "check_only_typed"]
