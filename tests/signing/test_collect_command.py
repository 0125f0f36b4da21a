"""Every route by which a sign-off reaches a record, and the copies that must clear nothing."""

import io
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pki
import pytest
from blank import Blank
from other_programs import sign_with_pdfsig, sign_with_pyhanko
from pdf_changes import paint_over, set_in_field
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.timestamps import HTTPTimeStamper
from tools import tool
from world import ANSWERS, E, edit, run, save

from releaserecord.report.documents import Document
from releaserecord.signing import html, pdf_check
from releaserecord.signing.attachments import attachments
from releaserecord.signing.folder import read_folder
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import sha256
from releaserecord.workflows.steps.sealing import signer_for

BUNDLE = ANSWERS | {"sign_off": ["product", "safety"]}
TODAY = datetime.now(UTC).date()
_numbers = count()


@dataclass
class Desk:
    """A record, with the keys and the trust file that are in `home`. `deputy` also holds the role `safety`."""

    home: Path
    record: Path

    def run(self, *words, key=None):
        options = ["--key", self.home / f"{key}.pem"] if key else []
        return run(*words, "--trust", self.home / "trust.yaml", *options)

    def approve(self, path, role, decision="approve", *options, key=None):
        return self.run("approve", path, "--role", role, "--decision", decision, *options, key=key or role)

    def collect(self, *copies, key="ci"):
        return self.run("collect", self.record, *copies, key=key)

    def copy(self, name="record.pdf"):
        target = self.record.with_name(f"copy-{next(_numbers)}-{name}")
        if name:
            return shutil.copy(self.record / name, target)
        return shutil.copytree(self.record, target)

    def approved(self, role, decision="approve", *options, name="record.pdf", key=None):
        copy = self.copy(name)
        ran = self.approve(copy, role, decision, *options, key=key)
        assert ran.code == 0, ran.err
        return copy

    def signed(self, field, key, reason="", program=sign_with_pyhanko, **options):
        copy = self.copy()
        copy.write_bytes(program(copy.read_bytes(), field, self.home / f"{key}.pem", reason, **options))
        return copy

    def forced(self, role, decision, key):
        """A lone HTML page, signed as a changed copy of the tool could, with none of `approve`'s checks."""
        copy, signer = self.copy("record.html"), signer_for(self.home / f"{key}.pem", None, None, None)
        record_id = sha256((self.record / "record.json").read_bytes())
        sign_off = SignOff.make(signer, record_id, role, decision, "")
        copy.write_bytes(html.add_sign_off(copy.read_bytes(), signer, sign_off))
        return copy

    def statuses(self):
        """Of the folder, the PDF alone and the HTML alone."""
        found = set()
        for name in ("", "record.pdf", "record.html"):
            ran = self.run("verify", self.record / name, "--format", "json")
            assert ran.json["authentic"], ran.out
            found.add((ran.code, ran.json["clearance"]["status"]))
        return found

    def archive(self, *words):
        key = "ci" if words[0] == "add" else None
        return self.run("archive", *words, "--archive", self.record.with_name("archive"), key=key)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("desk")
    for name in ("ci", "product", "safety", "deputy", "stranger"):
        pki.issue(f"Test {name}", use_rsa=name == "safety", days=(-3, 30)).save(home / name)
    roles = "{product: [product.crt], safety: [safety.crt, deputy.crt]}"
    (home / "trust.yaml").write_text(f"issuers: [ci.crt]\napprovers: {roles}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Document, "pdf", Blank.pdf)
        for name, bundle in {"passed": BUNDLE, "failed": edit(BUNDLE, {E + "gates.0.at_most": "0.5%"})}.items():
            assert run("build", save(home, bundle), "--key", home / "ci.pem", "--out", home / name).code in (0, 4)
    return home


@pytest.fixture
def desk(home, tmp_path):
    return Desk(home, shutil.copytree(home / "passed", tmp_path / "passed"))


@pytest.fixture
def failed(home, tmp_path):
    return Desk(home, shutil.copytree(home / "failed", tmp_path / "failed"))


ROUTES = {
    "folder": lambda desk: desk.approved("safety", "approve", "--comment", "Fine.", name=""),
    "pdf": lambda desk: desk.approved("safety", "approve", "--comment", "Fine."),
    "html": lambda desk: desk.approved("safety", "approve", "--comment", "Fine.", name="record.html"),
    "pdfsig": lambda desk: desk.signed("safety: approve", "safety", "Fine.", sign_with_pdfsig),
    "pyhanko": lambda desk: desk.signed("safety: approve", "safety", "Fine."),
}


@pytest.mark.parametrize("route", ROUTES)
def test_each_route_clears_and_collecting_again_changes_nothing(desk, route):
    copy = ROUTES[route](desk)
    assert desk.approve(desk.record, "product").code == 0
    ran = desk.collect(copy)
    assert ran.code == 0, ran.err
    assert desk.statuses() == {(0, "cleared")}
    assert "(collected by Test ci): Fine." in desk.run("verify", desk.record).out
    files = read_folder(desk.record)
    again = desk.collect(copy, desk.record)
    assert (again.code, again.err, read_folder(desk.record)) == (0, "", files)


def test_a_copy_from_another_program_awaits_collect_and_takes_nothing_more(desk):
    assert desk.approve(desk.record, "product").code == 0
    copy = desk.signed("safety: approve", "safety")
    ran = desk.run("verify", copy)
    assert (ran.code, "Test safety" in ran.out, "(awaits collect)" in ran.out) == (4, True, True)
    assert "awaits `collect`" in desk.approve(copy, "product", "reject", "--comment", "Too slow.").err


def test_the_order_of_the_copies_decides_nothing(desk):
    copies = [desk.approved("product"), desk.approved("safety"), desk.signed("safety: approve", "deputy")]
    other = Desk(desk.home, desk.copy(""))
    assert "is left out" in desk.collect(*copies).err
    assert other.collect(*reversed(copies)).code == 0
    assert read_folder(desk.record).keys() == read_folder(other.record).keys()
    first, second = (each.run("verify", each.record, "--format", "json").json for each in (desk, other))
    assert first["cleared"] and first["signatures"] == second["signatures"]


WHOLE_PAGE = generic.ArrayObject(map(generic.NumberObject, (0, 0, 595, 842)))
UNUSABLE = {
    "stranger": lambda desk: desk.signed("safety: approve", "stranger"),
    "stranger's envelope": lambda desk: desk.forced("safety", "approve", "stranger"),
    "another role's field": lambda desk: desk.signed("safety: approve", "product"),
    "page changed": lambda desk: desk.signed("safety: approve", "safety", change=paint_over),
    "field changed": lambda desk: desk.signed(
        "safety: approve", "safety", change=set_in_field("safety: approve", "/Rect", WHOLE_PAGE)
    ),
    "box filled by the issuer": lambda desk: desk.signed("safety: approve", "ci"),
    "sign-off made by the issuer": lambda desk: desk.forced("safety", "approve", "ci"),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_copy_is_named_and_clears_nothing(desk, case):
    assert desk.approve(desk.record, "product").code == 0
    copy, files = UNUSABLE[case](desk), read_folder(desk.record)
    ran = desk.collect(copy)
    assert (ran.code, f"{copy}: error[unusable-copy]" in ran.err) == (3, True), ran.err
    assert read_folder(desk.record) == files
    assert desk.run("verify", copy).code in (4, 5)


def test_a_copy_of_another_record_an_unsigned_one_and_a_missing_one_are_all_named(desk, failed):
    ran = desk.collect(failed.signed("safety: reject", "safety"), desk.copy(), desk.record / "absent.pdf")
    assert ran.code == 3
    assert all(words in ran.err for words in ("a copy of the record", "nobody has signed off", "absent.pdf"))
    assert desk.statuses() == {(4, "awaiting")}


@pytest.mark.parametrize(("role", "may_be_pdfsig"), [("product", True), ("safety", False)], ids=["P-256", "RSA"])
def test_a_signature_that_does_not_match_may_be_pdfsigs_fault_only_with_an_elliptic_curve(desk, role, may_be_pdfsig):
    copy = desk.signed(f"{role}: approve", role, "Fine")
    copy.write_bytes(copy.read_bytes().replace(b"(Fine)", b"(Nope)"))
    ran = desk.collect(copy)
    assert (ran.code, "does not match" in ran.err, "pdfsig with an RSA key" in ran.err) == (3, True, may_be_pdfsig)


@pytest.mark.parametrize("fault", [None, "sha1"])
def test_a_timestamp_signed_with_sha_1_proves_no_time_and_voids_nothing(desk, tmp_path, fault):
    authority = pki.issue("Made-up clock", stamps=True)
    with pki.authority(authority, fault) as url:
        copy = desk.signed("safety: approve", "safety", timestamper=HTTPTimeStamper(url))
    assert desk.collect(copy, desk.approved("product")).code == 0
    for path, code in ((copy, 4), (desk.record, 0)):
        ran = desk.run("verify", path)
        assert (ran.code, "it proves no time" in ran.out) == (code, fault == "sha1")

    (sign_off,) = pdf_check.read(copy.read_bytes()).uncollected
    trust = pki.trust_in(authority, authority=authority)
    assert (trust.proof_of(sign_off.signature, datetime.now(UTC)) is None) == (fault == "sha1")


def test_we_ask_no_authority_that_signs_with_sha_1(desk):
    copy, files = desk.approved("product"), read_folder(desk.record)
    with pki.authority(pki.issue("Made-up clock", stamps=True), "sha1") as url:
        ran = desk.collect(copy, "--timestamp-url", url)
    assert (ran.code, "one that signs with SHA-256" in ran.err, read_folder(desk.record)) == (1, True, files)


def test_collecting_needs_an_issuers_key(desk):
    assert "as an issuer" in desk.collect(desk.approved("safety"), key="safety").err


def test_an_unusable_copy_holds_back_approvals_and_never_a_rejection(desk):
    bad, approvals = desk.signed("safety: reject", "stranger"), [desk.approved("product"), desk.approved("safety")]
    assert desk.collect(*approvals, bad).code == 3
    assert not (desk.record / "approvals").exists()
    ran = desk.collect(bad, *approvals, desk.signed("safety: reject", "deputy"))
    assert (ran.code, "Only rejections" in ran.err, "nothing was written" in ran.err) == (3, True, False)
    assert desk.statuses() == {(4, "rejected")}


@pytest.mark.parametrize("step", [1, -1], ids=["approval first", "rejection first"])
def test_a_rejection_beside_an_approval_wins_in_the_record_and_the_archive(desk, step):
    assert desk.approve(desk.record, "product").code == 0
    approval, rejection = desk.approved("safety", name=""), desk.signed("safety: reject", "deputy")
    for copy in [approval, rejection][::step]:
        assert desk.collect(copy).code == 0
    assert desk.statuses() == {(4, "rejected")}
    assert len(desk.run("verify", desk.record, "--format", "json").json["signatures"]["sign_offs"]) == 3
    assert desk.archive("add", desk.record).code == 0
    (listed,) = desk.archive("list", "--format", "json").json
    assert listed["sign_offs"] == {"product": "approve", "safety": "reject"}
    assert "already-signed" in desk.archive("add", approval).err
    assert desk.run("verify", approval, "--archive", desk.record.with_name("archive")).code == 4


def test_an_approver_can_reject_after_approving_and_nothing_follows(desk):
    assert [desk.approve(desk.record, role).code for role in ("product", "safety")] == [0, 0]
    assert desk.approve(desk.record, "safety", "reject", "--comment", "A new incident.").code == 0
    assert desk.statuses() == {(4, "rejected")}
    assert "already-signed" in desk.approve(desk.record, "safety", key="deputy").err


def test_a_record_that_did_not_pass_needs_the_risk_accepted_with_a_reason(failed):
    assert "plainly approved" in failed.collect(failed.forced("safety", "approve", "safety")).err
    said = failed.collect(failed.signed("safety: accept-risk", "safety")).err
    assert "needs a reason" in said and '"Show reasons"' in said
    copies = [failed.signed(f"{role}: accept-risk", role, "A pilot.") for role in ("product", "safety")]
    assert failed.collect(*copies).code == 0
    assert failed.statuses() == {(0, "risk-accepted")}


def test_until_is_refused_in_the_past_and_for_a_rejection(desk):
    assert "has passed" in desk.approve(desk.record, "safety", "approve", "--until", TODAY - timedelta(1)).err
    assert "never ends" in desk.approve(desk.record, "safety", "reject", "--comment", "No.", "--until", TODAY).err
    assert desk.approve(desk.record, "safety", "approve", "--until", "soon").code == 2


def test_a_sign_off_clears_until_its_last_day_and_the_archive_keeps_that_day(desk, clock):
    last_day = TODAY + timedelta(1)
    assert desk.approve(desk.record, "product").code == 0
    endless = desk.approved("safety", name="")
    assert desk.collect(desk.approved("safety", "approve", "--until", last_day)).code == 0
    assert desk.statuses() == {(0, "cleared")}
    assert f"until {last_day}" in desk.run("verify", desk.record).out
    assert desk.archive("add", desk.record).code == 0
    assert f"until {last_day}" in desk.archive("add", endless).err

    clock(str(last_day + timedelta(1)))
    assert desk.statuses() == {(4, "expired")}
    assert len(desk.archive("list", "--status", "expired", "--format", "json").json) == 1


def test_a_file_in_a_records_folder_is_not_signed_alone(desk):
    assert "give the whole folder" in desk.approve(desk.record / "record.pdf", "safety").err


def test_a_record_of_format_1_takes_no_copies(desk, tmp_path):
    entry = Path(__file__).parents[1] / "format-1/wider/archive/entries/000001"
    issuers = ", ".join(map(str, [desk.home / "ci.crt", *entry.glob("trust/*.crt")]))
    (tmp_path / "trust.yaml").write_text(f"issuers: [{issuers}]")
    old = shutil.copytree(entry / "record", tmp_path / "old")
    ran = run("collect", old, old, "--trust", tmp_path / "trust.yaml", "--key", desk.home / "ci.pem")
    assert (ran.code, "format 1" in ran.err) == (3, True)


def assert_catalogue_is_of_pdf_a_3(path):
    reader = PdfFileReader(io.BytesIO(path.read_bytes()))
    assert reader.input_version == (1, 7) and list(reader.root["/Extensions"]) == ["/ESIC"]
    assert sorted(file.get_object()["/UF"] for file in reader.root["/AF"]) == sorted(attachments(reader))


def test_verapdf_passes_a_real_record_after_collect(home, tmp_path):
    desk = Desk(home, tmp_path / "real")
    assert run("build", save(tmp_path, BUNDLE), "--key", home / "ci.pem", "--out", desk.record).code == 0
    assert_catalogue_is_of_pdf_a_3(desk.record / "record.pdf")
    assert desk.collect(desk.approved("product"), ROUTES["pdfsig"](desk)).code == 0
    assert_catalogue_is_of_pdf_a_3(desk.record / "record.pdf")
    assert tool("pdfsig", desk.record / "record.pdf", check=False).stdout.count("Signature is Valid") == 3
    assert desk.statuses() == {(0, "cleared")}
    said = tool("verapdf", "--flavour", "3u", "--format", "text", "--verbose", desk.record / "record.pdf", check=False)
    assert said.stdout.startswith("PASS "), said.stdout
