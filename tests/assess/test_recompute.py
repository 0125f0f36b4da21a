"""What makes a stored figure wrong, and what does not: a later method, a new metric, another listing."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from counted import DATASET, QUEUE, class_counts, of_answers
from world import counts, edit

from releaserecord.assess import methods
from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import BRIEF, EVERYTHING, Listing
from releaserecord.assess.methods import ANY, MethodChange
from releaserecord.assess.recompute import compare
from releaserecord.record.documents.record import Record
from releaserecord.record.figures import reasons
from releaserecord.record.metrics import METRICS
from releaserecord.record.metrics.overall import RISK

STORED = Path(__file__).parents[1] / "format-1"
HONEST = [path for path in sorted(STORED.rglob("record.json")) if "wrong-figure" not in path.parts]
PLAIN = of_answers(counts=counts(1000, 400, 4))
COST_BOUNDS = MethodChange(2, lambda fresh: [("evaluations", ANY, "cost", "bound")])
FIRST_GATE = MethodChange(3, lambda fresh: [("gates", 0)])


def record_of(counted, changes=None, listing=BRIEF):
    """What a record of this bundle would store, with some of it then changed."""
    issuer = {"name": "Test ci", "certificate_sha256": "0" * 64}
    about = {"issuer": issuer, "issued_at": "2026-03-02T12:00:00Z", "tool": "0", "evidence": []}
    return Record.model_validate(edit(assess(counted, listing).to_json() | about, changes or {}))


def compared(record):
    """The places of the wrong figures, and of the revised ones."""
    found = compare(record, assess(record.bundle, EVERYTHING))
    return [item.place for item in found.wrong], [item.place for item in found.revised]


@pytest.mark.parametrize("path", HONEST, ids=lambda path: str(path.relative_to(STORED)))
def test_the_figures_of_format_1_come_out_again(path):
    wrong, revised = compared(Record.from_json(path.read_bytes()))
    assert wrong == []
    assert not [place for place in revised if place[-1] in ("verdict", "status")]


def test_a_wrong_figure_stays_wrong_under_a_change_to_others(monkeypatch):
    record = Record.from_json((STORED / "wider/wrong-figure/record/record.json").read_bytes())
    assert compared(record) == ([("gates", 0, "bound")], [])
    monkeypatch.setattr(methods, "CHANGES", [COST_BOUNDS])
    assert compared(record) == ([("gates", 0, "bound")], [])


def test_the_last_row_numbers_the_methods(monkeypatch):
    monkeypatch.setattr(methods, "CHANGES", [])
    assert assess(PLAIN).methods == 1
    monkeypatch.setattr(methods, "CHANGES", [COST_BOUNDS, FIRST_GATE])
    assert assess(PLAIN).methods == 3


COST, GATE, OTHER_GATE = ("evaluations", "e", "cost", "bound"), ("gates", 0, "status"), ("gates", 1, "status")


@pytest.mark.parametrize(
    ("changes", "wrong", "revised"),
    [
        ({"methods": 1, "evaluations.e.cost.bound": 1}, [], [COST]),
        ({"methods": 2, "evaluations.e.cost.bound": 1}, [COST], []),
        ({"methods": 2, "gates.0.status": "fail", "verdict": "fail"}, [], [("verdict",), GATE]),
        ({"methods": 3, "gates.0.status": "fail", "verdict": "fail"}, [("verdict",), GATE], []),
        ({"methods": 1, "verdict": "fail"}, [("verdict",)], []),
        ({"methods": 1, "gates.0.status": "fail", "gates.1.status": "fail"}, [OTHER_GATE], [GATE]),
        ({"methods": 1, "gates": []}, [("gates",)], []),
    ],
)
def test_only_what_a_later_method_changed_is_revised(monkeypatch, changes, wrong, revised):
    monkeypatch.setattr(methods, "CHANGES", [COST_BOUNDS, FIRST_GATE])
    assert compared(record_of(PLAIN, changes)) == (wrong, revised)


def test_a_new_metric_is_worked_out_and_leaves_older_records_right(monkeypatch):
    record = record_of(PLAIN)
    monkeypatch.setitem(METRICS, "made_up", replace(RISK, name="made_up"))
    fresh = assess(of_answers(counts=counts(1000, 400, 4), gates=[{"metric": "made_up", "at_most": 0.025}]))
    assert (fresh.evaluations["e"].metrics["made_up"].value, fresh.gates[0].status) == (0.01, "pass")
    assert compared(record) == ([], [])


def crowded():
    """More curve points, weak slices, moved slices and late hours than a brief listing holds."""
    slices = {f"s{n}": counts(400, 200, 60 + n if n < 12 else 0) for n in range(40)}
    before = {name: counts(400, 200, 10) for name in slices}
    wrong = sum(block["wrong"] for block in slices.values())
    return of_answers(
        queue=edit(QUEUE, {"load.by_hour": [1] * 23 + [3]}),
        counts=counts(16_000, 8000, wrong),
        slices={"store": slices},
        risk_coverage=[{"threshold": -n, "answered": 80 * n, "wrong": wrong * n // 100} for n in range(1, 101)],
        baseline={"name": "v1", "counts": counts(16_000, 8000, 400), "slices": {"store": before}},
    )


@pytest.mark.parametrize("listing", [BRIEF, Listing(7, 1, 1, 1), Listing(63, 11, 30, 5)])
def test_the_size_of_a_listing_is_no_figure(listing):
    record = record_of(crowded(), listing=listing)
    figures = record.evaluations["e"]
    listed = (
        figures["curve"],
        figures["weak_slices"],
        figures["baseline"]["moved"],
        record.queue["model"]["worst_hours"],
    )
    assert Listing(*map(len, listed)) == listing
    assert compared(record) == ([], [])


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("evaluations.e.curve.3.risk.k", ("evaluations", "e", "curve", 3)),
        ("evaluations.e.weak_slices.0.k", ("evaluations", "e", "weak_slices", 0)),
        ("evaluations.e.baseline.moved.1.before.coverage.k", ("evaluations", "e", "baseline", "moved", 1)),
        ("queue.model.worst_hours.0", ("queue", "model", "worst_hours", 0)),
    ],
)
def test_a_wrong_figure_in_a_listed_item_is_caught(path, place):
    assert compared(record_of(crowded(), {path: 999})) == ([place], [])


@pytest.mark.parametrize("record_format", [2, 3])
def test_only_an_older_record_keeps_a_status_that_todays_rules_would_raise(record_format):
    record = record_of(PLAIN, {"format": record_format, "gates.0.status": "unproven", "verdict": "unproven"})
    found = compare(record, assess(PLAIN, EVERYTHING))
    assert (found.assessment.verdict, bool(found.wrong)) == (("unproven", False), ("pass", True))[record_format - 2]


@pytest.mark.parametrize("is_newer_rule", [True, False])
def test_an_older_records_pass_stands_only_against_a_newer_rule(monkeypatch, is_newer_rule):
    monkeypatch.setattr(reasons, "RULES_OF_FORMAT_3", {reasons.Reason.GUESSING} if is_newer_rule else set())
    fresh = assess(PLAIN, EVERYTHING)
    doubted = fresh.gates[0].but(status="unproven", reason=reasons.Reason.GUESSING)
    found = compare(record_of(PLAIN, {"format": 2}), fresh.but(gates=[doubted, *fresh.gates[1:]]))
    assert (found.assessment.verdict == "pass", found.wrong == []) == (is_newer_rule, is_newer_rule)


RATE, COUNT = {"metric": "selective_risk", "at_most": 0.05}, {"metric": "wrong", "at_most": 10}
AUDIT = {"flagged": {"answers": 4, "wrong": 4}, "passed": {"answers": 100, "wrong": 20}}
DRAWN = Counter({("a", "a"): 100, ("b", "b"): 100})
CLASSIFIER = {"kind": "classes", "classes": ["a", "b", "c"], "positive_class": "a"}


@pytest.mark.parametrize(
    ("gate", "keys", "is_kept"),
    [
        (COUNT, {"counts": counts(1000, 400, 4)}, True),
        (COUNT, {"counts": counts(1000, 400, 4) | {"audit": AUDIT}}, True),
        (RATE, CLASSIFIER | {"counts": class_counts(DRAWN + DRAWN) | {"sample": class_counts(DRAWN)}}, True),
        (RATE, CLASSIFIER | {"counts": class_counts(DRAWN)}, False),
        (RATE, {"counts": counts(1000, 400, 4)}, False),
        ({"metric": "cost_per_request", "at_most": 1000}, {"counts": counts(1000, 400, 4)}, False),
    ],
)
def test_an_older_pass_on_a_judges_labels_stands_only_where_the_rule_is_newer(gate, keys, is_kept):
    counted = of_answers(dataset=DATASET | {"judge": "model-x"}, gates=[gate], **keys)
    fresh = assess(counted, EVERYTHING)
    found = compare(record_of(counted, {"format": 2, "gates.0.status": "pass", "verdict": "pass"}), fresh)
    assert fresh.verdict != "pass"
    assert (found.assessment.verdict == "pass", found.wrong == []) == (is_kept, is_kept)
