"""A column that says what it is cannot be ignored, and a value that reads two ways is refused. All rows are made up."""

import json
from pathlib import Path

import pandas as pd
import pytest
from world import ANSWERS, DROP, assessed, counted_with_digests, edit, logged, refused, save

import releaserecord
from releaserecord.counting.telling import calls_for
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.record import Record
from releaserecord.workflows.init import init
from releaserecord.workflows.steps.recount import recount

E = "evaluations.e."
GATES = [{"metric": "selective_risk", "at_most": "50%"}, {"metric": "coverage", "at_least": "1%"}]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, name="rows.csv"):
    with open(name, "w", encoding="utf-8") as file:
        file.write(text.replace("|", "\n") + "\n")


def bundle(evaluation=None, **rows):
    changes = {E + key: DROP for key in ("counts", "slices", "risk_coverage") if key in ANSWERS["evaluations"]["e"]}
    changes |= {E + "rows": {"path": "rows.csv", **rows}, E + "abstention": {"rule": "It declines."}}
    changes |= {E + "gates": GATES, E + "no_slices": "The file has none."}
    return edit(ANSWERS, changes | {E + key: value for key, value in (evaluation or {}).items()})


def counts(evaluation=None, **rows):
    return releaserecord.check(bundle(evaluation, **rows)).to_json()["evaluations"]["e"]["counts"]


def refusal(evaluation=None, **rows):
    with pytest.raises(Refusal) as raised:
        counts(evaluation, **rows)
    (problem,) = raised.value.problems
    return problem


def starter(text):
    write(text)
    return init(Path("started.yaml"), [Path("rows.csv")], {}, []).draft.text()


@pytest.mark.parametrize(
    ("role", "telling", "harmless"),
    [
        ("error", "error Exception errorMessage error.message api_error timed_out", "error_rate abs_error doc.error"),
        ("grading_error", "scoring_failed grader_error metricsData.Bias.error tone/error_message", "failed score"),
        ("group", "epoch Trial repeat_index trialId", "run seed trial_name epoch_time"),
        ("id", "number ticket Ticket_ID issue_key", "phone_number ticket_type"),
    ],
)
def test_telling_names(role, telling, harmless):
    assert all(calls_for(role, name) for name in telling.split())
    assert not any(calls_for(role, name) for name in harmless.split())


def test_an_error_beside_a_pass_is_refused_until_it_is_mapped_or_switched_off():
    write("id,outcome,error|a,1,|b,1,Timed out|c,0,AssertionError|d,,Timed out|e,escalated,true")
    problem = refusal()
    assert (problem.code, problem.line) == ("ignored-column", 3)
    assert "`error: error`" in problem.fix
    mapped = counts(columns={"error": "error"})
    assert (mapped["answered"], mapped["errored"], mapped["wrong"]) == (2, 3, 1)
    assert counts(columns={"error": "none"})["answered"] == 4


@pytest.mark.parametrize("no", ["", " ", "false", "FALSE", "0", "0.0", "none", "None", "NaN", "null", "[]", "{}", "-"])
def test_a_no_is_no_error(no):
    write(f"id,outcome,error|a,1,{no}|b,0,KeyError")
    assert counts()["answered"] == counts(columns={"error": "error"})["answered"] == 2


def test_errors_in_rows_that_do_not_count_as_right_need_no_mapping():
    write("id,outcome,error_type|a,1,|b,0,made_up|c,errored,timeout")
    assert counts()["wrong"] == 1


def test_a_filter_does_not_hide_an_error_beside_a_pass():
    write("id,outcome,error|a,1,no|b,1,yes")
    assert refusal(where={"error": "no"}).code == "ignored-column"


def test_a_crashed_grader_leaves_a_pass_unlabelled_and_a_fail_wrong():
    write("id,outcome,scoring_failed|a,1,false|b,1,true|c,0,true")
    assert "`grading_error: scoring_failed`" in refusal().fix
    mapped = counts(columns={"grading_error": "scoring_failed"})
    assert (mapped["answered"], mapped["unlabelled"], mapped["wrong"]) == (3, 1, 1)


def test_errors_in_a_classifier_and_under_a_threshold():
    write("id,label,prediction,score,error,judge_error|a,x,x,0.9,,|b,x,x,,boom,|c,x,y,0.9,boom,|d,y,y,0.9,,boom")
    classifier = {
        "kind": "classes",
        "classes": ["x", "y"],
        "positive_class": "x",
        "sent_to_people": "none",
        "abstention": {"signal": "score", "threshold": 0.5, "chosen_on": "dev"},
        "costs": {"unit": "min", "false_positive": 1, "false_negative": 1, "escalation": 1},
        "gates": [{"metric": "recall", "at_least": "1%"}, GATES[1]],
    }
    mapped = counts(classifier, columns={"error": "error", "grading_error": "judge_error"})
    assert (mapped["answered"], mapped["errored"], mapped["unlabelled"], mapped["wrong"]) == (3, 1, 1, 1)


def test_a_second_column_of_errors_is_not_ignored_either():
    write("id,outcome,error,exception|a,1,x,x|b,1,,y|c,0,,")
    assert "`exception`" in refusal(columns={"error": "error"}).message
    assert counts(columns={"error": "exception"})["errored"] == 2


@pytest.mark.parametrize("name", ["rows.parquet", "rows.jsonl", "rows.xlsx", "rows.tsv"])
def test_errors_are_seen_in_every_format(name):
    frame = pd.DataFrame({"id": range(600), "outcome": 1, "Error Message": [None] * 599 + ["boom"]})
    {
        "rows.parquet": lambda: frame.to_parquet(name),
        "rows.jsonl": lambda: frame.to_json(name, orient="records", lines=True),
        "rows.xlsx": lambda: frame.to_excel(name, index=False),
        "rows.tsv": lambda: frame.to_csv(name, sep="\t", index=False),
    }[name]()
    assert refusal(path=name).code == "ignored-column"
    assert counts(path=name, columns={"error": "Error Message"})["errored"] == 1


def test_an_error_that_is_an_object_in_one_late_row():
    rows = [{"id": n, "outcome": 1} for n in range(600)] + [{"id": 600, "outcome": 1, "error": {"message": "boom"}}]
    write("|".join(map(json.dumps, rows)), "rows.jsonl")
    assert "`error: error.message`" in refusal(path="rows.jsonl").fix
    for column in ("error", "error.message"):
        assert counts(path="rows.jsonl", columns={"error": column})["errored"] == 1


def test_errors_in_a_joined_file():
    write("id,note|a,x|b,x|c,x")
    write("id,outcome,grader_error|c,0,|b,1,429|a,1,", "grades.csv")
    problem = refusal(join="grades.csv")
    assert (problem.file.endswith("grades.csv"), problem.line) == (True, 3)
    assert counts(join="grades.csv", columns={"grading_error": "grader_error"})["unlabelled"] == 1


def test_a_baseline_is_held_to_the_same_but_may_lack_the_column():
    baseline = {"baseline": {"name": "old", "rows": "old.csv"}}
    write("id,outcome,error|a,1,|b,0,")
    write("id,outcome,error|a,1,boom|b,1,", "old.csv")
    assert refusal(baseline).file.endswith("old.csv")
    assert counts(baseline, columns={"error": "error"})["answered"] == 2
    write("id,outcome|a,1|b,1", "old.csv")
    assert counts(baseline, columns={"error": "error"})["answered"] == 2
    assert refusal(baseline, columns={"error": "eror"}).code == "missing-column"


def test_epochs_need_a_group_unless_one_is_picked():
    write("id,task,epoch,outcome|a,t,1,1|b,t,2,1|c,u,1,0|d,u,2,1")
    assert "`group: none`" in refusal().fix
    for rows in ({"columns": {"group": "task"}}, {"columns": {"group": "none"}}, {"where": {"epoch": 1}}):
        assert counts(**rows)["wrong"] == 1


def test_every_ignored_column_is_reported_at_once():
    write("id,epoch,outcome,error,judge_error|a,1,1,boom,|b,2,1,,boom")
    with pytest.raises(Refusal) as raised:
        counts()
    assert [problem.code for problem in raised.value.problems] == ["ignored-column"] * 3


def test_the_epoch_is_not_the_group():
    write("id,task_id,epoch,outcome|a,t,1,1|b,t,2,1|c,u,1,0|d,u,2,1")
    assert "`group: task_id`" in refusal(columns={"group": "epoch"}).fix
    write("id,case_id,trial,outcome|a,t,ALPHA,1|b,u,ALPHA,1|c,v,BETA,0|d,w,BETA,1")
    assert counts(columns={"group": "trial"})["wrong"] == 1


def test_right_when_may_not_overrule_an_outcome():
    write("id,outcome,valid|a,1,1|b,0,1|c,escalated,|d,1,0")
    checked = {"checks": {"valid": {}}, "right_when": ["valid"]}
    assert refusal(checked).code == "ignored-column"
    assert counts(checked, columns={"outcome": "none"})["wrong"] == 1
    both = counts({"checks": {"valid": {}, "graded": {"column": "outcome"}}, "right_when": ["valid", "graded"]})
    assert (both["answered"], both["wrong"]) == (3, 2)


def test_a_check_may_not_read_the_outcome():
    write("id,ok|a,1|b,0")
    assert "`outcome` column" in refusal({"checks": {"fine": {"column": "OK"}}}, columns={"outcome": "ok"}).message


def test_with_ratings_every_value_is_listed():
    write("id,outcome|a,1|b,2|c,5")
    assert "1 and 0 too" in refusal().fix
    assert "`1`" in refusal(values={"right": [5], "wrong": [2]}).message
    assert counts(values={"right": [5], "wrong": [1, 2]})["wrong"] == 2
    write("id,outcome|a,1|b,1")
    assert refusal(values={"right": [4, 5], "wrong": [2, 3]}).code == "unknown-word"
    assert counts(values={"errored": [500]})["wrong"] == 0


def test_a_check_of_yes_or_no_reads_no_ratings():
    write("id,outcome,tone|a,5,1|b,2,5")
    assert "pass mark" in refusal({"checks": {"tone": {}}}, values={"right": [5], "wrong": [2]}).fix


@pytest.mark.parametrize(("key", "entry"), [("checks", {"at_most": 0}), ("measures", {})])
def test_a_negative_number_needs_a_range_or_to_be_listed_as_a_gap(key, entry):
    write("id,outcome,x|a,1,0|b,1,-1")
    assert f"`{key}.x.range`" in refusal({key: {"x": entry}}).fix
    assert "from 0 to 9" in refusal({key: {"x": entry | {"range": [0, 9]}}}).message
    assert counts({key: {"x": entry | {"range": [-9, 9]}}})["answered"] == 2
    assert counts({key: {"x": entry}}, values={"unlabelled": [-1]})["answered"] == 2


def test_a_listed_marker_passes_no_check():
    write("id,outcome,x|a,1,0|b,1,-1.0")
    listed = bundle({"checks": {"x": {"at_most": 0}}, "right_when": ["x"]}, values={"unlabelled": [-1]})
    assert releaserecord.check(listed).to_json()["evaluations"]["e"]["counts"]["unlabelled"] == 1


@pytest.mark.parametrize(
    ("check", "code"), [({"range": [0, 1]}, "conflicting-keys"), ({"at_most": 0, "range": [1, 0]}, "bad-value")]
)
def test_a_checks_range_must_make_sense(check, code):
    write("id,outcome,x|a,1,0")
    assert refusal({"checks": {"x": check}}).code == code


@pytest.mark.parametrize(("rule", "easy", "meant"), [("at_least", 95, 5), ("at_most", 10, 90)])
def test_a_percentile_on_the_easy_side_is_refused_with_the_one_that_was_meant(rule, easy, meant):
    write("id,outcome,x|a,1,4")

    def gated(percentile):
        return {"measures": {"x": {}}, "gates": [*GATES, {"measure": "x", "percentile": percentile, rule: 4}]}

    assert f"`percentile: {meant}`" in refusal(gated(easy)).fix
    assert counts(gated(meant)) == counts(gated(50))


def test_group_success_needs_groups():
    write("id,task,outcome|a,t,1|b,t,1")
    gated = {"gates": [*GATES, {"metric": "group_success", "at_least": "50%"}]}
    assert refusal(gated).code == refusal(gated, columns={"group": "id"}).code == "bad-gate"
    assert counts(gated, columns={"group": "task"})["answered"] == 2


def graded(rows):
    return "id,label,prediction|" + "|".join(f"q{n},Correct,It was {n}" for n in range(rows))


def test_answers_of_which_none_equals_its_label():
    write(graded(10))
    assert refusal().message.count("for `Correct`") == 3
    assert counts(match="exact")["wrong"] == 10
    write(graded(9))
    assert counts()["wrong"] == 9
    write(graded(10) + "|r,Rome,Rome")
    assert counts()["wrong"] == 10


@pytest.mark.parametrize("answer", ['"""Paris"""', "'paris'.", "“Paris”", "« Paris »", "`Paris`"])
def test_quote_marks_are_a_near_match(answer):
    write(f"id,label,prediction|a,Paris,{answer}|b,Rome,Rome|c,Oslo,'Bonn'|d,90s,'90s")
    assert refusal().code == "unclear-match"
    assert (counts(match="loose")["wrong"], counts(match="exact")["wrong"]) == (2, 3)


def test_an_older_record_is_recounted_without_the_new_readings(tmp_path):
    rows = "id,label,prediction,error,x\na,Paris,'Paris',,-1\nb,Rome,Rome,boom,0\n"
    checks = {"checks": {"x": {"at_most": 0, "range": [-1, 0]}}}
    as_then = bundle(checks, match="exact", columns={"error": "none"})
    found = counted_with_digests(save(tmp_path, as_then, rows=rows), None)
    counted, sources = found.counted, found.sources
    then = counted.evaluations["e"]
    mapping = then.reading.mapping.but(options={"match": "loose"}, values={"unlabelled": ["-1"]})
    counted = counted.but(evaluations={"e": then.but(reading=then.reading.but(mapping=mapping))})
    given = save(tmp_path, bundle(checks, match="loose", columns={"error": "error"}, values={"unlabelled": [-1]}))
    recount(Record.model_construct(format=2, bundle=counted.as_in_format(2), evidence=sources), given, None)
    with pytest.raises(NotAuthentic):
        recount(Record.model_construct(format=3, bundle=counted, evidence=sources), given, None)


def test_a_ticket_with_a_row_for_each_event(tmp_path):
    def log(*numbers):
        rows = [f"{n},{number},2026-03-02 09:00,2026-03-02 09:07" for n, number in enumerate(numbers)]
        return "\n".join(["id,number,arrived,resolved", *rows])

    (problem,) = refused(tmp_path, edit(ANSWERS, logged()), log=log("T1", "T2", "T2"))
    assert (problem.code, problem.line) == ("ignored-column", 3)
    for columns in ({"id": "none"}, {"id": "id"}):
        assert assessed(tmp_path, edit(ANSWERS, logged(columns=columns)), log=log("T1", "T1")).bundle.queue.observed
    assert assessed(tmp_path, edit(ANSWERS, logged()), log=log("T1", "T2", "", "")).bundle.queue.observed


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("id,outcome,exception|a,1,boom|b,0,", "error: exception"),
        ("id,outcome,scoring_failed|a,1,true|b,0,false", "grading_error: scoring_failed"),
        ("id,outcome,error|a,1,0.25|b,0,3.5", "error: TODO"),
        ("id,outcome,error,exception|a,1,x,|b,0,,y", "error: TODO"),
        ("id,outcome,epoch|a,1,1|b,0,2", "group: TODO"),
        ("id,outcome|a,1|b,5", "list each of [1, 5]"),
        ("id,outcome,latency|a,1,-1|b,0,20", "range: TODO"),
        (graded(10), "outcome: TODO"),
        ("id,label,prediction|" + "|".join(f"q{n},City {n},It was {n}" for n in range(10)), "match: TODO"),
        ("number,arrived,resolved|" + "|".join(["T1,2026-03-02 08:00,2026-03-02 08:05"] * 2), "id: TODO"),
    ],
)
def test_init_writes_or_asks_for_what_check_would_refuse(rows, line):
    assert line in starter(rows)


def test_a_query_with_an_error_is_not_counted_by_its_hits():
    write("group,rank,outcome,error|a,1,1,|a,2,1,|b,1,1,timeout|b,2,0,timeout")
    gates = [{"metric": "precision_at_k", "at_least": "1%"}, GATES[1]]
    ranking = {"kind": "ranking", "k": 2, "gates": gates}
    assert refusal(ranking).code == "ignored-column"
    found = counts(ranking, columns={"error": "error"})
    assert (found["answered"], found["errored"], found["right"], found["wrong"]) == (1, 1, 2, 0)
