"""Gates on a judge's labels, with made-up counts."""

from collections import Counter

import pytest
from scipy.stats import beta

from releaserecord.assess.assessment import assess
from releaserecord.counting.rows.count.blocks import audit_of
from releaserecord.record import soundness
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.figures.reasons import Reason
from tests.assess.counted import DATASET, class_counts, of_answers

RISK = {"metric": "selective_risk", "at_most": 0.1}
COST = {"metric": "cost_per_request", "at_most": 12}


def counts(flagged=None, passed=None, answers=2000, wrong=100):
    """`flagged` and `passed` are how many people checked, and how many of those they found wrong."""
    block = {
        "coverage": {"eligible": answers, "answered": answers},
        "label_completion": {"labelled": answers, "unlabelled": 0},
        "wrong": wrong,
    }
    if flagged is not None:
        found = {"flagged": flagged, "passed": passed}
        block["audit"] = {verdict: {"answers": n, "wrong": k} for verdict, (n, k) in found.items()}
    return block


def judged(block, gate=RISK, **keys):
    return of_answers(dataset=DATASET | {"judge": "model-x"}, counts=block, gates=[gate], **keys)


@pytest.mark.parametrize(
    ("gate", "block", "status", "reason"),
    [
        (RISK, counts(), "unproven", Reason.JUDGE_UNCHECKED),
        (RISK, counts(wrong=300), "fail", None),
        (RISK, counts((50, 45), (200, 1)), "pass", None),
        (RISK, counts((50, 45), (200, 25)), "fail", None),
        (RISK, counts((100, 20), (300, 0), wrong=300), "pass", None),
        (RISK, counts((50, 45), (0, 0)), "unproven", Reason.VERDICT_UNCHECKED),
        ({"metric": "accuracy", "at_least": 0.9}, counts((50, 45), (200, 1)), "pass", None),
        ({"metric": "accuracy", "at_least": 0.9}, counts((50, 45), (200, 25)), "fail", None),
        ({"metric": "coverage", "at_least": 0.9}, counts(), "pass", None),
        (COST, counts(), "unproven", Reason.JUDGE_UNCORRECTED),
        (COST, counts((50, 45), (200, 1)), "unproven", Reason.JUDGE_UNCORRECTED),
        (COST, counts((100, 90), (1900, 5)), "pass", None),
        (COST, counts((100, 90), (1900, 200)), "fail", None),
        ({"metric": "wrong", "at_most": 100}, counts(), "unproven", Reason.JUDGE_UNCORRECTED),
        ({"metric": "wrong", "at_most": 99}, counts(), "fail", None),
        ({"metric": "wrong", "at_most": 99}, counts((100, 90), (1900, 9)), "pass", None),
        ({"metric": "wrong", "at_most": 100}, counts((100, 90), (1899, 0)), "unproven", Reason.JUDGE_UNCORRECTED),
        ({"metric": "wrong", "at_most": 100}, counts((100, 90), (500, 20)), "fail", Reason.KNOWN_ERRORS),
    ],
)
def test_what_a_judge_can_show(gate, block, status, reason):
    (result,) = assess(judged(block, gate)).gates
    assert (result.status, result.reason) == (status, reason)


def test_the_corrected_rate_carries_what_people_found():
    figures = assess(judged(counts((50, 45), (200, 4)))).evaluations["e"]
    risk, accuracy = figures.metrics["selective_risk"], figures.metrics["accuracy"]
    assert risk.value == pytest.approx(0.05 * 0.9 + 0.95 * 0.02)
    assert (risk.corrected, risk.k, risk.n, accuracy.k) == (True, 49, 250, 201)
    assert accuracy.interval.low == pytest.approx(1 - risk.interval.high)
    assert (figures.judged.own_risk.value, figures.judged.agreement.k) == (0.05, 241)


def test_an_unchecked_judge_is_told_how_many_to_check_or_to_test_more():
    assert 100 < assess(judged(counts())).gates[0].checks_needed < 300
    (small,) = assess(judged(counts(answers=40, wrong=2))).gates
    assert small.checks_needed is None
    assert small.fresh_test > 40


def test_an_audit_of_one_slice_alone_is_not_used():
    whole = counts((40, 38), (200, 0))
    half = {"answers": 1000, "wrong": 50}
    uneven = {"en": counts((40, 38), (200, 0), **half), "fr": counts(**half)}
    even = {"en": counts((22, 21), (90, 0), **half), "fr": counts((18, 17), (110, 0), **half)}
    assert assess(judged(whole, slices={"language": uneven})).gates[0].reason == Reason.AUDIT_UNEVEN
    assert assess(judged(whole, slices={"language": even})).gates[0].status == "pass"


def test_a_baseline_gate_on_judged_risk_is_unproven():
    gate = {"metric": "selective_risk", "worsens_at_most": 0.05}
    counted = judged(counts((100, 100), (1900, 0)), gate, baseline={"name": "old", "counts": counts()})
    assert assess(counted).gates[0].reason == Reason.JUDGED_BASELINE


@pytest.mark.parametrize("block", [counts((101, 0), (5, 0)), counts((5, 6), (5, 0)), counts((5, 0), (1901, 0))])
def test_an_audit_must_fit_inside_the_verdicts(block):
    assert [found.code for found in soundness.check(judged(block))] == ["counts-disagree"]


def test_only_a_check_that_decides_rightness_makes_a_judge():
    keys = {"counts": counts(), "checks": {"grounded": {"judge": "model-y"}, "short": {}}}
    assert judge_of(of_answers(**keys, right_when=["short"]).evaluations["e"]) is None
    assert judge_of(of_answers(**keys, right_when=["short", "grounded"]).evaluations["e"]) == "model-y"


def test_a_drawn_answer_with_no_verdict_is_wrong_and_one_not_drawn_is_ignored():
    totals = [
        (Outcome("eligible", "answered", right=True, sampled=True, audit=True), 7),
        (Outcome("eligible", "answered", right=True, sampled=True), 2),
        (Outcome("eligible", "answered", right=True, audit=True), 50),
        (Outcome("eligible", "answered", right=None, sampled=True, audit=False), 3),
        (Outcome("eligible", "escalated", sampled=True), 4),
    ]
    audit = audit_of(totals, has_sampled=True)
    assert dict(audit.passed) == {"answers": 9, "wrong": 2, "no_verdict": 2, "wrong_outside": 0}
    assert dict(audit.flagged) == {"answers": 3, "wrong": 3, "no_verdict": 0, "wrong_outside": 0}
    assert audit_of(totals, has_sampled=False).passed.answers == 57


@pytest.mark.parametrize("outside", [{("a", "a"): 900, ("b", "b"): 900}, {}])
def test_a_classifiers_declared_sample_is_still_the_judges(outside):
    drawn = Counter({("a", "a"): 100, ("b", "b"): 100})
    rest = Counter(outside or {("", "a"): 900, ("", "b"): 900})
    block = class_counts(drawn + rest) | {"sample": class_counts(drawn)}
    counted = judged(block, kind="classes", classes=["a", "b", "c"], positive_class="a")
    assert assess(counted).gates[0].reason == Reason.JUDGE_UNCHECKED


@pytest.mark.parametrize("size", [1, 4])
def test_an_audit_of_groups_counts_as_the_groups(size):
    """The judge flags nothing, so the bound is nearly Clopper-Pearson's on the checks of what it passed."""
    squares = {name: [4_000_000 * size] * 2 for name in ("coverage", "selective_risk", "accuracy")}
    block = counts((0, 0), (200, 8), answers=4_000_000, wrong=0)
    counted = judged(block | {"groups": {"count": 4_000_000 // size, "squares": squares}})
    assessment = assess(counted)
    bound, interval_end = beta.ppf([0.95, 0.975], 8 / size + 1, 192 / size)
    assert assessment.gates[0].bound == pytest.approx(bound, abs=1e-4)
    assert assessment.gates[0].rate.interval.high == pytest.approx(interval_end, abs=1e-4)
    assert assessment.gates[0].status == ("pass" if size == 1 else "unproven")


GAP = {"metric": "selective_risk", "each": "language", "gap_at_most": 0.1}


@pytest.mark.parametrize(
    ("flagged", "passed", "status"),
    [((50, 50), (950, 0), "pass"), ((50, 49), (950, 0), "unproven"), ((50, 50), (949, 0), "unproven")],
)
def test_a_gap_needs_people_to_agree_on_every_answer(flagged, passed, status):
    half = counts(flagged, passed, answers=1000, wrong=50)
    whole = counts(*([2 * n for n in verdict] for verdict in (flagged, passed)))
    (result,) = assess(judged(whole, GAP, slices={"language": {"en": half, "fr": half}})).gates
    assert (result.status, result.reason) == (status, None if status == "pass" else Reason.JUDGE_UNCORRECTED)


def test_people_who_checked_every_answer_give_the_labels_but_not_the_groups():
    block = counts((100, 90), (1900, 5))
    (cost,) = assess(judged(block, COST)).gates
    assert cost.range == pytest.approx((120 * 95 / 2000,) * 2)
    assert assess(judged(block, {"metric": "group_success", "at_least": 0.5})).gates[0].status == "unproven"


@pytest.mark.parametrize(("no_verdict", "status"), [(9, "fail"), (10, "unproven")])
def test_an_answer_with_no_verdict_is_no_error_that_people_found(no_verdict, status):
    block = counts((100, 90), (500, 20))
    block["audit"]["passed"]["no_verdict"] = no_verdict
    assessment = assess(judged(block, {"metric": "wrong", "at_most": 100}))
    assert assessment.gates[0].status == status
    assert assessment.evaluations["e"].judged.agreement.k == 90 + 480


def test_the_judges_word_gives_no_bound_and_no_advice_on_labels_or_size():
    block = counts(wrong=190) | {"label_completion": {"labelled": 1998, "unlabelled": 2}}
    (result,) = assess(judged(block, {"metric": "group_success", "at_least": 0.9})).gates
    assert (result.bound, result.labels_missing, result.fresh_test, result.checks_needed) == (None, None, None, 2000)


def test_a_figure_that_no_audit_corrects_asks_for_every_unchecked_answer():
    assessment = assess(judged(counts((50, 45), (200, 1)), COST))
    assert assessment.gates[0].checks_needed == assessment.evaluations["e"].judged.checks_needed == 1750


def test_an_audit_of_an_enriched_set_proves_nothing():
    dataset = DATASET | {"judge": "model-x", "sampling": "enriched"}
    (result,) = assess(of_answers(dataset=dataset, counts=counts((50, 45), (200, 1)), gates=[RISK])).gates
    assert (result.status, result.reason) == ("unproven", Reason.NOT_PROJECTABLE)


def test_a_slice_asks_for_enough_checks_of_the_whole_test_to_get_its_share():
    half = counts((5, 5), (20, 0), answers=1000, wrong=50)
    (alone,) = assess(judged(half)).gates
    slices = {"language": {"en": half, "fr": half}}
    in_slice = assess(judged(counts((10, 10), (40, 0)), RISK | {"each": "language"}, slices=slices)).gates[0]
    assert (alone.status, alone.rate.n, in_slice.checks_needed) == ("unproven", 25, 2 * alone.checks_needed)


def test_repeats_need_more_checks():
    squares = {name: [2000 * 4] * 2 for name in ("coverage", "selective_risk", "accuracy")}
    alone = assess(judged(counts())).gates[0]
    repeated = assess(judged(counts() | {"groups": {"count": 500, "squares": squares}})).gates[0]
    assert repeated.checks_needed >= 3 * alone.checks_needed


def test_where_no_more_checks_would_do_a_fresh_test_is_sized_on_the_corrected_rate():
    (result,) = assess(judged(counts((10, 4), (90, 2), answers=100, wrong=10))).gates
    as_labelled = assess(of_answers(counts=counts(answers=100, wrong=6), gates=[RISK])).gates[0]
    assert (result.status, result.checks_needed, result.fresh_test) == ("unproven", None, as_labelled.fresh_test)
    assert result.fresh_test > 100


def test_a_classifiers_gate_that_does_not_use_its_sample_rests_on_the_judge():
    drawn = Counter({("a", "a"): 100, ("b", "b"): 100})
    block = class_counts(drawn + Counter({("a", "a"): 900, ("b", "b"): 900})) | {"sample": class_counts(drawn)}
    gate = {"metric": "group_success", "at_least": 0.5}
    (result,) = assess(judged(block, gate, kind="classes", classes=["a", "b", "c"], positive_class="a")).gates
    assert (result.status, result.reason) == ("unproven", Reason.JUDGE_UNCORRECTED)


def test_a_judges_sample_of_answers_is_not_peoples():
    block = counts(wrong=20) | {"sample": counts(answers=500, wrong=5)}
    assert assess(judged(block)).gates[0].reason == Reason.JUDGE_UNCHECKED


@pytest.mark.parametrize("verdict", ["flagged", "passed"])
def test_an_audit_must_be_even_within_each_verdict(verdict):
    def half(share):
        checked = {"flagged": (20, 20), "passed": (100, 0)}
        checked[verdict] = tuple(share * n for n in checked[verdict])
        return counts(**checked, answers=1000, wrong=50)

    counted = judged(counts((40, 40), (200, 0)), slices={"language": {"en": half(2), "fr": half(0)}})
    assert assess(counted).gates[0].reason == Reason.AUDIT_UNEVEN


def test_typed_counts_of_one_dimension_may_have_a_draw_for_each_slice():
    slices = {"en": counts((20, 20), (200, 0), answers=1700, wrong=80), "nl": counts((20, 20), (200, 0), 300, 20)}
    whole = counts((40, 40), (400, 0))
    assert assess(judged(whole, slices={"language": slices})).gates[0].reason == Reason.AUDIT_UNEVEN
    each = RISK | {"at_most": 0.12, "each": "language"}
    assert assess(judged(whole, each, slices={"language": slices})).verdict == "pass"


def test_a_regression_suite_counts_the_judges_labels():
    dataset = DATASET | {"judge": "model-x", "split": "regression"}
    assert (
        assess(of_answers(dataset=dataset, counts=counts(), gates=[{"metric": "wrong", "at_most": 100}])).verdict
        == "pass"
    )


def test_and_in_every_dimension():
    half = {"answers": 1000, "wrong": 50}
    uneven = {"en": counts((40, 40), (200, 0), **half), "fr": counts(**half)}
    even = dict.fromkeys(("free", "paid"), counts((20, 20), (100, 0), **half))
    counted = judged(counts((40, 40), (200, 0)), slices={"language": uneven, "tier": even})
    assert assess(counted).gates[0].reason == Reason.AUDIT_UNEVEN


def test_an_unchecked_verdict_leaves_a_range_and_no_value():
    risk = assess(judged(counts((50, 45), (0, 0)))).evaluations["e"].metrics["selective_risk"]
    assert (risk.value, risk.range) == (None, pytest.approx((0.045, 0.995)))


def test_agreement_needs_a_persons_verdict_and_allows_for_groups():
    squares = {name: [2000 * 2] * 2 for name in ("coverage", "selective_risk", "accuracy")}
    block = counts((50, 46), (200, 4)) | {"groups": {"count": 1000, "squares": squares}}
    block["audit"]["flagged"]["no_verdict"] = 2
    agreement = assess(judged(block)).evaluations["e"].judged.agreement
    assert (agreement.k, agreement.interval.low) == (240, pytest.approx(beta.ppf(0.025, 120, 6)))


def test_people_also_label_what_the_judge_gave_no_verdict_on():
    block = counts((150, 90), (1850, 5)) | {"label_completion": {"labelled": 1950, "unlabelled": 50}}
    assessment = assess(judged(block, COST))
    assert assessment.gates[0].range == pytest.approx((120 * 95 / 2000,) * 2)
    assert assessment.evaluations["e"].judged.checks_needed is None


def test_a_slice_with_no_answer_has_no_corrected_rate():
    block = counts((50, 45), (200, 1))
    silent = counts(answers=0, wrong=0) | {"coverage": {"eligible": 5, "answered": 0}}
    whole = block | {"coverage": {"eligible": 2005, "answered": 2000}}
    counted = judged(whole, RISK | {"each": "language"}, slices={"language": {"en": block, "nl": silent}})
    assert [(gate.status, gate.reason) for gate in assess(counted).gates] == [
        ("pass", None),
        ("unproven", Reason.EMPTY),
    ]
