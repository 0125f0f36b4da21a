"""What a filter puts into a record, and what is decided without it. Every name, address and number is made up."""

import hashlib
import json

import pytest
from world import ANSWERS, ROWS, E, counted_with_digests, edit, logged, run, save, scored_rows, sliced

import releaserecord
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.counting.privacy import model_name
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.record import Record
from releaserecord.record.same_test import same_rows
from releaserecord.report.words.mapping import kept_text
from releaserecord.workflows.steps.counting import count
from releaserecord.workflows.steps.recount import recount

ADDRESSES = ("quokka@example.org", "wombat@example.org")
OLD_WORDS = ["one of 1 listed values"]


def two_runs(column, first, second):
    rows = [[value, *row] for seed, value in enumerate((first, second)) for row in scored_rows(40, seed)[1:]]
    return [[column, *scored_rows(1)[0]], *rows]


def kept(column, value):
    return edit(ROWS, {E + "rows.where": {column: value}})


def where_of(found):
    return found.counted.evaluations["e"].reading.where


@pytest.mark.parametrize(
    ("column", "value", "why"),
    [
        ("question", "Why was my quokka's card declined?", "sentence"),
        ("account", "quokka 00123456789", "number"),
        ("question", "I am Quokka, cancel my order", "phrase"),
        ("acct", "quokka 88231907", "digits"),
        ("contact", "quokka@example.org", "address"),
        ("Reviewer_Name", "Quokka", "person"),
        ("model", "/home/made-up/quokka", "path"),
        ("token", "quokka" * 11, "long"),
    ],
)
def test_no_filter_puts_private_text_into_the_output(tmp_path, column, value, why):
    changes = {
        E + "baseline": {"name": "before", "rows": "before.csv"},
        E + "development": {"rows": "development.csv", "where": {column: value}},
        E + "abstention": {"signal": "confidence", "threshold": 0.1, "chosen_on": "autumn"},
    }
    development = [["id", column], ["d1", value]]
    files = {"rows": two_runs(column, value, "x"), "before": two_runs(column, "x", value), "development": development}
    bundle = save(tmp_path, edit(kept(column, value), changes), **files)
    for printed in ("text", "markdown", "json"):
        ran = run("check", bundle, "--format", printed)
        assert ran.code in (0, 4) and "quokka" not in str(ran).lower()
    evaluation = ran.json["bundle"]["evaluations"]["e"]
    assert evaluation["reading"]["where"][column][0]["why"] == why
    assert evaluation["baseline"]["reading"]["where"][column][0]["why"] == why
    assert releaserecord.check(ran.json["bundle"]).to_json() == ran.json


def test_a_filter_beside_typed_counts_is_not_stored():
    counts = ANSWERS["evaluations"]["e"]["counts"]
    baseline = {"name": "before", "counts": counts, "where": {"contact": ADDRESSES[0]}}
    assert "quokka" not in json.dumps(releaserecord.check(edit(ANSWERS, {E + "baseline": baseline})).to_json())


@pytest.mark.parametrize("value", ["gemini@001", "made-up/model-7b", "2026-03-01", ".5"])
def test_a_plain_name_is_shown(tmp_path, value):
    found = count(save(tmp_path, kept("run", value), rows=two_runs("run", value, "x")), None)
    assert where_of(found) == {"run": [value]}


def test_a_rare_value_is_judged_with_its_column_and_a_common_one_alone(tmp_path):
    rows = [["outcome", "who"], *([1, f"Quokka {n}"] for n in range(60)), *[[1, "ok"]] * 40]
    rare = where_of(count(save(tmp_path, kept("who", ["Quokka 1", "Quokka 2"]), rows=rows), None))
    assert kept_text(rare) == "who is one of 2 values (not shown, as each may be a person's name or words)"
    assert where_of(count(save(tmp_path, kept("who", "ok")), None)) == {"who": ["ok"]}


def test_publish_shows_a_sentence_but_never_an_address(tmp_path):
    prompt = "Answer in one short sentence."
    for value, is_shown in [(prompt, True), (ADDRESSES[0], False)]:
        bundle = edit(kept("prompt", value), {E + "rows.publish": ["Prompt"]})
        found = count(save(tmp_path, bundle, rows=two_runs("prompt", value, "x")), None)
        assert (where_of(found) == {"prompt": [value]}) is is_shown


@pytest.mark.parametrize(("column", "keys"), [("Assignee", {}), ("taken", {"columns": {"assignee": "taken"}})])
def test_a_logs_assignee_is_withheld_however_it_got_its_role(tmp_path, column, keys):
    log = [["arrived", "resolved", column], ["2026-03-20 11:55", "", "Quokka"]]
    ran = run(
        "check", save(tmp_path, edit(ANSWERS, logged(where={column: "Quokka"}, **keys)), log=log), "--format=json"
    )
    assert ran.json["bundle"]["queue"]["observed"]["layout"]["where"][column][0]["why"] == "person"
    assert "Quokka" not in str(ran)


def test_a_guess_cannot_be_tested_without_the_file(tmp_path):
    rows = two_runs("contact", *ADDRESSES)
    found = [count(save(tmp_path, kept("contact", ADDRESSES[0]), rows=file), None) for file in (rows, rows[:-1])]
    [first], [second] = (where_of(one)["contact"][0].digests for one in found)
    assert first != second
    assert first not in hashlib.sha256(ADDRESSES[0].encode()).hexdigest()


def test_a_joined_columns_values_get_no_digest(tmp_path):
    people = [["id", "contact"], *([f"t{n}", ADDRESSES[n % 2]] for n in range(40))]
    bundle = edit(kept("contact", ADDRESSES[0]), {E + "rows.join": "people.csv"})
    [withheld] = where_of(count(save(tmp_path, bundle, rows=scored_rows(40), people=people), None))["contact"]
    assert (withheld.why, withheld.digests) == ("address", [])


def test_withheld_filters_stay_equal_or_different_in_an_archive(tmp_path):
    def note(value):
        rows = [row[:1] + row[-1:] for row in two_runs("contact", *ADDRESSES)]  # no ids or scores to tell them by
        found = counted_with_digests(save(tmp_path, kept("contact", value), rows=rows))
        return attempt_of(found.counted, found.sources).evaluations["e"]

    assert same_rows(note(ADDRESSES[0]), note(ADDRESSES[0].upper()))
    assert not same_rows(note(ADDRESSES[0]), note(ADDRESSES[1]))


def test_the_words_of_an_older_entry_decide_nothing(tmp_path):
    def note(value):
        found = counted_with_digests(save(tmp_path, kept("run", value), rows=two_runs("run", "m@001", "m@002")))
        return attempt_of(found.counted, found.sources).evaluations["e"]

    older = note("m@001").but(where={"run": OLD_WORDS})
    assert same_rows(older, note("m@001"))
    assert not same_rows(older, note("m@002"))
    assert not same_rows(older, note("m@002").but(where={"run": OLD_WORDS}))


@pytest.mark.parametrize("values", [("gemini@001", "gemini@002"), ADDRESSES, ("/a/model", "/b/model")])
def test_a_record_of_another_run_in_the_file_is_a_baseline(tmp_path, office, blank_pdfs, values):
    earlier = save(tmp_path, kept("run", values[0]), rows=two_runs("run", *values))
    releaserecord.build(earlier, office.key("ci"), tmp_path / "earlier")
    assert run("verify", tmp_path / "earlier", "--trust", office.issuers, "--evidence", earlier).code in (0, 4)

    def baseline(value):
        bundle = edit(kept("run", value), {E + "baseline": {"name": "before", "record": "earlier"}})
        return count(save(tmp_path, bundle), office.trust).counted.evaluations["e"].baseline

    assert baseline(values[1]).same_test
    with pytest.raises(Refusal, match="byte for byte"):
        baseline(values[0])


@pytest.mark.parametrize(
    ("value", "then", "is_honest"),
    [
        ("gemini@001", OLD_WORDS, True),
        ("Why was my card declined?", ["Why was my card declined?"], True),
        ("/home/made-up/model", ["model"], True),
        ("gemini@001", ["gemini@002"], False),
    ],
)
def test_what_an_older_record_withheld_otherwise_is_no_difference(tmp_path, value, then, is_honest):
    bundle = save(tmp_path, kept("run", value), rows=two_runs("run", value, "x"))
    found = counted_with_digests(bundle)
    evaluation = found.counted.evaluations["e"]
    counted = found.counted.but(evaluations={"e": evaluation.but(reading=evaluation.reading.but(where={"run": then}))})
    for record_format in (2, 3):
        record = Record.model_construct(format=record_format, bundle=counted, evidence=found.sources)
        if is_honest and record_format == 2:
            recount(record, bundle, None)
        else:
            with pytest.raises(NotAuthentic, match=r"reading\.where"):
                recount(record, bundle, None)


def test_a_slice_that_looks_like_a_path_is_still_printed(tmp_path):
    rows = [["outcome", "endpoint"], *[[1, "/v1/search"]] * 5]
    found = count(save(tmp_path, edit(ROWS, sliced("endpoint")), rows=rows), None)
    assert list(found.counted.evaluations["e"].slices["endpoint"]) == ["/v1/search"]


@pytest.mark.parametrize(
    ("logged_as", "shown"),
    [
        ("made-up/model@001", "made-up/model@001"),
        ("/home/made-up/model-7b/", "model-7b"),
        ("https://example.org/v1/model?key=secret", "model"),
        ("projects/123456789012/models/tuned", "tuned"),
        ("tuned:123456789012", "(name withheld)"),
    ],
)
def test_a_model_is_named_without_its_path_or_account(logged_as, shown):
    assert model_name(logged_as) == shown
