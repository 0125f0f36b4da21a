"""Rules on when a system answers, and on how its threshold and cutoff were chosen."""

from releaserecord.bundle.keys.evaluation import Abstention, Evaluation, Policy
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid, problem, require
from releaserecord.record.kinds import kind_of
from releaserecord.text import fold


def keys_apply_to_the_kind(evaluation: Evaluation, place: Place) -> Problems:
    """A key that its kind has no use for would be ignored, and a classifier must say which classes people handle."""
    kind = kind_of(evaluation)
    if not kind.has_classes:
        yield from forbid(evaluation, place, kind.does_not_apply, "cutoff")
    elif not evaluation.is_regression:
        yield from require(evaluation, place, "sent_to_people")
    if not kind.takes_threshold:
        yield from forbid(evaluation.policy, (*place, "abstention"), kind.does_not_apply, "threshold")
    if not kind.takes_label_sample:
        yield from forbid(evaluation.dataset, (*place, "dataset"), kind.does_not_apply, "label_sample")
    if kind.has_quality and evaluation.dataset.sampling == "enriched":
        message = f"is `enriched`, which {kind.does_not_apply}: a mean cannot be weighted back to real traffic"
        fix = "write `curated` if the set was picked by hand, or test a random sample"
        yield problem("conflicting-keys", (*place, "dataset", "sampling"), message, fix)


def policy_is_complete(evaluation: Evaluation, place: Place) -> Problems:
    """A reader must be able to tell when the system abstains, and where a threshold came from."""
    yield from _check_policy(evaluation, evaluation.abstention, (*place, "abstention"))


def baseline_policy_is_complete(evaluation: Evaluation, place: Place) -> Problems:
    """The same holds for a baseline that has a policy of its own."""
    if evaluation.baseline:
        yield from _check_policy(evaluation, evaluation.baseline.abstention, (*place, "baseline", "abstention"))


def _check_policy(evaluation: Evaluation, policy: Policy | None, place: Place) -> Problems:
    if not isinstance(policy, Abstention):
        return
    if policy.rule:
        yield from forbid(policy, place, "cannot be given beside `rule`", "signal", "threshold", "chosen_on")
    elif evaluation.is_regression:
        yield from require(policy, place, "signal", "threshold")
    else:
        yield from require(policy, place, "signal", "threshold", "chosen_on")


def cutoff_splits_two_classes(evaluation: Evaluation, place: Place) -> Problems:
    """One score cannot choose among three classes."""
    if evaluation.cutoff and len(evaluation.classes) > 2:
        yield problem("conflicting-keys", (*place, "cutoff"), "needs exactly two classes")


def threshold_was_chosen_elsewhere(evaluation: Evaluation, place: Place) -> Problems:
    """A threshold tuned on the test set passes that set more often than it will pass real traffic."""
    yield from _check_chosen_on(evaluation, evaluation.policy.chosen_on, (*place, "abstention"))


def cutoff_was_chosen_elsewhere(evaluation: Evaluation, place: Place) -> Problems:
    """So does a cutoff."""
    if evaluation.cutoff:
        yield from _check_chosen_on(evaluation, evaluation.cutoff.chosen_on, (*place, "cutoff"))


def _check_chosen_on(evaluation: Evaluation, chosen_on: str | None, place: Place) -> Problems:
    if evaluation.is_regression:
        return  # known cases may well have shaped the system
    if chosen_on and _letters(chosen_on) in (_letters(evaluation.dataset.name), "heldout"):
        yield problem("chosen-on-test", (*place, "chosen_on"), f"is `{chosen_on}`, the held-out set itself")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name)))
