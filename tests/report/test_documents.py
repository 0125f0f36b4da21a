"""The signed PDFs: what fits on page 1, that nothing runs off a page, and that they are PDF/A."""

import re
from datetime import datetime, timedelta

import pytest
from specimens import SPECIMENS
from tools import first_page, pdf_text, tool
from world import run, save

import releaserecord
from releaserecord.problems import MachineFailure
from releaserecord.report.layout.printing import Printed

RIGHT_MARGIN = 548
HEADLINES = {"pass": "It met ", "fail": "It failed the test", "unproven": "Unproven: the test"}


@pytest.fixture(scope="module")
def built(tmp_path_factory, office):
    """Each specimen, laid out once."""
    records = {}
    for name, specimen in SPECIMENS.items():
        folder = tmp_path_factory.mktemp("specimen")
        bundle, files = specimen()
        records[name] = releaserecord.build(save(folder, bundle, **files), office.key("ci"), folder / "r")
    return records


@pytest.fixture(scope="module")
def handoff(tmp_path_factory, office):
    """The handoff of a failed record: 3,000 open requests, three abandoned ones, and one of another team."""
    folder = tmp_path_factory.mktemp("handoff")
    start, states = datetime(2026, 3, 1), {2500: "attempted", 2900: "", 10: "proposed"}
    log = [["ticket", "arrived", "resolved", "abandoned", "action", "action_state", "team"]]
    for n in range(3000):
        action = "Refund" if n in states else ""
        log.append([f"R{n:04}", start + timedelta(minutes=n), "", "", action, states.get(n, ""), "ours"])
    for n, state in enumerate(["attempted", "proposed", ""]):
        log.append([f"Gone{n}", datetime(2026, 3, 5, 8), "", "yes", "Refund", state, "ours"])
    log.append(["R9999", start, "", "", "", "", "theirs"])
    save(folder, {}, log=log)
    reading = ["--log", folder / "log.csv", "--as-of", "2026-03-05 09:00", "--column", "id=ticket"]
    signing = ["--trust", office.trust, "--key", office.key("ci"), "--out", folder / "h"]
    assert run("handoff", office.folder / "failed", *reading, "--where", "team=ours", *signing).code == 0
    return folder / "h"


@pytest.mark.parametrize("name", SPECIMENS)
def test_page_one_is_whole_and_nothing_runs_off_a_page(built, office, name):
    record = built[name]
    pdf = record.folder / "record.pdf"
    page = first_page(pdf)
    assert HEADLINES[record.verdict] in page
    assert "No archive was consulted" in page
    pages = tool("pdftotext", pdf, "-").stdout.split("\f")[:-1]
    assert len(pages) <= 12
    assert all(record.id in text for text in pages)
    right_edges = re.findall(r'xMax="([\d.]+)"', tool("pdftotext", "-bbox", pdf, "-").stdout)
    assert max(map(float, right_edges)) < RIGHT_MARGIN
    assert releaserecord.verify(record.folder, office.issuers).verdict == record.verdict


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pass", ["4 of 400 answers", "600 of 1,000", "Support desk", "90% within 15 min", "topic is “disputes”"]),
        ("pass", ["typed in", "(forecast)"]),
        ("fail", ["1.0% of answers were wrong (4 of 400)", "at most 0.5%", "An email the next working day."]),
        ("fail", ["needs 8 reviewers and has 5"]),
        (
            "unproven",
            ["85.0% of real cases were caught", "85.0% (170 of 200)", "a larger test on new cases", "None apply."],
        ),
        ("nothing answered", ["no result", "Nothing answered"]),
        ("500 slices", ["LEFT WITH NO ANSWER", "no ids", "of them unmet"]),
        ("crowded", ["fewer requests were answered correctly", "extra cases to catch"]),
    ],
)
def test_page_one_has_room_for(built, name, words):
    page = first_page(built[name].folder / "record.pdf")
    assert [item for item in words if item not in page] == []


def test_long_tables_say_how_much_they_leave_out(built):
    assert "52 more classes" in pdf_text(built["77 classes"].folder / "record.pdf")
    assert "475 more slices" in pdf_text(built["500 slices"].folder / "record.pdf")


def test_markup_and_a_character_with_no_font_are_printed_as_text(built):
    text = pdf_text(built["strange names"].folder / "record.pdf")
    assert "<script>alert(1)</script>" in text
    assert "[U+10FFFD]" in text


def test_a_fetch_stops_the_pdf():
    with pytest.raises(MachineFailure, match="fetches nothing"):
        Printed('<img src="picture.png"><base href="file:///made-up/">', set())


def test_verapdf_passes_every_pdf(tmp_path, built, handoff, office):
    signed = office.copy("half", tmp_path)
    assert office.approve(signed, "safety", comment="Привет 你好 مرحبا بك ทดสอบ 🙂 \U0010fffd").code == 0
    pdfs = [signed / "record.pdf", handoff / "handoff.pdf"]
    pdfs += [record.folder / "record.pdf" for record in built.values()]
    said = tool("verapdf", "--flavour", "3u", "--format", "text", "--verbose", *pdfs, check=False).stdout
    assert said.count("PASS ") == len(pdfs), said


def test_a_handoffs_first_page_says_what_to_check_first(handoff):
    page = first_page(handoff / "handoff.pdf")
    words = ["Not cleared", "Support desk", "3,000", "1 still open", "ATTEMPTED: may already have happened", "UNKNOWN"]
    assert [item for item in words if item not in page] == []


def test_an_abandoned_request_is_listed_only_if_its_action_may_have_happened(handoff):
    assert re.findall(r"(Gone\d) 1h the user left", first_page(handoff / "handoff.pdf")) == ["Gone0", "Gone2"]
    assert "Gone1" not in (handoff / "handoff.html").read_text()


def test_a_handoffs_pdf_lists_the_risky_and_the_oldest_and_its_html_lists_all(handoff):
    oldest = [f"R{n:04}" for n in range(40)]
    assert re.findall(r"R\d{4}", pdf_text(handoff / "handoff.pdf")) == ["R2500", "R2900", *oldest]
    assert len(re.findall(r"<bdi>R\d{4}", (handoff / "handoff.html").read_text())) == 3000


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_a_handoff_of_a_failed_record_is_authentic_but_stands_for_no_release(handoff, office, file):
    assert run("verify", handoff / file, "--trust", office.trust).code == 4
    assert run("verify", handoff / file, "--trust", office.trust, "--system", "assistant").code == 5


def test_a_handoff_clears_nothing_and_is_not_archived(tmp_path, handoff, office):
    assert not releaserecord.verify(handoff, office.trust).cleared
    signing = ["--trust", office.trust, "--key", office.key("ci")]
    assert run("archive", "add", handoff, "--archive", tmp_path / "a", *signing).code == 3
