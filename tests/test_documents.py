"""What the record and the handoff show."""

import re
from datetime import datetime, timedelta
from html.parser import HTMLParser

import pytest
from specimens import SPECIMENS
from tools import first_page, pdf_text, tool
from world import run, save

import releaserecord
from releaserecord.assess.rates import plain_rate
from releaserecord.problems import MachineFailure
from releaserecord.render import digits
from releaserecord.render.printing import Printed


@pytest.fixture(scope="module")
def built(tmp_path_factory, office):
    found = {}
    for name, specimen in SPECIMENS.items():
        folder, (bundle, files) = tmp_path_factory.mktemp("specimen"), specimen()
        found[name] = releaserecord.build(save(folder, bundle, **files), office.key("ci"), folder / "r")
    return found


@pytest.mark.parametrize("name", SPECIMENS)
def test_page_one_is_whole_and_nothing_runs_off_a_page(built, office, name):
    pdf, record = built[name].folder / "record.pdf", built[name]
    page = first_page(pdf)
    assert record.verdict.capitalize() in page and "Sign-offs, page" in page
    pages = tool("pdftotext", pdf, "-").stdout.split("\f")[:-1]
    assert len(pages) <= 12 and all(record.id in text for text in pages)
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', tool("pdftotext", "-bbox", pdf, "-").stdout))) < 548
    assert releaserecord.verify(record.folder, office.issuers).verdict == record.verdict


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "pass",
            [
                "396 right",
                "600 escalated",
                "Support desk",
                "90% within 15 min",
                "topic: disputes",
                "typed in",
                "not observed",
            ],
        ),
        (
            "fail",
            ["is 1.0% (4/400)", "at most 0.5%", "An email the next working day.", "It needs 8 reviewers and has 5"],
        ),
        ("unproven", ["78.7–85.3% (170/200)", "add the 20 missing labels", "None apply."]),
        ("nothing answered", ["undefined", "nothing answered"]),
        ("500 slices", ["requests go unresolved", "no ids", "of them unmet"]),
        ("crowded", ["fewer requests were answered correctly", "enriched"]),
    ],
)
def test_page_one_says(built, name, words):
    page = first_page(built[name].folder / "record.pdf")
    assert [item for item in words if item not in page] == []


def test_long_tables_say_how_much_they_leave_out(built):
    assert "52 more classes" in pdf_text(built["77 classes"].folder / "record.pdf")
    assert "475 more slices" in pdf_text(built["500 slices"].folder / "record.pdf")


def test_users_text_stays_text_and_the_page_fetches_nothing(built):
    folder, tags, links = built["strange names"].folder, set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for name, value in attributes if name in ("href", "src"))

    Reader().feed(page := (folder / "record.html").read_text())
    assert not tags & {"script", "img", "link", "iframe"} and all(link.startswith(("#", "data:")) for link in links)
    assert "{{ 7 * 7 }}" in page and "\u202e" not in page and "\x1b" not in page
    assert "<script>alert(1)</script>" in (text := pdf_text(folder / "record.pdf")) and "[U+10FFFD]" in text


def test_a_fetch_stops_the_pdf():
    with pytest.raises(MachineFailure, match="fetches nothing"):
        Printed('<img src="picture.png"><base href="file:///made-up/">', set())


def test_verapdf_passes_every_pdf(tmp_path, built, office):
    folder = office.copy("half", tmp_path)
    assert office.approve(folder, "safety", comment="Привет 你好 مرحبا بك ทดสอบ 🙂 \U0010fffd").code == 0
    assert run("handoff", folder, "--trust", office.trust, "--key", office.key("ci"), "--out", tmp_path / "h").code == 0
    pdfs = [
        folder / "record.pdf",
        tmp_path / "h/handoff.pdf",
        *(record.folder / "record.pdf" for record in built.values()),
    ]
    said = tool("verapdf", "--flavour", "3u", "--format", "text", "--verbose", *pdfs, check=False).stdout
    assert said.count("PASS ") == len(pdfs), said


@pytest.mark.parametrize(
    ("k", "n", "missing", "expected"),
    [
        (2, 3, 0, "2/3"),
        (2, 30, 0, "7% (2/30)"),
        (4, 400, 0, "1.0% (4/400)"),
        (1234, 10_000, 0, "12.34% (1,234/10,000)"),
        (1, 9000, 0, "0.01% (1/9,000)"),
        (999_999, 1_000_000, 0, "99.9999% (999,999/1,000,000)"),
        (4, 380, 20, "1.0–6.0% (4/380)"),
        (0, 0, 5, "undefined (no labels)"),
    ],
)
def test_digits(k, n, missing, expected):
    assert str(digits.shown(plain_rate(k, n, missing))) == expected


def test_rounding_never_hides_a_gates_result():
    assert digits.percent(0.02504, 400, limit=0.025) == "2.504%"
    assert digits.percent(0.02496, 400, digits.UP, limit=0.025) == "2.496%"
    assert digits.percents((0.01239, 0.04561), 400) == "1.2–4.6%"


def test_an_abandoned_request_is_listed_only_if_its_action_may_have_happened(tmp_path, office):
    log = "id,arrived,resolved,abandoned,action,action_state\n" + "".join(
        f"R{n},2026-03-05 08:00,,yes,Refund,{state}\n" for n, state in enumerate(("attempted", "proposed", ""))
    )
    save(tmp_path, {}, log=log)
    options = ["--log", tmp_path / "log.csv", "--as-of", "2026-03-05 09:00", "--out", tmp_path / "h"]
    run("handoff", office.folder / "plain", "--trust", office.trust, "--key", office.key("ci"), *options)
    assert re.findall(r"(R\d) 1h the user left", first_page(tmp_path / "h/handoff.pdf")) == ["R0", "R2"]


def test_the_handoff(tmp_path, office):
    start, states = datetime(2026, 3, 1), {2500: "attempted", 2900: "", 10: "proposed"}
    log = [["ticket", "arrived", "resolved", "action", "action_state"]]
    log += [
        [f"R{n:04}", start + timedelta(minutes=n), "", "Refund" * (n in states), states.get(n, "")] for n in range(3000)
    ]
    log = [[*row, "ours" if index else "team"] for index, row in enumerate(log)] + [
        ["R9999", start, "", "", "", "theirs"]
    ]
    save(tmp_path, {}, log=log)
    options = [
        "--log",
        tmp_path / "log.csv",
        "--as-of",
        "2026-03-05 09:00",
        "--column",
        "id=ticket",
        "--where",
        "team=ours",
        "--out",
        tmp_path / "h",
    ]
    assert (
        run("handoff", office.folder / "failed", "--trust", office.trust, "--key", office.key("ci"), *options).code == 0
    )
    page, text = first_page(tmp_path / "h/handoff.pdf"), pdf_text(tmp_path / "h/handoff.pdf")
    assert all(
        words in page
        for words in (
            "Not cleared",
            "Support desk",
            "3,000",
            "1 still open",
            "ATTEMPTED: may already have happened",
            "UNKNOWN",
        )
    )
    assert re.findall(r"R\d{4}", text) == ["R2500", "R2900", *(f"R{n:04}" for n in range(40))]
    assert len(re.findall(r"<bdi>R\d{4}", (tmp_path / "h/handoff.html").read_text())) == 3000
    for file in ("", "handoff.pdf", "handoff.html"):
        assert run("verify", tmp_path / "h" / file, "--trust", office.trust).code == 0
        assert run("verify", tmp_path / "h" / file, "--trust", office.trust, "--system", "assistant").code == 5
    assert not releaserecord.verify(tmp_path / "h", office.trust).cleared
    assert (
        run(
            "archive",
            "add",
            tmp_path / "h",
            "--archive",
            tmp_path / "a",
            "--trust",
            office.trust,
            "--key",
            office.key("ci"),
        ).code
        == 5
    )
