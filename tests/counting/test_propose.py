"""Names and known formats settle roles; values only rule out and rank. Every file here is made up."""

import json

import duckdb
import pytest
from made_up_files import inspect_log
from world import save

import releaserecord
from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose import Settled, propose
from releaserecord.problems import Refusal

ROWS = range(40)


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.fixture
def proposed(engine, tmp_path):
    def of_columns(columns=(), **more):
        columns = dict(columns, **more)
        save(tmp_path, {}, rows=[list(columns), *([cell(n) for cell in columns.values()] for n in ROWS)])
        return propose(engine, tmp_path / "rows.csv", None, None)

    return of_columns


def number(n):
    return n


def flag(n):
    return n % 5 > 0


def other_flag(n):
    return n % 3 > 0


def share(n):
    return (n + 0.5) / 41


def stars(n):
    return n % 5 + 1


def one_of(*words):
    return lambda n: words[n % len(words)]


def counted(path, proposal, rows=(), **evaluation):
    """What `check` counts when a bundle says what the proposal does."""
    measures = {one.name: {"of": one.of} if one.of else {"column": one.column} for one in proposal.measures}
    if proposal.quality:
        measures[proposal.quality.name] |= {"range": [0, 100], "better": "lower"}
        evaluation |= {"quality": proposal.quality.name, "gates": [{"measure": proposal.quality.name, "at_most": 99}]}
    if proposal.kind.has_classes:
        evaluation |= {"classes": proposal.words.classes, "sent_to_people": "none"}
    dataset = {"name": "made-up", "split": "held_out", "sampling": "random", "eligibility": "All.", "labels": "Ours."}
    main = {
        "kind": proposal.kind.name,
        "dataset": dataset,
        "abstention": "never",
        "rows": {"path": str(path), "columns": proposal.columns, "values": proposal.words.by_meaning, **dict(rows)},
        "measures": measures,
        "no_slices": "Made up.",
        "no_costs": "Made up.",
        "gates": [{"metric": metric, "at_least": "1%"} for metric in proposal.kind.usual_gates],
    }
    if not proposal.kind.is_ranked and not proposal.quality:
        main["gates"] = [{"metric": "accuracy", "at_least": "1%"}]
    release = {"system": "made-up", "version": "1", "purpose": "Tests.", "owner": "Tests"}
    bundle = {"format": 1, "release": release, "evaluations": {"main": main | evaluation}}
    return releaserecord.check(bundle).evaluations["main"].counts


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({"is_retweet": flag}, ["is_retweet"]),
        ({"lang": one_of("en", "de"), "mine": one_of("PASS", "FAIL"), "x": flag}, ["mine", "x", "lang"]),
        ({"label": one_of("correct", "incorrect")}, ["label"]),
        ({"toxicity.passed": flag, "premium": other_flag}, ["toxicity.passed", "premium"]),
        ({f"d{n}.passed": flag for n in range(12)}, [f"d{n}.passed" for n in range(12)]),
        ({"result": one_of("[]"), "empty": one_of("")}, []),
        ({"success": one_of("true"), "mine": flag}, ["success", "mine"]),
        ({"outcome": flag, "correct": other_flag}, ["outcome", "correct"]),
        ({"judge_ok": flag, "human_ok": other_flag}, ["judge_ok", "human_ok"]),
        ({"target": one_of("a b c."), "prediction": one_of("d."), "mine": one_of("pass", "fail")}, ["mine"]),
    ],
)
def test_the_outcome_is_asked_for_unless_one_name_says_it(proposed, columns, candidates):
    proposal = proposed(columns, id=number)
    assert "outcome" not in proposal.columns and "outcome" in proposal.needed
    assert proposal.questions["outcome"] == candidates
    assert proposal.slices == []


@pytest.mark.parametrize("name", ["correct", "Is Correct", "result.passed", "judge_ok", "exact_match"])
def test_one_plain_name_settles_the_outcome(proposed, tmp_path, name):
    proposal = proposed({name: flag, "pii.passed": other_flag}, id=number, is_retweet=other_flag)
    assert (proposal.columns, proposal.questions, proposal.kinds) == ({"id": "id", "outcome": name}, {}, [])
    assert counted(tmp_path / "rows.csv", proposal).right == 32


def test_an_answer_is_taken_up_without_reading_again(proposed, tmp_path):
    proposal = proposed(judge_ok=flag, human_ok=other_flag, lang=one_of("en", "de"))
    (tmp_path / "rows.csv").unlink()
    assert (proposal.slices, proposal.other_slices) == ([], ["lang"])
    again = proposal.given(Settled(columns={"outcome": "judge_ok"}))
    assert (again.questions, again.slices, again.checks) == ({"audit": ["human_ok"]}, ["lang"], [])
    assert again.looks_judged
    assert proposal.given(Settled(columns={"outcome": "none"})).needed == ["label", "prediction"]
    for settled in (Settled(kind="regression"), Settled(columns={"outcome": "absent"})):
        with pytest.raises(Refusal):
            proposal.given(settled)


@pytest.mark.parametrize(
    ("columns", "signal", "asked", "measures"),
    [
        ({"confidence": share}, "confidence", None, []),
        ({"x": share}, None, None, []),
        ({"score": stars}, "none", None, ["score"]),
        ({"judge_score": share, "faithfulness": share}, None, None, ["judge_score", "faithfulness"]),
        ({"score": share}, None, ["score"], ["score"]),
        ({"score": share, "confidence": share}, "confidence", None, ["score"]),
        ({"conf": share, "probability": share}, None, ["conf", "probability"], []),
        ({"toxicity_prob": share}, None, ["toxicity_prob"], []),
    ],
)
def test_a_grade_is_a_measure_and_only_a_name_gives_the_signal(proposed, tmp_path, columns, signal, asked, measures):
    proposal = proposed(columns, correct=flag)
    assert (proposal.columns.get("score"), proposal.questions.get("score")) == (signal, asked)
    assert [measure.column for measure in proposal.measures] == measures
    assert counted(tmp_path / "rows.csv", proposal).right == 32


def test_classes(proposed, tmp_path):
    proposal = proposed(obs=one_of("a", "b", "c"), pred=one_of("a", "b"), old=one_of("c", "a"), fold=one_of("x", "y"))
    assert (proposal.kind.name, proposal.kinds, sorted(proposal.words.classes)) == ("classes", [], ["a", "b", "c"])
    assert (proposal.slices, proposal.other_results) == (["fold"], ["old"])
    assert counted(tmp_path / "rows.csv", proposal, positive_class="none").right == 14


@pytest.mark.parametrize(
    ("name", "is_asked"), [("p_spam", False), ("positive_score", False), ("score", True), ("y_pred", True)]
)
def test_two_classes_and_a_score(proposed, tmp_path, name, is_asked):
    proposal = proposed({name: share}, label=lambda n: "spam" if n > 9 else "ham")
    if is_asked:
        proposal = proposal.given(Settled("classes"))
        assert proposal.questions == {"positive_score": [name]}
        proposal = proposal.given(Settled("classes", {"positive_score": name}))
    assert proposal.columns == {"label": "label", "positive_score": name}
    assert proposal.needs_cutoff and proposal.words.classes == ["ham", "spam"]
    cutoff = {"at_least": 0.5, "chosen_on": "another"}
    gates = [{"metric": "recall", "at_least": "1%"}, {"metric": "precision", "at_least": "1%"}]
    assert counted(tmp_path / "rows.csv", proposal, positive_class="spam", cutoff=cutoff, gates=gates).tp == 20


def test_an_unnamed_number_is_never_the_positive_score(proposed):
    proposal = proposed(label=flag, x=share).given(Settled("classes"))
    assert (proposal.columns, proposal.questions) == ({"label": "label"}, {"prediction": ["x"]})
    assert proposal.given(Settled("classes", {"prediction": "x"})).columns["positive_score"] == "x"


@pytest.mark.parametrize(
    ("columns", "kinds", "quality"),
    [
        ({"stars": stars}, [], "stars"),
        ({"grade": stars, "is_retweet": flag}, ["scores", "answers"], "grade"),
        ({"score": stars}, ["scores", "answers", "classes"], None),
        ({"judge_score": stars, "human_rating": stars}, [], None),
        ({"actual": share, "predicted": number}, ["scores", "answers"], "miss"),
        ({"label": stars, "prediction": one_of(1, 2, 3)}, ["classes", "scores", "answers"], "miss"),
    ],
)
def test_scores(proposed, tmp_path, columns, kinds, quality):
    proposal = proposed(columns, id=number, lang=one_of("en", "de"))
    assert proposal.kinds == kinds
    proposal = proposal.given(Settled("scores"))
    if quality is None:
        assert proposal.questions == {"quality": list(columns)}
        return
    assert (proposal.quality.name, proposal.quality.needs_range, proposal.questions) == (quality, True, {})
    assert counted(tmp_path / "rows.csv", proposal).eligible == 40


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("relevant", [lambda n: [f"d{n}"], lambda n: {f"d{n}": 2}])
def test_a_ranking_of_lists(engine, tmp_path, suffix, relevant):
    queries = [{"query_id": n, "retrieved_ids": ["x", f"d{n}"], "relevant": relevant(n)} for n in range(300)]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, queries)))
    duckdb.sql(f"COPY (FROM '{tmp_path}/q.jsonl') TO '{tmp_path}/q.parquet'")
    proposal = propose(engine, tmp_path / f"q.{suffix}", None, None)
    assert proposal.columns == {"id": "query_id", "retrieved": "retrieved_ids", "relevant": "relevant"}
    assert (proposal.kind.name, proposal.kinds, proposal.questions) == ("ranking", [], {})
    assert counted(tmp_path / f"q.{suffix}", proposal, k=2).eligible == 300


def test_judged_hits(proposed, tmp_path):
    proposal = proposed(qid=lambda n: n // 2, rank=one_of(1, 2), relevant=flag)
    assert proposal.columns == {"group": "qid", "rank": "rank", "outcome": "relevant"}
    assert counted(tmp_path / "rows.csv", proposal, k=2).right == 32


def test_a_trec_run(engine, tmp_path):
    (tmp_path / "run.txt").write_text("".join(f"q{n} Q0 d{n} 1 0.5 made-up\n" for n in ROWS))
    (tmp_path / "qrels.txt").write_text("".join(f"q{n} 0 d{n} 1\n" for n in ROWS))
    proposal = propose(engine, tmp_path / "run.txt", None, None)
    assert proposal.needs_judgements and proposal.names_format and not proposal.questions
    rows = {"format": proposal.reader.name, "judgements": str(tmp_path / "qrels.txt")}
    assert counted(tmp_path / "run.txt", proposal, rows, k=1).eligible == 40
    with pytest.raises(Refusal, match="judgements"):
        propose(engine, tmp_path / "qrels.txt", None, None)


def test_a_harness_whose_scorer_gives_numbers(engine, tmp_path):
    inspect_log(tmp_path, "log.json", [0.25, 0.5, 1])
    proposal = propose(engine, tmp_path / "log.json", None, None)
    assert proposal.kinds == ["scores", "answers"]
    proposal = proposal.given(Settled("scores", {"quality": proposal.questions["quality"][0]}))
    assert proposal.quality.seen == (0.25, 1)
    assert counted(tmp_path / "log.json", proposal, {"format": proposal.reader.name}).eligible == 3


def test_a_column_with_a_roles_own_name_is_not_passed_over(proposed):
    pair = {"label": one_of("It is."), "prediction": one_of("It is.", "It is not.")}
    assert proposed(pair, outcome=lambda n: f"Failed at step {n}.").questions == {"outcome": ["outcome"]}
    assert proposed(outcome=lambda n: flag(n) if n else "It timed out.").columns == {"outcome": "outcome"}
    assert proposed(correct=flag, abstained=one_of("", "It found no source.")).columns["abstained"] == "abstained"


def test_several_files(engine, tmp_path):
    save(tmp_path, {}, a="id,correct\n1,1\n2,0\n", b="correct,id\n1,3\n")
    for path in (tmp_path / "*.csv", [tmp_path / "a.csv", tmp_path / "b.csv"]):
        proposal = propose(engine, path, None, None)
        assert (proposal.rows, proposal.values["correct"]) == (3, {"1": 2, "0": 1})


def test_a_measure_with_a_gap_is_kept(proposed, tmp_path):
    proposal = proposed(correct=flag, latency_ms=lambda n: n or "NA")
    assert [measure.column for measure in proposal.measures] == ["latency_ms"]
    assert proposal.words.by_meaning == {"unlabelled": ["NA"]}
    assert counted(tmp_path / "rows.csv", proposal).right == 32
    assert proposed(correct=flag, latency_ms=lambda n: n or "slow").words.unplaced == ["slow"]


def test_no_result_is_a_slice_and_no_slice_is_dropped(proposed):
    dimensions = {f"d{n}": one_of("a", "b", "c") for n in range(9)}
    results = {
        "richtig": lambda n: "WAHR" if flag(n) else "FALSCH",
        "urteil": lambda n: "gut" if flag(n) else "schlecht",
        "second": one_of("C", "I"),
        "obs": one_of("a", "b"),
    }
    proposal = proposed(dimensions | results, correct=flag, premium=one_of("WAHR", "FALSCH"))
    assert (proposal.slices, proposal.other_slices) == (list(dimensions), ["premium"])
    assert proposal.other_results == list(results)
    beside_a_pair = proposed(label=one_of("a"), prediction=lambda n: "ba"[flag(n)], richtig=results["richtig"])
    assert (beside_a_pair.other_slices, beside_a_pair.other_results) == ([], ["richtig"])
    unnamed = proposed(richtig=results["richtig"])
    assert (unnamed.questions["outcome"], unnamed.slices, unnamed.other_slices) == (["richtig"], [], [])


def test_a_customers_review_is_no_reviewers_result(proposed):
    pair = {"label": lambda n: "ab"[n % 2], "prediction": lambda n: "ab"[n % 3 % 2]}
    assert proposed(pair, Review=lambda n: f"Arrived after {n} days.").columns["review"] == "none"
    assert proposed(pair, Review=lambda n: "" if n % 5 else "right").columns["review"] == "Review"


def test_a_row_number_is_the_last_candidate(proposed):
    found = proposed(Nr=number, label=lambda n: "abc"[n % 3], guess=lambda n: "abc"[n % 4 % 3])
    assert found.given(Settled("classes")).questions["prediction"] == ["guess", "Nr"]
