"""Page 1 is for a reader with no statistics."""

import re
from html import unescape

import pytest
from specimens import SPECIMENS
from world import ANSWERS, CLASS_ROWS, ROWS, E, edit, save, sliced

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.notebook import notebook_page
from releaserecord.report.terminal.markdown import markdown
from releaserecord.report.words import doubts, history, next_step, reasons
from releaserecord.report.words.summary import summarise
from releaserecord.workflows.steps.counting import count

JARGON = re.compile(
    r"(?i:\b(gates?|slices?|enriched|prevalence|label.completion|at the observed rate|from all right to all wrong"
    r"|rightly quiet|bounds?|escalat\w+|abstain\w*|abstentions?|held.out|baselines?|recall|precision"
    r"|(language|topic|store): \w+)\b)|\bRisk\b(?! tier)"  # “Risk tier” is a specimen's own text
)


def judged(folder, bundle, **files):
    found = count(save(folder, bundle, **files), None)
    return assess(found.counted, EVERYTHING), found.sources


def words_on_page_1(assessment, sources):
    page = unescape(re.search(r'srcdoc="(.*)"', notebook_page(assessment, sources, ""), re.DOTALL)[1])
    return unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL))


def outcomes(*place, right, wrong):
    return [[*place, "right"]] * right + [[*place, "wrong"]] * wrong


@pytest.mark.parametrize("name", SPECIMENS)
def test_page_1_has_no_jargon(name, tmp_path):
    bundle, files = SPECIMENS[name]()
    words = words_on_page_1(*judged(tmp_path, bundle, **files))
    assert "What the test showed" in words
    assert not [found[0] for found in JARGON.finditer(words)]


@pytest.mark.parametrize("table", [reasons.WORDS, next_step.ACTIONS, history.CHANGES])
def test_the_words_that_no_specimen_reaches_have_no_jargon(table):
    assert not [words for words in table.values() if JARGON.search(words)]


def test_every_doubt_and_every_trouble_of_the_queue_has_a_next_step():
    reasons_in_order = list(Reason)
    of_the_queue = reasons_in_order[reasons_in_order.index(Reason.OVERLOADED) :]
    assert {*doubts.EXPLANATIONS, *of_the_queue} <= set(next_step.ACTIONS)


@pytest.mark.parametrize(
    ("limit", "finding", "step"),
    [
        ("2.5%", "; allowing for chance it could be 2.3%, which meets the limit (at most 2.5%).", "every approver"),
        (
            "2%",
            ", but allowing for chance it could be 2.3%, and it must be at most 2%.",
            "(Test team) must run a",
        ),
        ("0.5%", ", but it must be at most 0.5%.", "(Test team) must improve the system"),
    ],
)
def test_the_findings_figure_explains_the_verdict(limit, finding, step, tmp_path):
    result = judged(tmp_path, edit(ANSWERS, {E + "gates.0.at_most": limit, "sign_off": ["safety"]}))
    summary = summarise(*result)
    assert summary.finding.endswith("1.0% of answers were wrong (4 of 400)" + finding)
    assert step in summary.next_step
    on_a_rejection = "After any rejection" if result[0].verdict == "pass" else "never after a rejection"
    assert on_a_rejection in summary.next_step
    assert ("owed even if the risk is accepted" in summary.next_step) == (result[0].verdict != "pass")
    assert summary.finding in markdown(*result)
    assert summary.next_step in markdown(*result)
    assert not re.search("missing|no label|unlabelled", words_on_page_1(*result))


def test_a_queue_that_cannot_cope_is_for_its_owner_to_mend(tmp_path):
    summary = summarise(*judged(tmp_path, edit(ANSWERS, {"queue.capacity.reviewers": 5})))
    assert summary.finding.startswith("The reviewers cannot keep up")
    assert summary.next_step.startswith("The queue's owner (Support desk) must add reviewers")
    assert summary.peoples_work == [
        "In the test, 60.0% of requests went to people (600 of 1,000).",
        "People get about 1,440 of 2,400 requests a day. Queue owner: Support desk. Wait target: 90% within 15 min. "
        "Requests already waiting: 12. The queue needs 8 reviewers and has 5.",
    ]


def test_peoples_work_counts_the_classes_that_are_sent_to_people(tmp_path):
    rows = [["label", "prediction"], *[["a", "a"]] * 200, *[["b", "a"]] * 40, *[["b", ""]] * 192]
    rows += [["b", "b"]] * 1558 + [["a", "b"]] * 10
    bundle = edit(CLASS_ROWS, {E + "sent_to_people": ["a"], "queue": ANSWERS["queue"]})
    summary = summarise(*judged(tmp_path, bundle, rows=rows))
    assert summary.peoples_work[0] == (
        "In the test, 21.6% of requests went to people (432 of 2,000): 192 that the system did not answer, "
        "240 that it marked “a”."
    )
    assert [portion.count for portion in summary.tested[0].portions] == [1558, 10, 240, 192]


def test_a_slice_over_the_limit_is_given_with_its_rate_unless_it_is_too_small_to_judge(tmp_path):
    rows = [["language", "outcome"], *outcomes("en", right=2000, wrong=10), *outcomes("no", right=315, wrong=24)]
    rows += outcomes("de", right=95, wrong=5) + outcomes("fi", right=9, wrong=1) + outcomes("is", right=2, wrong=10)
    bundle = edit(ROWS, sliced("language") | {E + "gates.0.at_most": "4%"})
    assert [str(line) for line in summarise(*judged(tmp_path, bundle, rows=rows)).slices_over_limit] == [
        "Where language is “is”, 83% of answers were wrong (10 of 12); the 4% limit applies only overall.",
        "Where language is “no”, 7.1% of answers were wrong (24 of 339); the 4% limit applies only overall.",
        "Where language is “de”, 5.0% of answers were wrong (5 of 100); the 4% limit applies only overall. "
        "This may be chance.",
        "1 result misses a limit for a kind of request with under 30 cases, too few to judge.",
    ]


def test_a_pair_that_the_search_found_is_held_against_the_limit(tmp_path):
    rows = [["language", "topic", "outcome"], *outcomes("de", "tax", right=80, wrong=20)]
    for place in (("de", "pay"), ("en", "tax"), ("en", "pay")):
        rows += outcomes(*place, right=1000, wrong=2)
    bundle = edit(ROWS, sliced("language", "topic") | {E + "gates.0.at_most": "4%"})
    (line,) = summarise(*judged(tmp_path, bundle, rows=rows)).slices_over_limit
    assert str(line).startswith("Where language is “de” and topic is “tax”, 20.0% of answers were wrong (20 of 100)")


def test_the_time_to_clear_a_backlog_is_said_to_be_spare_time(tmp_path):
    """Eight reviewers finish 80 an hour, and up to 62.6 arrive. The other 17.4 an hour clear 12 in 41 minutes."""
    caveats = summarise(*judged(tmp_path, ANSWERS)).caveats
    assert any(each.endswith("that new ones leave spare, clearing them could take 41 min.") for each in caveats)
