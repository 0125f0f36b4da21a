"""The sentences and the HTML, with no PDF and no signature."""

import subprocess
import sys
from html.parser import HTMLParser

import pytest
from specimens import strange_names
from world import ANSWERS, ROWS, E, edit, save, sliced

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.record.documents.content import Issuer
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.figures.reasons import Reason
from releaserecord.report import caveats
from releaserecord.report.documents import record_document
from releaserecord.report.layout.blocks import Paragraph
from releaserecord.report.pages import record
from releaserecord.report.terminal.markdown import markdown
from releaserecord.report.terminal.plain_text import plain_report
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.reasons import reason_text
from releaserecord.report.words.summary import summarise
from releaserecord.workflows.steps.counting import count


def judged(folder, bundle, **files):
    """The assessment, with every point and finding listed, and its sources."""
    found = count(save(folder, bundle, **files), None)
    return assess(found.counted, EVERYTHING), found.sources


def record_of(assessment, sources):
    return Record(
        format=assessment.format,
        methods=assessment.methods,
        issuer=Issuer(name="Made-up issuer", certificate_sha256="0" * 64),
        issued_at="2026-03-02T12:00:00Z",
        tool="0",
        verdict=assessment.verdict,
        bundle=assessment.bundle,
        evidence=sources,
        evaluations=None,
        gates=None,
        queue=None,
    )


def page_of(assessment, sources):
    return record_document(record_of(assessment, sources), assessment, "1" * 64).html(b"{}").decode()


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("answers"), ANSWERS)


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_has_words(reason):
    assert reason_text(reason)


def test_a_gate_on_a_missing_slice_suggests_the_nearest(tmp_path):
    bundle = edit(ANSWERS, {})
    bundle["evaluations"]["e"]["gates"].append({"metric": "coverage", "at_least": "1%", "where": {"topic": "order"}})
    unmet = summarise(*judged(tmp_path, bundle)).gates[0]
    assert unmet.note == "The test has no such request; did you mean orders?"
    assert unmet.coverage is None


@pytest.mark.parametrize(
    ("status", "verdict", "details", "expected"),
    [
        ("cleared", "pass", {}, "passed; no sign-off was required"),
        ("cleared", "pass", {"roles": ["a", "b"]}, "passed; approved for `a`, `b`"),
        ("risk-accepted", "fail", {"roles": ["a"]}, "the verdict is fail; the risk was accepted for `a`"),
        ("awaiting", "pass", {"missing_roles": ["a"]}, "awaiting sign-off for `a`"),
        ("awaiting", "unproven", {"missing_roles": ["a"]}, "the verdict is unproven; awaiting sign-off for `a`"),
        ("rejected", "pass", {"roles": ["a"]}, "rejected for `a`"),
        ("withdrawn", "pass", {}, "the trust file withdraws this record"),
        ("not-cleared", "fail", {"obstacle": "verdict"}, "the verdict is fail"),
        ("not-cleared", "pass", {"obstacle": "same-signer"}, "one signer signed for two roles"),
        ("not-cleared", "pass", {"obstacle": "roles-disagree"}, "the roles disagreed"),
    ],
)
def test_clearance_in_words(status, verdict, details, expected):
    assert clearance_text(Clearance(status=status, verdict=verdict, **details)).startswith(expected)


def test_known_errors_that_were_left_out_come_first(tmp_path):
    rows = [["team", "outcome"], *[["ours", "right"]] * 50, ["theirs", "wrong"]]
    bundle = edit(ROWS, {E + "rows.where": {"team": "ours"}})
    assert summarise(*judged(tmp_path, bundle, rows=rows)).caveats == [
        "1 known error was left out, in 1 row; only those where team is “ours” count.",
        "The rows have no ids, so repeats were not checked.",
        "Results are not split by kind of request: None apply.",
    ]


def test_one_line_adds_a_caveat_everywhere_at_its_weight(answers, monkeypatch):
    added = caveats.EvaluationCaveat(95, lambda assessed: f"A made-up caveat on {assessed.name}.")
    monkeypatch.setattr(caveats, "CAVEATS", [*caveats.CAVEATS, added])
    assert summarise(*answers).caveats[0] == "A made-up caveat on e."
    assert "A made-up caveat on e." in markdown(*answers)
    assert "A made-up caveat on e." in page_of(*answers)


def test_one_line_adds_a_section(answers, monkeypatch):
    def section(assessed):
        yield Paragraph(f"A made-up section on <{assessed.name}>.")

    monkeypatch.setattr(record, "EVALUATION_SECTIONS", [*record.EVALUATION_SECTIONS, section])
    assert "<p>A made-up section on &lt;e&gt;.</p>" in page_of(*answers)


@pytest.mark.parametrize("words", ["Where topic is “disputes”", "is cheaper than", "were typed in"])
def test_the_terminal_and_the_page_say_the_same_sentence(answers, words):
    said = []
    for section in plain_report(*answers).sections:
        said += [line for line in section.lines if words in line]
    assert len(said) == 1
    assert said[0] in Parsed(page_of(*answers)).text


def test_users_text_stays_text_and_the_page_fetches_nothing(tmp_path):
    bundle, files = strange_names()
    page = page_of(*judged(tmp_path, bundle, **files))
    parsed = Parsed(page)
    assert not parsed.tags & {"script", "img", "link", "iframe"}
    assert all(link.startswith(("#", "data:")) for link in parsed.links)
    assert "{{ 7 * 7 }}" in page
    assert "\u202e" not in page
    assert "\x1b" not in page


def test_the_page_carries_its_json_and_stays_open_for_sign_offs(answers):
    page = page_of(*answers)
    assert page.count('<a id="sealed-json" href="data:application/json;base64,e30=" download="record.json">') == 1
    assert "</body>" not in page
    assert page.count("<section") == page.count("</section>")
    assert page.endswith("</section>\n")


def test_a_page_lists_only_the_strongest_of_many_findings(tmp_path):
    rows = [["store", "outcome"]]
    for store in range(60):
        rows += [[f"s{store}", "wrong" if store < 12 else "right"]] * 30
    assessment, sources = judged(tmp_path, edit(ROWS, sliced("store")), rows=rows)
    assert len(assessment.evaluations["e"].weak_slices) == 12
    assert page_of(assessment, sources).count("elsewhere (") == 10


def test_the_terminals_report_starts_without_the_documents_libraries():
    program = "import sys, releaserecord.cli.report, releaserecord.report.terminal.markdown; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "releaserecord.report.words.summary" in loaded
    assert not {"jinja2", "weasyprint", "releaserecord.report.documents"} & set(loaded)
