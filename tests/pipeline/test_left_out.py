"""Each gate, and the queue, is judged again with the rows that a filter left out. All the rows are made up."""

import json
import random

import pytest
from world import (
    ANSWERS,
    CLASS_ROWS,
    DROP,
    RANKING,
    ROWS,
    E,
    assessed,
    edit,
    figures,
    logged,
    refused,
    run,
    save,
    sliced,
)

from releaserecord import check
from releaserecord.record import soundness
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.words.summary import summarise

DECIDES, ONLY_BAD = Reason.LEFT_OUT_DECIDES, Reason.ONLY_BAD_LEFT_OUT
RISK = {"metric": "selective_risk", "at_most": "10%"}
COVERAGE = {"metric": "coverage", "at_least": "35%"}
WHERE = {E + "rows.where": {"keep": "yes"}}
ELIGIBLE = {E + "rows.columns": {"eligible": "keep"}}
WHY = "It is released in English only."
EXCUSED = {E + "rows.out_of_scope": WHY}


def gated(*gates):
    return {E + "gates": [*gates, RISK, COVERAGE]}


def table(header, *blocks):
    """Each block is a number of rows, and their cells. Every row gets an id of its own."""
    rows = [cells for times, cells in blocks for _ in range(times)]
    return f"id,{header}\n" + "".join(f"q{number},{cells}\n" for number, cells in enumerate(rows))


def outcomes(*left_out):
    blocks = [(times, f"no,{outcome}") for times, outcome in left_out]
    return table("keep,outcome", (396, "yes,right"), (4, "yes,wrong"), *blocks)


def first_gate(folder, changes, rows, bundle=ROWS):
    """Also holds the counted bundle to being sound, and to giving the same figures alone."""
    assessment = assessed(folder, edit(bundle, changes), rows=rows)
    assert list(soundness.check(assessment.bundle)) == []
    assert figures(check(assessment.bundle.to_json())) == figures(assessment)
    return assessment.gates[0]


@pytest.mark.parametrize("chosen", [WHERE, ELIGIBLE], ids=["where", "eligible"])
@pytest.mark.parametrize(
    ("left_out", "plain", "excused"),
    [
        ([(9, "wrong")], None, None),
        ([(100, "wrong"), (100, "right")], DECIDES, None),
        ([(90, "wrong"), (10, "right")], DECIDES, None),
        ([(91, "wrong"), (9, "right")], ONLY_BAD, ONLY_BAD),
        ([(90, "wrong"), (500, "")], ONLY_BAD, ONLY_BAD),
        ([(3, "errored"), (500, "")], DECIDES, None),
        ([(100, "summarised")], DECIDES, None),
        ([(90, "wrong"), (100, "escalated")], DECIDES, None),
    ],
    ids=["few", "mild", "90%", "over 90%", "diluted", "unlabelled", "unreadable", "spam"],
)
def test_a_gate_must_pass_with_them_or_have_a_reason(tmp_path, chosen, left_out, plain, excused):
    for changes, reason in (({}, plain), (EXCUSED, excused)):
        gate = first_gate(tmp_path, gated() | chosen | changes, outcomes(*left_out))
        assert (gate.status, gate.reason) == ("unproven" if reason else "pass", reason)
        assert (gate.with_left_out is not None) == (plain is not None)


def test_one_filter_does_not_dilute_the_other(tmp_path):
    rows = table("keep,eligible,outcome", (400, "yes,yes,right"), (90, "yes,no,wrong"), (100, "no,yes,right"))
    assert first_gate(tmp_path, gated() | WHERE | EXCUSED, rows).reason is ONLY_BAD


def test_a_failure_stays_and_an_unproven_gate_hears_of_the_filter_at_once(tmp_path):
    rows = outcomes((100, "wrong"), (100, "right"))
    failed = first_gate(tmp_path, gated(RISK | {"at_most": "0.5%"}) | WHERE, rows)
    assert (failed.status, failed.with_left_out) == ("fail", None)
    assert DECIDES in first_gate(tmp_path, gated(RISK | {"at_most": "1.2%"}) | WHERE, rows).obstacles
    for left_out, is_told in ([(20, "")], True), ([(1, "wrong"), (5, "right")], False):
        gate = first_gate(tmp_path, gated(RISK | {"at_most": "1.5%"}) | WHERE, outcomes(*left_out))
        assert (gate.status, DECIDES in gate.obstacles) == ("unproven", is_told)


def mixed(seed):
    """The rows that are left out are worse in every way, and are in the kept slices and groups."""
    draw = random.Random(seed)
    rows = [["id", "keep", "label", "prediction", "lang", "safe", "ms", "group", "sampled"]]
    for number in range(1500):
        keep = number % 3 > 0
        lang, label = draw.choice(["en", "de"]), draw.choice("abc")
        is_bad = [draw.random() < (0.01 if keep else 0.6 if lang == "de" else 0.3) for _ in range(4)]
        prediction = "" if is_bad[0] else "abc"[("abc".index(label) + is_bad[1]) % 3]
        cells = [label, prediction, lang, int(not is_bad[2]), 900 if is_bad[3] else 100, number // 2, number % 2]
        rows.append([number, "yes" if keep else "no", *cells])
    return rows


EVERY_SORT = [
    {"metric": "recall", "at_least": "85%"},
    {"metric": "recall", "class": "b", "at_least": "85%"},
    {"metric": "coverage", "at_least": "90%", "each": "lang"},
    {"metric": "selective_risk", "at_most": "7%", "where": {"lang": "de"}},
    {"metric": "coverage", "gap_at_most": "6%", "each": "lang"},
    {"metric": "wrong", "at_most": 25},
    {"metric": "cost_per_request", "at_most": 3},
    {"check": "safe", "at_least": "95%"},
    {"measure": "ms", "at_most": 160},
    {"measure": "ms", "percentile": 95, "at_most": 500},
]


@pytest.mark.parametrize("group", ["group", "none"])
@pytest.mark.parametrize("sampled", [False, True])
def test_the_other_result_is_that_of_the_same_bundle_with_no_filter(tmp_path, group, sampled):
    changes = sliced("lang") | {
        E + "gates": [*EVERY_SORT, COVERAGE],
        E + "checks": {"safe": {}},
        E + "measures": {"ms": {"unit": "ms", "range": [0, 1000], "better": "lower"}},
        E + "rows.columns": {"group": group, "sampled": "sampled" if sampled else "none"},
    }
    if sampled:
        changes[E + "dataset.label_sample"] = "Every other row."
    whole = assessed(tmp_path, edit(CLASS_ROWS, changes), rows=mixed(1))
    filtered = assessed(tmp_path, edit(CLASS_ROWS, changes | WHERE), rows=mixed(1))
    for gate, expected in zip(filtered.gates[:-1], whole.gates, strict=False):
        assert gate.with_left_out.but(reasons=expected.reasons) == expected
    assert filtered.gates[-1].with_left_out is None
    assert {gate.reason for gate in filtered.gates[:-1]} == {DECIDES}


def test_errors_that_people_found_are_not_filtered_out_of_an_audit(tmp_path):
    kept = [(300, "yes,right,right"), (1000, "yes,right,"), (5, "yes,wrong,wrong"), (15, "yes,wrong,")]
    rows = table("keep,outcome,audit", *kept, (60, "no,right,wrong"))
    judged = gated() | WHERE | {E + "dataset.judge": "model-x"}
    assert first_gate(tmp_path, judged, table("keep,outcome,audit", *kept)).status == "pass"
    assert first_gate(tmp_path, judged, rows).reason is DECIDES


def test_a_slice_that_is_left_out_whole_is_judged_and_not_named(tmp_path):
    rows = table("keep,lang,outcome", (900, "yes,en,right"), (50, "no,EN,right"), (30, "no,jo@example.com,wrong"))
    changes = gated(RISK | {"each": "lang"}) | WHERE | sliced("lang")
    gate = first_gate(tmp_path, changes, rows)
    assert (gate.where, gate.reason, gate.with_left_out.where) == ({"lang": "en"}, DECIDES, {"lang": "(left out 1)"})
    assessment = assessed(tmp_path, edit(ROWS, changes), rows=rows)
    assert assessment.bundle.evaluations["e"].with_left_out.slices["lang"]["en"].coverage.eligible == 950
    assert "example.com" not in json.dumps(assessment.to_json())


def test_another_tasks_rows_refuse_nothing(tmp_path):
    draw = random.Random(2)
    junk = ["", "a", "d", "n/a", "-1", "1e99", "see notes", "yes"]
    rows = [["id", "keep", "label", "prediction", "lang", "safe", "ms", "group", "abstained"]]
    rows += [[number, "yes", label, label, "en", 1, 5, number // 2, ""] for number, label in enumerate("abc" * 99)]
    for number in range(300):
        cells = [draw.choice(junk) for _ in range(7)]
        rows.append([cells[0], "no", *cells[1:3], f"customer {number}", *cells[3:]])
    changes = WHERE | EXCUSED | sliced("lang") | {E + "checks": {"safe": {}}, E + "measures": {"ms": {"unit": "ms"}}}
    gate = first_gate(
        tmp_path, changes | {E + "gates": [RISK, *CLASS_ROWS["evaluations"]["e"]["gates"]]}, rows, CLASS_ROWS
    )
    assert (gate.status, gate.with_left_out.status) == ("pass", "unproven")


def test_a_ranking_is_judged_with_its_hits_however_they_clash(tmp_path):
    rows = [["group", "id", "rank", "keep", "lang", "outcome"]]
    for query in range(100):
        rows += [[query, rank, rank, "yes", "en", 1] for rank in (1, 2, 3)]
        if query % 2:
            rows += [
                [query, 7, 1, "no", "de", 0],
                [query, 8, "", "no", "en", "errored"],
                [query, 9, "x", "no", "", "?"],
            ]
        rows += [[f"other {query}", rank, rank, "no", "fr", int(rank == 1)] for rank in (1, 2, 3)]
    gates = {E + "gates.0.at_least": "80%"}
    gate = first_gate(tmp_path, WHERE | sliced("lang") | gates, rows, RANKING)
    assert (gate.reason, gate.with_left_out.status) == (DECIDES, "fail")


def runs(*others):
    rows = [["id", "keep", "outcome"], *([number, "yes", 1] for number in range(200))]
    return rows + [[number, name, 0] for name, ids in others for number in ids]


@pytest.mark.parametrize(
    ("others", "left_out"),
    [
        ([("old", range(200))], 0),
        ([("old", range(181))], 0),
        ([("old", range(180))], 180),
        ([("old", range(260))], 60),
        ([("first", range(100)), ("second", range(100, 200))], 200),
        ([("old", range(200)), ("retried", range(50))], 50),
    ],
)
def test_only_a_whole_run_is_another_run(tmp_path, others, left_out):
    assessment = assessed(tmp_path, edit(ROWS, gated() | WHERE), rows=runs(*others))
    assert assessment.bundle.evaluations["e"].reading.by_where.requests == left_out
    assert assessment.verdict == ("unproven" if left_out else "pass")


def test_a_run_may_span_the_values_of_another_filtered_column(tmp_path):
    rows = [["id", "model", "lang", "outcome"]]
    rows += [[n, model, ("en", "de")[n % 2], int(model == "new")] for model in ("new", "old") for n in range(200)]
    where = {E + "rows.where": {"model": "new", "lang": ["en", "de"]}}
    assert first_gate(tmp_path, gated() | where, rows).status == "pass"


def sharing(**changes):
    """Refusing is wrong for one evaluation, and right for the other."""
    words = {"right": "answer", "wrong": "refuse"}
    bundle = edit(ROWS, gated() | WHERE | {E + "rows.values": words})
    swapped = {E + "rows.where.keep": "no", E + "rows.values": dict(zip(words, reversed(words.values()), strict=True))}
    other = edit(bundle, swapped | {E + key: value for key, value in changes.items()})["evaluations"]["e"]
    return edit(bundle, {"evaluations.other": other})


SHARED_ROWS = table("keep,outcome", (200, "yes,answer"), (200, "no,refuse"))


@pytest.mark.parametrize(
    ("other", "status"),
    [
        ({}, "pass"),
        ({"gates.0.at_most": "5%"}, "pass"),
        ({"gates.0.at_most": "11%"}, "unproven"),
        ({"dataset.split": "regression", "gates": [{"metric": "wrong", "at_most": 0}]}, "unproven"),
        ({"rows.path": "copy.csv"}, "unproven"),
    ],
)
def test_another_evaluation_answers_for_its_rows_if_it_is_no_looser(tmp_path, other, status):
    copy = SHARED_ROWS + "last,no,refuse\n"
    assert assessed(tmp_path, sharing(**other), rows=SHARED_ROWS, copy=copy).gates[0].status == status


def test_two_evaluations_and_their_baselines_may_all_share_one_file(tmp_path):
    rows = [["id", "model", "keep", "outcome"]]
    for model in ("new", "old"):
        rows += [[number, model, *(("yes", "answer") if number % 2 else ("no", "refuse"))] for number in range(400)]
    changes = {}
    for name, keep in (("e", "yes"), ("other", "no")):
        baseline = {"name": "old", "rows": "rows.csv", "where": {"model": "old", "keep": keep}}
        changes[f"evaluations.{name}.baseline"] = baseline
        changes[f"evaluations.{name}.rows.where.model"] = "new"
        changes[f"evaluations.{name}.gates"] = [RISK, COVERAGE, {"metric": "selective_risk", "worsens_at_most": "5%"}]
    assessment = assessed(tmp_path, edit(sharing(), changes), rows=rows)
    assert assessment.verdict == "pass"
    assert "with_left_out" not in json.dumps(assessment.to_json())


def test_a_gate_against_the_baseline_is_paired_again(tmp_path):
    changes = gated({"metric": "selective_risk", "worsens_at_most": "3%"}) | WHERE
    changes[E + "baseline"] = {"name": "old", "rows": "old.csv"}
    old = outcomes((100, "right"))
    for left_out, status in ([(100, "right")], "pass"), ([(30, "wrong"), (70, "right")], "unproven"):
        rows = outcomes(*left_out).replace("q0,yes,right", "q0,yes,wrong")
        assert assessed(tmp_path, edit(ROWS, changes), rows=rows, old=old).gates[0].status == status


def test_the_message_gives_both_figures_and_advice_that_works(tmp_path):
    bundle = edit(ROWS, gated() | WHERE)
    said = " ".join(run("check", save(tmp_path, bundle, rows=outcomes((100, "wrong"), (100, "right")))).out.split())
    assert "(4 of 400)" in said and "(104 of 600)" in said
    assert "the 200 rows that `where` left out" in said and "`rows.out_of_scope`" in said
    assert run("check", save(tmp_path, edit(bundle, EXCUSED))).code == 0
    said = " ".join(run("check", save(tmp_path, bundle, rows=outcomes((100, "wrong")))).out.split())
    assert "no `out_of_scope` can excuse" in said and "say why" not in said


def test_the_headline_says_when_the_verdict_rests_on_the_reason(tmp_path):
    def summary(*left_out):
        return summarise(assessed(tmp_path, edit(ROWS, gated() | WHERE | EXCUSED), rows=outcomes(*left_out)), [])

    resting = summary((100, "wrong"), (100, "right"))
    assert resting.headline == "It passed the test, but only with some cases left out"
    assert all(WHY in text and "(104 of 600)" in text for text in (resting.why, resting.finding))
    assert summary((100, "right")).headline == "It met both requirements"


def test_the_second_count_must_hold_the_first(tmp_path):
    counted = assessed(tmp_path, edit(ROWS, gated() | WHERE), rows=outcomes((100, "right"))).bundle.to_json()
    counted["evaluations"]["e"]["with_left_out"]["counts"] = ANSWERS["evaluations"]["e"]["slices"]["topic"][
        "orders"
    ] | {"coverage": {"eligible": 390, "answered": 380}}
    assert [problem.code for problem in refused(tmp_path, counted)] == ["counts-disagree"]


REVIEWED = edit(ROWS, gated() | {"queue": ANSWERS["queue"], "queue.load.requests_per_hour": 200})


@pytest.mark.parametrize(("changes", "reason"), [({}, DECIDES), (EXCUSED, None)])
def test_the_queue_is_judged_with_the_escalations_that_were_left_out(tmp_path, changes, reason):
    assessment = assessed(tmp_path, edit(REVIEWED, ELIGIBLE | changes), rows=outcomes((400, "escalated")))
    assert [gate.status for gate in assessment.gates] == ["pass", "pass"]
    assert (assessment.queue.reason, assessment.queue.with_left_out.reason) == (reason, Reason.OVERLOADED)
    summary = summarise(assessment, [])
    assert "With what was left out, 0" in summary.finding


PROMPT, LATE = (
    "2026-03-20 09:00,2026-03-20 09:01,2026-03-20 09:05,4",
    "2026-03-20 09:00,2026-03-20 11:00,2026-03-20 11:05,4",
)
OPEN, SLOW = "2026-03-20 09:00,,,", "2026-03-20 09:00,2026-03-20 09:01,2026-03-20 09:05,90"


@pytest.mark.parametrize(
    ("others", "plain", "excused"),
    [
        ([(50, PROMPT), (2, LATE), (1, OPEN)], None, None),
        ([(20, PROMPT), (20, LATE)], DECIDES, None),
        ([(1, PROMPT), (10, LATE), (10, OPEN)], ONLY_BAD, ONLY_BAD),
        ([(30, "soon,,,many")], DECIDES, None),
        ([(60, SLOW)], DECIDES, None),
    ],
    ids=["changes nothing", "mild", "only bad", "unreadable", "long reviews"],
)
def test_a_log_is_judged_with_the_requests_that_were_left_out(tmp_path, others, plain, excused):
    blocks = [(times, f"theirs,{cells}") for times, cells in others]
    log = table("team,arrived,started,resolved,handling", (60, f"ours,{PROMPT}"), *blocks)
    for keys, reason in (({}, plain), ({"out_of_scope": "Billing has its own queue."}, excused)):
        changes = logged(where={"team": "ours"}, handling_unit="minutes", **keys) | {
            "queue.capacity.handling_time": DROP
        }
        assessment = assessed(tmp_path, edit(ANSWERS, changes | {"queue.load.requests_per_hour": 60}), log=log)
        assert (assessment.queue.status, assessment.queue.reason) == ("unproven" if reason else "pass", reason)
        assert figures(check(assessment.bundle.to_json())) == figures(assessment)
        assert ("what was left out" in summarise(assessment, []).finding) == (plain is not None)


def two_runs(lacking=0):
    """v2 is wrong in half its German requests, and v1 in half its English ones."""
    lines = ["id,model,lang,outcome"]
    for n in range(600):
        lang = "en" if n < 400 else "de"
        lines.append(f"q{n},v2,{lang},{int(lang == 'en' or n % 2)}")
        if n >= lacking:
            lines.append(f"q{n},v1,{lang},{int(lang == 'de' or n % 2)}")
    return "\n".join(lines) + "\n"


def test_another_runs_rows_do_not_dilute_what_a_second_filter_leaves_out(tmp_path):
    gate = first_gate(tmp_path, gated() | {E + "rows.where": {"model": "v2", "lang": "en"}}, two_runs())
    assert (gate.reason, gate.with_left_out.rate.k, gate.with_left_out.rate.n) == (DECIDES, 100, 600)


@pytest.mark.parametrize(("lacking", "is_a_run"), [(1, True), (39, True), (40, False)])
def test_a_run_may_lack_a_few_ids(tmp_path, lacking, is_a_run):
    english = "".join(line for line in two_runs(lacking).splitlines(True) if ",de," not in line)
    gate = first_gate(tmp_path, gated() | {E + "rows.where": {"model": "v2"}}, english)
    assert gate.reason == (None if is_a_run else DECIDES)


@pytest.mark.parametrize(("here", "reason"), [("wrong", ONLY_BAD), ("", None)])
def test_an_evaluation_of_another_column_answers_only_for_rows_with_no_result_here(tmp_path, here, reason):
    other = edit(ROWS, gated() | {E + "rows.columns": {"outcome": "is_valid"}})["evaluations"]["e"]
    rows = table("keep,outcome,is_valid", (400, "yes,right,1"), (100, f"no,{here},1"))
    assert first_gate(tmp_path, gated() | WHERE | {"evaluations.other": other}, rows).reason == reason


@pytest.mark.parametrize("has_the_gate", [True, False])
def test_a_part_of_the_same_test_must_have_its_gate_on_a_measure(tmp_path, has_the_gate):
    timed = gated({"measure": "ms", "percentile": 95, "at_most": 2000}) | {E + "measures": {"ms": {"unit": "ms"}}}
    other = edit(ROWS, (timed if has_the_gate else gated()) | {E + "rows.where": {"keep": "no"}})["evaluations"]["e"]
    rows = table("keep,outcome,ms", (400, "yes,right,900"), (100, "no,right,9000"))
    gate = first_gate(tmp_path, timed | WHERE | {"evaluations.other": other}, rows)
    assert gate.reason == (None if has_the_gate else DECIDES)
