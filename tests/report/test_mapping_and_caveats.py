"""What the pages say of how the evidence was chosen. The stored keys are set by hand, on made-up counts."""

import pytest
from specimens import crowded
from test_words import Parsed, judged, page_of, record_of
from tools import first_page
from world import ANSWERS, CLASSES, ROWS, UNSLICED, E, edit, logged, scored_rows

from releaserecord.record.counted.evaluation import Baseline
from releaserecord.record.counted.reading import LeftOut, Mapping, Reading
from releaserecord.record.documents.history import History, Retry
from releaserecord.record.documents.record import Source
from releaserecord.report.caveats import caveats_of
from releaserecord.report.documents import record_document
from releaserecord.report.layout.document import ROOMS, Layout
from releaserecord.report.terminal.plain_text import plain_report
from releaserecord.report.words.history import history_lines

SOURCES = [Source(role="rows", evaluation="e", format="csv", sha256="0" * 64)]
OURS = {"team": ["ours"]}


def reading(**keys):
    return Reading(requests=1000, ids_checked=True, **keys)


def with_bundle(assessment, **keys):
    return assessment.model_copy(update={"bundle": assessment.bundle.model_copy(update=keys)})


def changed(assessment, name="e", **keys):
    evaluations = dict(assessment.bundle.evaluations)
    evaluations[name] = evaluations[name].model_copy(update=keys)
    return with_bundle(assessment, evaluations=evaluations)


def terminal(assessment, sources=SOURCES):
    return plain_report(assessment, sources).sections[0].lines


def page_one(assessment, sources, room):
    document = record_document(record_of(assessment, sources), assessment, "1" * 64)
    return Parsed(document.render(Layout(room, is_trial=True))).text


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("plain"), UNSLICED)[0]


@pytest.mark.parametrize(
    ("mapping", "words"),
    [
        ({"columns": {"outcome": "grade"}}, "the column “grade”."),
        (
            {"columns": {"outcome": "toxic"}, "values": {"right": ["0"], "wrong": ["1"]}},
            "the column “toxic”; 0 is right, 1 wrong.",
        ),
        (
            {"columns": {"outcome": "grade"}, "values": {"wrong": list("BCDEFG")}},
            "the column “grade”; B or C or D or E or 2 more is wrong.",
        ),
        (
            {"columns": {"label": "gold", "prediction": "said"}, "options": {"match": "loose"}},
            "comparing the column “said” with the column “gold”, matched loosely.",
        ),
        ({"columns": {}, "options": {"scorer": "judge"}}, "the harness's own scores, for the scorer “judge”."),
        ({"columns": {}}, "the harness's own scores."),
    ],
)
def test_the_record_and_the_terminal_say_how_right_was_decided(plain, mapping, words):
    assessment = changed(plain, reading=reading(mapping=Mapping(**mapping)))
    assert f"Right or wrong comes from {words}" in terminal(assessment)
    assert f"Right or wrong comes from {words}" in Parsed(page_of(assessment, SOURCES)).text


def test_classes_are_decided_by_comparison_even_beside_an_outcome(tmp_path):
    mapping = Mapping(columns={"label": "gold", "prediction": "said", "outcome": "ok"})
    assessment = changed(judged(tmp_path, CLASSES)[0], reading=reading(mapping=mapping))
    assert "Right or wrong comes from comparing the column “said” with the column “gold”." in terminal(assessment)


def test_a_mapping_that_no_file_backs_is_not_printed(plain):
    assessment = changed(plain, reading=reading(mapping=Mapping(columns={"outcome": "grade"})))
    assert "“grade”" not in page_of(assessment, [])


def test_the_record_prints_the_whole_mapping_as_text(plain):
    mapping = Mapping(columns={"outcome": "<script>"}, values={"escalated": ["n/a"]}, options={"sheet": "May"})
    counts = plain.bundle.evaluations["e"].counts
    baseline = Baseline(name="v1", counts=counts, reading=reading(where={"run": ["old"]}))
    page = Parsed(page_of(changed(plain, reading=reading(mapping=mapping, where=OURS), baseline=baseline), SOURCES))
    assert "script" not in page.tags
    for words in ["The column “<script>”", "escalated“n/a”", "Sheet“May”", "team is “ours”", "run is “old”"]:
        assert words in page.text


def test_the_record_prints_the_queue_logs_filter(tmp_path):
    log = [["id", "opened", "started", "resolved", "team"]]
    for number, team in enumerate(["ours", "theirs"]):
        log.append([number, "2026-03-19 09:00", "2026-03-19 09:05", "2026-03-19 09:10", team])
    bundle = edit(ANSWERS, logged(where=OURS, columns={"arrived": "opened"}))
    text = Parsed(page_of(*judged(tmp_path, bundle, log=log))).text
    assert "The log's rows keptOnly those where team is “ours”" in text
    assert "arrived: “opened”" in text


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"extent": "part", "set_size": 3000}, "The run covers 1,000 of the set's 3,000;"),
        ({"extent": "part"}, "The run covers only a part"),
        ({"extent": "unknown"}, "The harness's file cannot show that the run is whole"),
        ({"edited": 3}, "3 scores were edited after the run."),
        ({"mapping": Mapping(columns={}, options={"match": "loose"})}, "Answers were matched loosely"),
        ({"mapping": Mapping(columns={}, options={"subtotals": "none"})}, "The bundle says that no row is a subtotal"),
        ({"left_out": 9, "left_out_wrong": 5}, "5 known errors were left out, in 9 rows"),
    ],
)
def test_a_caveat_appears_only_with_its_cause(plain, keys, words):
    assert words in " ".join(caveats_of(changed(plain, reading=reading(**keys)), SOURCES))
    assert words not in " ".join(caveats_of(changed(plain, reading=reading(extent="whole")), SOURCES))


def test_a_part_that_was_meant_is_still_said(plain):
    dataset = plain.bundle.evaluations["e"].dataset.model_copy(update={"size": 1000})
    assessment = changed(plain, dataset=dataset, reading=reading(extent="part", set_size=3000))
    assert "1,000 of the set's 3,000, as the bundle says was meant" in caveats_of(assessment, SOURCES)[0]


def test_page_one_gives_the_reason_for_an_unchanged_baseline(plain):
    baseline = Baseline(name="v1", counts=plain.bundle.evaluations["e"].counts, unchanged="Only the logging changed.")
    assert "unchanged: Only the logging changed." in page_one(changed(plain, baseline=baseline), SOURCES, ROOMS[-1])


def test_another_runs_errors_are_not_called_known_errors(plain):
    picked = reading(left_out=1000, left_out_wrong=500, where=OURS, by_where=LeftOut(requests=0))
    said = caveats_of(changed(plain, reading=picked), SOURCES)
    assert said[0].startswith("The filter set aside 1,000 rows that belong to another run or another test")
    assert "500 of them wrong" in said[0]
    assert "known error" not in " ".join(said)


@pytest.mark.parametrize(("prefix", "used", "unused"), [("t", "Gaffke", "melded"), ("other", "melded", "Gaffke")])
def test_the_methods_name_the_bound_that_was_used(tmp_path, prefix, used, unused):
    bundle = edit(ROWS, {E + "baseline": {"name": "v1", "rows": "old.csv"}})
    page = page_of(*judged(tmp_path, bundle, rows=scored_rows(200), old=scored_rows(200, seed=2, prefix=prefix)))
    assert used in page
    assert unused not in page


def left_out(errors):
    return reading(left_out=errors, left_out_wrong=errors, where=OURS, edited=errors)


def test_long_names_do_not_cut_the_heaviest_caveat_off(tmp_path):
    name = "long " * 38 + "name"
    bundle = edit(UNSLICED, {"evaluations." + name: UNSLICED["evaluations"]["e"], E + "no_slices": "None."})
    assessment = changed(judged(tmp_path, bundle)[0], name, reading=left_out(500))
    assert "500 known errors were left out, in 500 rows; only" in page_one(assessment, [], ROOMS[-1])


def test_a_crowded_page_one_keeps_the_most_errors_left_out_and_trying_again(tmp_path):
    bundle, files = crowded()
    bundle["release"]["limitations"] = ["A made-up limitation that goes on. " * 12] * 20
    assessment, sources = judged(tmp_path, bundle, **files)
    for name, errors in {"agent": 1, "alarms": 2, "retrieval": 500}.items():
        assessment = changed(assessment, name, reading=left_out(errors))
    first_try = History(records=3, attempts=3, not_passed=3, rejections=0, uses=dict.fromkeys(bundle["evaluations"], 3))
    retry = Retry(
        evaluation="retrieval", record="2" * 64, version="1", earlier_evaluation="retrieval", changes=["fewer-errors"]
    )
    history = first_try.model_copy(update={"retried": [retry]})
    assessment = with_bundle(assessment, history=history)
    trying_again = [line for line in history_lines(history) if line not in history_lines(first_try)]
    assert trying_again

    pdf, _ = record_document(record_of(assessment, sources), assessment, "1" * 64).pdf({}, ["issuer"])
    (tmp_path / "record.pdf").write_bytes(pdf)
    for page in [first_page(tmp_path / "record.pdf"), *(page_one(assessment, sources, room) for room in ROOMS)]:
        assert "500 known errors were left out" in page
        assert all(line[:80] in page for line in trying_again)
