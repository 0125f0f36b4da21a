"""A ranking's means over queries, with each other feature. All queries are made up."""

import hashlib
import json

import pytest
from pytest import approx
from retrieval import (
    ABSTAINING,
    COVERED,
    LISTS,
    MEANS,
    RECALL,
    TREC,
    as_trec,
    from_lists,
    means,
    queries,
    random_queries,
    write,
    write_trec,
)
from scipy.stats import beta
from world import DROP, RANKING, ROWS, E, assessed, counts, edit, figures, refused, run, save, sliced

import releaserecord
from releaserecord.record.figures.reasons import Reason

TYPED = edit(counts(9, 9, 0), {"wrong": DROP, "relevant": 3})
BASELINE = {E + "baseline": {"name": "Last year's", "rows": "old.jsonl"}}


def gates(*listed):
    return {E + "gates": list(listed)}


@pytest.mark.parametrize("metric", MEANS)
def test_each_mean_can_be_the_required_gate_and_has_gaffkes_bound(tmp_path, metric):
    """With one place and one relevant item, each is a share of queries, and the bound is Clopper-Pearson's."""
    for limit, status in (("70%", "pass"), (0.78, "unproven"), ("81%", "fail")):
        (gate,) = from_lists(tmp_path, queries(), {E + "k": 1} | gates({"metric": metric, "at_least": limit})).gates
        assert (gate.status, gate.bound) == (status, approx(beta.ppf(0.05, 160, 41), abs=1e-6))


def test_a_mean_has_the_bound_of_a_measure_with_its_values_in_groups_too(tmp_path):
    rows = random_queries(120)
    for n, row in enumerate(rows):
        row |= {"user": n // 5, "own": len(set(row["retrieved"][:3]) & set(row["relevant"])) / 3}
    changes = {E + "measures": {"own": {"range": [0, 1]}}}
    changes |= gates({"metric": "precision_at_k", "at_least": 0.01}, {"measure": "own", "at_least": 0.01})
    alone = from_lists(tmp_path, rows, changes).gates
    grouped = from_lists(tmp_path, rows, changes | {E + "rows.columns": {"group": "user"}}).gates
    assert (alone[0].bound, grouped[0].bound) == approx((alone[1].bound, grouped[1].bound))
    assert grouped[0].bound < alone[0].bound


def test_no_relevant_item_is_a_missing_label(tmp_path):
    gaps = [{"id": n, "retrieved": ["a"], "relevant": gap} for n, gap in enumerate([[], {}, {"a": 0}, None] * 25)]
    assessment = from_lists(tmp_path, queries() + gaps, {E + "gates.0.at_least": "70%"})
    (gate,) = assessment.gates
    assert (gate.status, gate.labels_missing, gate.range) == ("unproven", 100, approx((160 / 300, 260 / 300)))
    assert assessment.evaluations["e"].metrics["label_completion"].k == 200


UNANSWERED = [
    {"id": "none", "retrieved": [], "relevant": ["a"]},
    {"id": "absent", "relevant": ["a"]},
    {"id": "crashed", "retrieved": ["a"], "relevant": ["a"], "error": "Timeout"},
    {"id": "garbled", "retrieved": "Traceback", "relevant": ["a"], "error": "Crash"},
]


@pytest.mark.parametrize(("policy", "answered", "errored"), [(gates(RECALL, COVERED), 7, 3), (ABSTAINING, 6, 2)])
def test_a_query_with_no_hits_or_an_error_scores_nothing(tmp_path, policy, answered, errored):
    assessment = from_lists(tmp_path, queries(6, 0) + UNANSWERED, policy | {E + "rows.columns": {"error": "error"}})
    totals = assessment.evaluations["e"].counts
    assert (totals.answered, totals.errored, assessment.gates[0].range) == (answered, errored, (0.6, 0.6))
    assert assessment.queue.unresolved == 10 - answered


def test_an_absent_list_needs_a_floor_on_coverage(tmp_path):
    write(tmp_path, queries() + UNANSWERED[:2])
    assert refused(tmp_path, LISTS)[0].code == "no-coverage-gate"


def test_hits_that_were_withheld_score_nothing(tmp_path):
    assert means(from_lists(tmp_path, queries(abstained=lambda n: n < 60), ABSTAINING))["recall_at_k"] == 0.5


def test_slices_checks_and_measures(tmp_path):
    rows = queries(lang=lambda n: "de" if n >= 120 else "en", ms=lambda n: n, safe=lambda n: n > 0)
    each = RECALL | {"at_least": "60%", "each": "lang"}
    gap = {"metric": "precision_at_k", "gap_at_most": "1%", "each": "lang"}
    others = [{"measure": "ms", "percentile": 50, "at_most": 150}, {"check": "safe", "at_least": "90%"}]
    changes = sliced("lang") | gates(each, *others, gap) | {E + "measures": {"ms": {}}, E + "checks": {"safe": {}}}
    assessment = from_lists(tmp_path, rows, changes)
    assert [gate.status for gate in assessment.gates] == ["fail", "pass", "pass", "pass", "fail"]
    assert [found.where for found in assessment.evaluations["e"].weak_slices] == [{"lang": "de"}]
    assert figures(releaserecord.check(assessment.to_json()["bundle"])) == figures(assessment)


@pytest.mark.parametrize("metric", ["recall_at_k", "precision_at_k"])
def test_a_baseline_is_paired_query_by_query(tmp_path, metric):
    write(tmp_path, queries(140, 60)[::-1], "old.jsonl")
    changes = BASELINE | {E + "k": 1} | gates({"metric": metric, "improves_at_least": "4%"})
    (gate,) = from_lists(tmp_path, queries(), changes).gates
    assert (gate.status, gate.paired, gate.range) == ("pass", True, approx((-0.1, -0.1)))


def test_a_trec_baseline_shares_the_judgements_and_the_slices(tmp_path):
    write_trec(tmp_path, *as_trec(queries(120, 80)))
    (tmp_path / "old.txt").write_text(as_trec(queries(190, 0))[0])
    topics = [["id", "lang"], *([f"q{n}", "en" if n < 100 else "de"] for n in range(200))]
    changes = sliced("lang") | gates({"metric": "mrr", "worsens_at_most": 0.1, "each": "lang"})
    changes |= {E + "rows.join": "topics.csv", E + "baseline": {"name": "Old", "rows": "old.txt"}}
    de, en = assessed(tmp_path, edit(TREC, changes), topics=topics).gates
    assert (de.status, de.range, en.status) == ("fail", approx((0.7, 0.7)), "pass")
    changes[E + "baseline"]["rows"] = "run.txt"
    assert refused(tmp_path, edit(TREC, changes))[0].code == "baseline-is-candidate"


def test_what_a_filter_leaves_out_is_judged_too(tmp_path):
    rows = queries(part=lambda n: "hard" if n >= 160 else "easy")
    rows[-1]["retrieved"] = "another task's"
    changes = {E + "rows.where": {"part": "easy"}, E + "gates.0.at_least": "90%", E + "rows.out_of_scope": "Hard."}
    (gate,) = from_lists(tmp_path, rows, changes).gates
    assert (gate.reason, gate.with_left_out.range) == (Reason.ONLY_BAD_LEFT_OUT, approx((0.8, 0.805)))


@pytest.mark.parametrize("metric", ["ndcg_at_k", "precision_at_k"])
def test_a_models_labels_pass_no_gate(tmp_path, metric):
    changes = {E + "dataset.judge": "A model"} | gates({"metric": metric, "at_least": "10%"})
    (gate,) = from_lists(tmp_path, queries(), changes).gates
    assert (gate.status, gate.reason, gate.bound) == ("unproven", Reason.JUDGE_UNCORRECTED, None)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({E + "dataset.sampling": "enriched"}, "enriched"),
        ({E + "dataset.label_sample": "At random."}, "label_sample"),
        ({E + "rows.columns": {"audit": "lang"}}, "audit"),
        ({E + "abstention": {"signal": "score", "threshold": 1, "chosen_on": "autumn"}}, "threshold"),
        ({E + "no_costs": DROP, E + "costs": {"unit": "EUR", "wrong_answer": 1}}, "costs do not apply"),
        (sliced("lang") | gates(RECALL, {"metric": "mrr", "gap_at_most": "5%", "each": "lang"}), "gap_at_most"),
        (gates(RECALL | {"percentile": 5}), "percentile"),
        (gates({"metric": "mrr", "at_most": 0.5}), "at_most"),
        (gates({"metric": "mrr", "at_least": 1.5}), "at_least"),
        (gates({"metric": "mrr", "at_least": 0}), "no gate"),
        (gates(RECALL, {"metric": "accuracy", "at_least": 0.5}), "accuracy"),
        ({E + "measures": {"mrr": {"column": "lang"}}}, "name twice"),
        (
            {E + "baseline": {"name": "Old", "counts": TYPED}},
            "baseline",
        ),
    ],
)
def test_what_has_no_method_is_refused_by_name(tmp_path, changes, said):
    write(tmp_path, queries(lang=lambda n: n % 2))
    assert any(said in problem.message for problem in refused(tmp_path, edit(LISTS, changes)))


def test_another_kind_may_call_a_measure_mrr(tmp_path):
    changes = {E + "measures": {"mrr": {}}}
    found = assessed(tmp_path, edit(ROWS, changes), rows="outcome,mrr\nright,1\nwrong,0\n").evaluations["e"]
    assert found.measures["mrr"].mean == 0.5


def test_a_standard_on_a_mean_must_fix_k(tmp_path):
    run("keygen", tmp_path / "key", "--name", "CI", "--no-passphrase")
    write(tmp_path, queries())

    def checked(standard, changes):
        trust = tmp_path / "trust.yaml"
        trust.write_text(json.dumps({"issuers": ["key.crt"], "standards": {"assistant": {"e": standard}}}))
        return run("check", save(tmp_path, edit(LISTS, changes)), "--trust", trust)

    assert "`k: NUMBER`" in " ".join(checked([RECALL], {}).err.split())
    changes = [{}, {E + "k": 100}, {E + "gates.0.at_least": "5%"}]
    assert [checked({"gates": [RECALL], "k": 3}, change).code for change in changes] == [0, 3, 3]


def test_an_earlier_record_of_lists_is_a_baseline_for_lists_alone(tmp_path, blank_office, blank_pdfs):
    write(tmp_path, queries(100, 100))
    releaserecord.build(save(tmp_path, LISTS), blank_office.key("ci"), tmp_path / "old")
    write(tmp_path, queries())
    changes = {E + "baseline": {"name": "Old", "record": "old"}}
    bundle = save(tmp_path, edit(LISTS, changes | gates({"metric": "mrr", "improves_at_least": 0.1})))
    assessment = releaserecord.check(bundle, trust=blank_office.issuers)
    change = assessment.evaluations["e"].baseline.changes["mrr"]
    assert (assessment.gates[0].reason, change.value, change.paired) == (Reason.NOT_PAIRED, approx(0.3), False)
    of_hits = save(tmp_path, edit(RANKING, changes), rows=as_hits(queries()))
    assert "baseline-differs" in run("check", of_hits, "--trust", blank_office.issuers).err


# A row for each judged hit


def as_hits(rows):
    hits = [(row, place, name) for row in rows for place, name in enumerate(row["retrieved"], 1)]
    return [["group", "rank", "outcome"], *([row["id"], place, name in row["relevant"]] for row, place, name in hits)]


def test_judged_hits_give_the_means_that_lists_do(tmp_path):
    rows = [row for row in random_queries(80) if row["retrieved"]]
    changes = gates({"metric": "mrr", "at_least": 0.1}, {"metric": "hit_rate", "at_least": 0.1}, COVERED)
    of_hits, of_lists = (
        assessed(tmp_path, edit(RANKING, changes), rows=as_hits(rows)),
        from_lists(tmp_path, rows, changes),
    )
    assert of_hits.gates == of_lists.gates
    assert of_hits.evaluations["e"].metrics["precision_at_k"].value == approx(means(of_lists)["precision_at_k"])
    assert figures(releaserecord.check(of_hits.to_json()["bundle"])) == figures(of_hits)


def test_an_unjudged_hit_leaves_open_only_what_it_could_change(tmp_path):
    rows = "group,rank,outcome\nq,1,\nq,2,1\nr,1,1\nr,2,\ns,,escalated\nt,1,0\nt,4,\n"
    changes = gates({"metric": "mrr", "at_least": 0.1}, {"metric": "hit_rate", "at_least": 0.1}, COVERED)
    mrr, hit_rate, _ = assessed(tmp_path, edit(RANKING, changes), rows=rows).gates
    assert (mrr.range, hit_rate.range) == ((0.25, 0.5), (0.5, 0.5))


@pytest.mark.parametrize(
    ("gate", "changes", "said"),
    [
        (RECALL, {}, "`recall_at_k`, but judged hits"),
        ({"metric": "ndcg_at_k", "at_least": 0.1}, {}, "`ndcg_at_k`, but judged hits"),
        ({"metric": "mrr", "worsens_at_most": 0.1}, {E + "baseline": {"name": "Old", "rows": "old.csv"}}, "paired"),
        (RECALL, {E + "rows": DROP, E + "counts": TYPED}, "typed"),
    ],
)
def test_what_judged_hits_cannot_give_is_refused_by_name(tmp_path, gate, changes, said):
    bundle = edit(RANKING, gates(gate, COVERED) | changes)
    (problem,) = refused(tmp_path, bundle, rows=as_hits(queries(5, 5)), old=as_hits(queries(4, 6)))
    assert problem.code == "bad-gate" and said in problem.message and "`retrieved`" in problem.fix


# The record


def test_the_terminal_leads_with_the_gated_mean_and_calls_nothing_right_or_wrong(tmp_path):
    write(tmp_path, queries(lang=lambda n: n % 2))
    write(tmp_path, queries(150, 50, lang=lambda n: n % 2), "old.jsonl")
    changes = BASELINE | sliced("lang") | gates(COVERED, {"metric": "ndcg_at_k", "at_least": 0.5}, RECALL)
    words = " ".join(run("check", save(tmp_path, edit(LISTS, changes))).out.split())
    assert "the top 3 hits scored 0.80 for their order, where the best possible is 1 (nDCG@3)" in words
    assert not {"right", "wrong", "fixed", "broke"} & set(words.lower().replace(",", " ").replace(".", " ").split())


def test_a_record_has_both_trec_files_and_is_counted_again(tmp_path, blank_office, blank_pdfs):
    rows = random_queries(60, graded=True)
    write_trec(tmp_path, *as_trec(rows))
    bundle = save(tmp_path, TREC)
    releaserecord.build(bundle, blank_office.key("ci"), tmp_path / "record")
    page = (tmp_path / "record" / "record.html").read_text()
    for name in ("run.txt", "qrels.txt"):
        assert hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() in page
    verify = ("verify", tmp_path / "record", "--trust", blank_office.issuers, "--evidence", bundle)
    assert run(*verify).code == 0
    write_trec(tmp_path, as_trec(rows)[0], as_trec(rows[1:])[1])
    assert "not the one that the record was built from" in " ".join(run(*verify).err.split())
