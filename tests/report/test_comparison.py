"""The comparison with the baseline leads with what changed in all, and its figures add up."""

import csv
import re

import pytest
from every_gate import html_of
from test_plain_words import JARGON, judged, words_on_page_1
from world import ROWS, E, edit, run, save

from releaserecord.report.assessed import assessed_evaluations
from releaserecord.report.terminal.markdown import markdown
from releaserecord.report.words.comparison import change_in_all, request_by_request
from releaserecord.report.words.summary import summarise

GUARDS = [{"metric": "selective_risk", "at_most": "50%"}, {"metric": "coverage", "at_least": "10%"}]
BUNDLE = edit(ROWS, {E + "baseline": {"name": "v1", "rows": "old.csv"}, E + "gates": GUARDS})
WORDS = {"r": "right", "w": "wrong", "e": "escalated", "u": ""}
GAIN = {"rr": 75, "wr": 8, "er": 35, "ew": 12, "ee": 20}


def files(moves):
    """`er` is a request that the baseline escalated, and this release has right."""
    pairs = [pair for pair, size in moves.items() for _ in range(size)]
    return {
        name: [["id", "outcome"], *([f"q{n}", WORDS[pair[side]]] for n, pair in enumerate(pairs))]
        for side, name in enumerate(("old", "rows"))
    }


def told(folder, moves, changes=()):
    [assessed] = assessed_evaluations(*judged(folder, edit(BUNDLE, dict(changes)), **files(moves)))
    return change_in_all(assessed), request_by_request(assessed)


def test_75_right_that_became_118_is_a_real_gain_everywhere(tmp_path):
    assessment, sources = judged(tmp_path, BUNDLE, **files(GAIN))
    lead = (
        "78.7% of requests were answered rightly (118 of 150), up from 50.0% (75 of 150). "
        "That gain is more than chance would explain. But wrong answers rose from 8 to 12"
    )
    page_1, page, text = words_on_page_1(assessment, sources), html_of(assessment), markdown(assessment, sources)
    assert (page.count(lead), lead in text) == (1, True)
    assert re.findall(r"Current system: (\S+)", page_1) == ["10%", "55.3%", "44.7%"]
    assert not JARGON.search(page_1)
    paired = "75 right became 118: this release fixed 43 (8 wrong before, 35 unanswered), broke 0"
    assert (paired in page, paired in text, "no more than chance" in page + text) == (True, True, False)


def test_page_1_says_when_a_loss_is_more_than_chance(tmp_path):
    worse = files({pair[::-1]: size for pair, size in GAIN.items()})
    assert "It is worse than the current system, by more" in words_on_page_1(*judged(tmp_path, BUNDLE, **worse))


def test_a_release_that_answers_less_is_plainly_worse(tmp_path):
    lead, paired = told(tmp_path, {pair[::-1]: size for pair, size in GAIN.items()})
    assert lead == (
        "50.0% of requests were answered rightly (75 of 150), down from 78.7% (118 of 150). "
        "That loss is more than chance would explain. Wrong answers fell from 12 to 8 "
        "(9.2% of answers then, 10% now), and unanswered requests rose from 20 to 67."
    )
    assert "118 right became 75: this release fixed 0, broke 8 (now wrong) and lost 35 (now unanswered)." in paired


@pytest.mark.parametrize(
    ("moves", "said"),
    [
        (
            {"rr": 90, "wr": 3, "rw": 1, "ww": 6},
            "Chance could explain that difference. Wrong answers fell from 9 to 7",
        ),
        ({"rr": 90, "wr": 3, "rw": 3}, "against 97% (93 of 96). Wrong answers stayed at 3."),
        (
            {"rr": 60, "ur": 30, "ww": 10},
            "could explain that. Wrong answers stayed at 10, and answers with no",
        ),
    ],
)
def test_a_change_that_is_not_shown_is_not_claimed(tmp_path, moves, said):
    assert said in told(tmp_path, moves)[0]


def test_labels_that_came_or_went_make_up_the_difference(tmp_path):
    _, paired = told(tmp_path, {"rr": 60, "wr": 5, "re": 2, "ur": 4, "ru": 1})
    assert "63 right became 69: this release fixed 5, broke 0 (now wrong) and lost 2" in paired
    assert "had no label before add 4, and those that have none now take away 1." in paired


def test_a_judges_labels_are_called_that(tmp_path):
    assert told(tmp_path, GAIN, {E + "dataset.judge": "model-x"})[0].startswith("by the judge's labels, 78.7%")


def test_the_list_of_changes_has_the_same_requests_as_the_figures(tmp_path):
    bundle = save(tmp_path, BUNDLE, **files({"rr": 50, "wr": 1, "er": 2, "rw": 4, "re": 8, "we": 3, "ew": 3, "ur": 3}))
    ran = run("check", bundle, "--changes", tmp_path / "changes.csv", "--format", "json")
    listed = [row["change"] for row in csv.DictReader((tmp_path / "changes.csv").read_text().splitlines())]
    assert listed == ["broken"] * 4 + ["lost"] * 8 + ["fixed"] * 3
    paired = ran.json["evaluations"]["e"]["baseline"]["paired"]
    assert (paired["broken"], paired["lost"], paired["fixed"]) == (4, 8, 3)


@pytest.fixture
def office():
    """`blank_pdfs` asks for one, and these tests have no use for it."""


def test_an_earlier_record_cannot_be_paired_and_its_rows_can(tmp_path, blank_pdfs):
    rows = {name: [[*one[0], "ms"], *([*row, 5] for row in one[1:])] for name, one in files(GAIN).items()}
    measures = {E + "measures": {"ms": {"column": "ms", "unit": "ms", "range": [0, 9], "better": "lower"}}}
    earlier = save(tmp_path, edit(ROWS, measures | {E + "rows.path": "old.csv"}), **rows)
    run("keygen", tmp_path / "ci", "--name", "Release pipeline", "--no-passphrase")
    run("build", earlier, "--key", tmp_path / "ci.pem", "--out", tmp_path / "earlier")

    gates = [{"measure": "ms", "worsens_at_most": 1}, {"metric": "success_rate", "improves_at_least": "10%"}, *GUARDS]
    by_rows = edit(BUNDLE, measures | {E + "gates": gates})
    bundle = save(tmp_path, edit(by_rows, {E + "baseline": {"name": "v1", "record": "earlier"}}))
    text = run("check", bundle, "--trust", tmp_path / "ci.crt", "--format", "markdown").out
    assert "That gain is more than chance would explain." in text
    assert (text.count("holds no requests"), "baseline.rows" in text, " ids" in text) == (4, True, False)
    listing = run("check", bundle, "--trust", tmp_path / "ci.crt", "--changes", tmp_path / "changes.csv")
    assert (listing.code, "an earlier record holds no requests" in listing.err) == (3, True)
    assert run("check", save(tmp_path, by_rows)).code == 0


def test_a_gain_that_was_asked_for_leads_the_finding(tmp_path):
    gates = [*GUARDS, {"metric": "success_rate", "improves_at_least": "10%"}]
    finding = summarise(*judged(tmp_path, edit(BUNDLE, {E + "gates": gates}), **files(GAIN))).finding
    assert "28.7 points better; allowing for chance it is at least 21.7 points better" in finding
