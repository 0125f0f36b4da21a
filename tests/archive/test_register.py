"""The register and `archive list`, on a made-up archive."""

import csv
import re
import shutil
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import pytest
from blank import Blank
from world import ANSWERS, E, edit, run, save

import releaserecord

MARKUP = "<script>alert(1)</script>"
FORMULA = "=1+1"
FORMAT_1 = Path(__file__).parent.parent / "format-1"


@pytest.fixture(scope="module")
def story(tmp_path_factory, office):
    """A failed attempt, a replaced release, one that is withdrawn but live, and another system's that is awaiting."""
    folder = tmp_path_factory.mktemp("story")
    archive = folder / "the #1 archive"
    archive.mkdir()
    options = ["--archive", archive, "--trust", office.trust, "--key", office.key("ci")]

    def add(name, changes, roles=()):
        artifact = [{"name": "model", "sha256": name[-1] * 64}]
        bundle = edit(ANSWERS, {"release.artifacts": artifact, E + "dataset.name": f"set {name}", **changes})
        releaserecord.build(save(folder, bundle), office.key("ci"), folder / name, trust=office.trust, archive=archive)
        for role in roles:
            assert office.approve(folder / name, role, comment=MARKUP).code == 0
        assert run("archive", "add", folder / name, *options).code == 0

    def note(name, what, comment):
        assert run("archive", "event", folder / name, "--what", what, "--comment", comment, *options).code == 0

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
        add("r0", {"release.version": "0.9", E + "gates.0.at_most": "0.5%"})
        add("r1", {"release.version": "1.0"}, ["product", "safety"])
        note("r1", "deployed", FORMULA)
        add("r2", {"release.version": "2.0", "release.owner": "Another team"}, ["product", "safety"])
        note("r2", "deployed", "Rolled out to every region.")
        note("r2", "withdrawn", "The labels were wrong.")
        add("r3", {"release.system": "router", "release.version": MARKUP}, ["product"])
    return archive


@pytest.fixture
def ask(office, story):
    def ask(*words, archive=story, trust=office.trust):
        return run("archive", *words, "--archive", archive, "--trust", trust)

    return ask


def statuses(ran):
    assert ran.code == 0, ran.err
    return [item["status"] for item in ran.json]


def trust_with(office, folder, text):
    for certificate in office.folder.glob("*.crt"):
        shutil.copy(certificate, folder)
    (folder / "trust.yaml").write_text(f"issuers: [ci.crt]\n{text}\n")
    return folder / "trust.yaml"


def test_the_list_has_statuses_names_and_what_is_live(ask):
    ran = ask("list", "--format", "json")
    assert statuses(ran) == ["superseded", "cleared", "withdrawn", "awaiting"]
    assert [each["name"] for each in ran.json[1]["approvers"]] == ["Test product", "Test safety"]
    assert [item["version"] for item in ask("list", "--status", "live", "--format", "json").json] == ["2.0"]
    assert "is live and not cleared" in ran.err
    assert ask("list", "--head", "0" * 64).code == 5


def test_the_page_opens_with_what_needs_attention_and_links_to_each_pdf(ask, tmp_path):
    assert ask("report", "--out", tmp_path / "register.html").code == 0
    page = (tmp_path / "register.html").read_text()
    attention = page[page.index("Needs attention") : page.index("What is live")]
    assert attention.index("Withdrawn, but live") < attention.index("Awaiting")
    assert "Superseded" not in attention
    assert "<script" not in page
    assert MARKUP in unescape(page)
    assert re.search("The owner changed from .* to “Another team”", page)
    links = set(re.findall('href="([^#"]+)"', page))
    assert len(links) == 4
    assert all(link.startswith("..") and (tmp_path / unquote(link)).is_file() for link in links)


def test_the_table_has_records_and_events_and_runs_no_formula(ask, tmp_path):
    assert ask("report", "--out", tmp_path / "register.csv", "--system", "Assistant").code == 0
    with open(tmp_path / "register.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["what"] for row in rows] == ["record", "record", "deployed", "record", "deployed", "withdrawn"]
    assert rows[2]["comments"] == f"\t{FORMULA}"
    assert (rows[1]["live_from"], rows[1]["live_until"]) == (rows[2]["added_at"], rows[4]["added_at"])
    assert (rows[2]["live_from"], rows[2]["live_until"]) == (rows[2]["added_at"], rows[4]["added_at"])
    assert (rows[4]["live_from"], rows[4]["live_until"]) == (rows[4]["added_at"], "")
    assert (tmp_path / rows[0]["pdf"]).is_file()


@pytest.mark.parametrize("name", ["register.html", "register.csv"])
def test_only_an_earlier_register_is_replaced(ask, story, tmp_path, name):
    out = tmp_path / name
    assert ask("report", "--out", out).code == 0
    assert ask("report", "--out", out, "--system", "router").code == 0
    assert "assistant" not in out.read_text()
    out.write_text("my notes")
    assert "already exists" in ask("report", "--out", out).err
    assert out.read_text() == "my notes"
    assert "inside the archive" in ask("report", "--out", story / name).err
    assert ask("report", "--out", out.with_suffix(".pdf")).code == 2


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("approvers: {product: [product.crt], safety: [stranger.crt]}", "unverified"),
        ("approvers: {product: [product.crt], safety: [safety.crt], legal: [stranger.crt]}", "awaiting"),
        ("approvers: {product: [product.crt], safety: [{certificate: safety.crt, until: 2020-01-01}]}", "not-cleared"),
        (
            "approvers: {product: [product.crt], safety: [safety.crt]}\n"
            "standards: {assistant: {other: [{metric: coverage, at_least: 80%}]}}",
            "not-cleared",
        ),
    ],
)
def test_the_readers_trust_file_decides_and_not_the_entry(ask, office, tmp_path, text, status):
    assert statuses(ask("list", "--format", "json", trust=trust_with(office, tmp_path, text)))[1] == status


@pytest.mark.parametrize("name", ["record.json", "record.dsse.json", "approvals/safety.dsse.json"])
def test_a_damaged_record_is_one_flagged_row(ask, story, tmp_path, name):
    copy = shutil.copytree(story, tmp_path / "archive")
    (copy / "entries/000002/record" / name).write_text("{}")
    ran = ask("list", "--format", "json", archive=copy)
    assert statuses(ran) == ["superseded", "unverified", "withdrawn", "awaiting"]
    assert "was altered" in ran.json[1]["reason"]
    assert ask("report", "--out", tmp_path / "register.html", archive=copy).code == 0


def test_an_expired_archive_is_listed_with_a_warning_and_clears_nothing(ask, clock):
    clock("2060-01-01")
    ran = ask("list", "--format", "json")
    assert statuses(ran) == ["expired", "expired", "withdrawn", "expired"]
    assert "Warning: the archive is" in ran.err
    assert ran.json[1]["approvers"][0]["name"] == "Test product"


def test_an_archive_of_format_1_has_a_register(ask, tmp_path):
    old = {"archive": FORMAT_1 / "archive", "trust": FORMAT_1 / "trust.yaml"}
    assert statuses(ask("list", "--format", "json", **old))[-1] == "cleared"
    assert ask("report", "--out", tmp_path / "register.html", **old).code == 0
