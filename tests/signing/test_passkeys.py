"""Sign-offs that a passkey made: from the trust file, through `collect`, to each document alone and the archive."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pki
import pytest
from blank import Blank
from other_programs import sign_with_pyhanko
from passkeys import ORIGIN, PRESENT, VERIFIED, Authenticator, rsa_key
from tools import tool
from world import ANSWERS, E, edit, run, save

from releaserecord.problems import Refusal
from releaserecord.report.documents import Document
from releaserecord.signing import html, pdf
from releaserecord.signing.assertion import Assertion
from releaserecord.signing.folder import read_folder
from releaserecord.signing.passkey import Passkey
from releaserecord.signing.sign_off import SignOff
from releaserecord.workflows.steps.sealing import signer_for
from releaserecord.workflows.steps.trust import load_trust

BUNDLE = ANSWERS | {"sign_off": ["product", "safety"]}
TODAY = datetime.now(UTC).date()
PRODUCT, SAFETY = Authenticator("Test product", rsa_key()), Authenticator("Test safety")
STRANGER = Authenticator("Test stranger")


@dataclass
class Desk:
    """A record, beside its keys and its trust file."""

    folder: Path
    record: Path

    def trust(self, product="[product.passkey, product.crt]", safety="[safety.passkey]", page=ORIGIN, more=""):
        roles = f"{{product: {product}, safety: {safety}}}"
        (self.folder / "trust.yaml").write_text(f"issuers: [ci.crt]\napprovers: {roles}\nsigning_page: {page}\n{more}")
        return self.folder / "trust.yaml"

    def run(self, *words, key=None):
        options = ["--key", self.folder / f"{key}.pem"] if key else []
        return run(*words, "--trust", self.folder / "trust.yaml", *options)

    def signed(self, by=SAFETY, role="safety", decision="approve", comment="", **spoilt):
        file = self.folder / f"saved-{len(list(self.folder.iterdir()))}.signoff"
        return by.sign_off(self.record, file, role, decision, comment, **spoilt)

    def collect(self, *copies):
        return self.run("collect", self.record, *copies, key="ci")

    def clear(self, *options):
        ran = self.collect(self.signed(PRODUCT, "product"), self.signed(comment="Fine <by> me."), *options)
        assert ran.code == 0, ran.err

    def statuses(self, *options):
        """Of the folder, the PDF alone and the HTML alone."""
        found = set()
        for name in ("", "record.pdf", "record.html"):
            ran = self.run("verify", self.record / name, "--format", "json", *options)
            found.add(ran.json["clearance"]["status"] if ran.json["authentic"] else "not authentic")
        return found

    def forced(self, saved, passkey="safety.passkey"):
        """The two documents, each with a sign-off added as a changed copy of the tool could, with an issuer's key."""
        signer = signer_for(self.folder / "ci.pem", None, None, None)
        carried = Assertion.read(saved.read_bytes()).but(passkey=Passkey.read((self.folder / passkey).read_bytes()))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Assertion, "checked_origin", lambda _: ORIGIN)
            patch.setattr(Assertion, "is_signed_with", lambda *_: True)
            sign_off = SignOff.of_assertion(carried)
        for kind, name in ((html, "record.html"), (pdf, "record.pdf")):
            (self.folder / name).write_bytes(kind.add_sign_off((self.record / name).read_bytes(), signer, sign_off))
            yield self.folder / name


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("passkeys")
    for name in ("ci", "product"):
        pki.issue(f"Test {name}").save(home / name)
    for name, authenticator in {"product": PRODUCT, "safety": SAFETY, "stranger": STRANGER}.items():
        authenticator.save(home / f"{name}.passkey")
    Desk(home, home).trust()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Document, "pdf", Blank.pdf)
        for name, bundle in {"passed": BUNDLE, "failed": edit(BUNDLE, {E + "gates.0.at_most": "0.5%"})}.items():
            assert run("build", save(home, bundle), "--key", home / "ci.pem", "--out", home / name).code in (0, 4)
    return home


@pytest.fixture
def desk(home, tmp_path):
    folder = shutil.copytree(home, tmp_path / "desk")
    return Desk(folder, folder / "passed")


def edited(file, **claim):
    saved = json.loads(file.read_text())
    file.write_text(json.dumps(saved | {"claim": saved["claim"] | claim}))
    return file


def rewritten(file, change):
    file.write_bytes(change(file.read_bytes()))
    return file


def test_es256_and_rs256_clear_each_document_alone_and_collecting_again_changes_nothing(desk):
    saved = [desk.signed(PRODUCT, "product"), desk.signed(comment="Fine <by> me.")]
    assert "Approved for safety by Test safety" in desk.collect(*saved).out
    assert desk.statuses() == {"cleared"}
    assert f"with a passkey at {ORIGIN} (collected by Test ci)" in " ".join(desk.run("verify", desk.record).out.split())
    sign_offs = desk.run("verify", desk.record, "--format", "json").json["signatures"]["sign_offs"]
    (safety,) = [each for each in sign_offs if each["role"] == "safety"]
    assert (safety["name"], safety["signing_page"], safety["comment"]) == ("Test safety", ORIGIN, "Fine <by> me.")
    files = read_folder(desk.record)
    assert b"Fine &lt;by&gt; me." in files["record.html"]
    again = desk.collect(*saved, desk.record / "approvals/safety.signoff", desk.record)
    assert (again.code, again.err, read_folder(desk.record)) == (0, "", files)


def test_a_file_is_taken_whatever_it_is_named_and_however_it_was_saved(desk):
    saved = rewritten(desk.signed(role="Safety"), lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert "Approved for safety" in desk.collect(saved.rename(desk.folder / "answer (1).pdf")).out


SPOILT = {
    "another record": (lambda desk: desk.signed(claim={"record": "0" * 64}), "another record"),
    "altered page": (lambda desk: desk.signed(claim={"page": "0" * 64}), "altered page"),
    "another origin": (lambda desk: desk.signed(replace(SAFETY, origin="https://x.example.com")), "origin https://x."),
    "another port": (lambda desk: desk.signed(replace(SAFETY, origin=f"{ORIGIN}:8443")), f"origin {ORIGIN}:8443"),
    "another host": (lambda desk: desk.signed(host="example.com"), "another host"),
    "no assertion": (lambda desk: desk.signed(client={"type": "webauthn.create"}), "no assertion"),
    "framed": (lambda desk: desk.signed(client={"crossOrigin": True}), "in a frame"),
    "unlisted": (lambda desk: desk.signed(STRANGER), "does not list"),
    "another role's": (lambda desk: desk.signed(PRODUCT), "for `product`, not for `safety`"),
    "only the id": (lambda desk: desk.signed(replace(SAFETY, key=STRANGER.key)), "signature does not match"),
    "unverified": (lambda desk: desk.signed(flags=PRESENT), "unverified user"),
    "absent": (lambda desk: desk.signed(flags=VERIFIED), "unverified user"),
    "decision": (lambda desk: edited(desk.signed(decision="reject"), decision="approve"), "was edited"),
    "role": (lambda desk: edited(desk.signed(role="product"), role="safety"), "was edited"),
    "reason": (lambda desk: edited(desk.signed(comment="A pilot only."), comment=""), "was edited"),
}
NO_SIGN_OFF = {
    "unknown key": (lambda desk: desk.signed(claim={"until": "2020-01-01"}), "edited, damaged"),
    "no such day": (lambda desk: desk.signed(claim={"signed_at": "2027-02-30T00:00:00Z"}), "edited, damaged"),
    "cut short": (lambda desk: rewritten(desk.signed(), lambda data: data[:200]), "cut short"),
    "the passkey": (lambda desk: desk.folder / "safety.passkey", "holds no decision"),
}


@pytest.mark.parametrize("case", SPOILT | NO_SIGN_OFF)
def test_collect_refuses_by_cause_and_holds_back_approvals(desk, case):
    spoil, cause = (SPOILT | NO_SIGN_OFF)[case]
    saved, files = spoil(desk), read_folder(desk.record)
    ran = desk.collect(desk.signed(PRODUCT, "product"), saved)
    assert (ran.code, f"{saved}: error[unusable-copy]" in ran.err, cause in ran.err) == (3, True, True), ran.err
    assert read_folder(desk.record) == files


@pytest.mark.parametrize("case", SPOILT)
def test_verify_checks_it_all_again_so_an_issuer_alone_makes_none(desk, case):
    passkey = {"unlisted": "stranger.passkey", "another role's": "product.passkey"}.get(case, "safety.passkey")
    assert [desk.run("verify", copy).code for copy in desk.forced(SPOILT[case][0](desk), passkey)] == [5, 5]


def audited(desk, saved, passkey):
    """Runs the auditors' recipe, with this as the sign-off and the listed passkey."""
    tool("jq", "--version")
    page = (Path(__file__).parents[2] / "docs/auditors.md").read_text()
    (recipe,) = [block for block in re.findall(r"```sh\n(.*?)```", page, re.S) if "check_passkey" in block]
    recipe = recipe.replace("record/approvals/safety.signoff", str(saved)).replace("keys/safety", passkey)
    return tool("bash", "-ec", recipe.replace("record/", "passed/"), cwd=desk.folder, check=False)


def test_an_auditor_checks_one_with_openssl(desk):
    assert desk.collect(desk.signed(PRODUCT, "product"), desk.signed(comment='Ça va: "sûr" \\ 😀')).code == 0
    for role in ("product", "safety"):
        said = audited(desk, f"record/approvals/{role}.signoff", role)
        assert (said.returncode, f"Test {role}" in said.stdout) == (0, True), said.stderr
    for case, (spoil, _) in SPOILT.items():
        said = audited(desk, spoil(desk), "safety")
        assert (said.returncode, "Test safety" in said.stdout) == (1, False), case


def test_an_issuer_cannot_give_a_passkey_another_name(desk):
    assert [desk.run("verify", copy).code for copy in desk.forced(desk.signed())] == [4, 4]
    replace(SAFETY, name="Test director").save(desk.folder / "renamed.passkey")
    for copy in desk.forced(desk.signed(), "renamed.passkey"):
        ran = desk.run("verify", copy)
        assert (ran.code, "lists as Test safety" in ran.out + ran.err) == (5, True)


def test_a_folder_whose_pdf_certifies_another_page_is_not_authentic(desk):
    page, signer = desk.record / "record.html", signer_for(desk.folder / "ci.pem", None, None, None)
    other = page.read_bytes().split(b"<!-- releaserecord-seal")[0] + b"<p>All is well.</p>\n"
    page.write_bytes(html.seal(other, signer, (desk.record / "record.dsse.json").read_bytes()))
    ran = desk.run("verify", desk.record)
    assert (ran.code, "digest of the HTML" in ran.out + ran.err) == (5, True)


@pytest.mark.parametrize(
    "reason", ["", "No.\n\x00\x7f\u202e \ud83d 😀 " + "word " * 8000], ids=["none", "long and odd"]
)
def test_a_rejection_is_collected_whatever_its_reason_and_whatever_else_is_refused(desk, reason):
    ran = desk.collect(desk.signed(STRANGER), desk.signed(decision="reject", comment=reason))
    assert (ran.code, "Rejected for safety by Test safety" in ran.out) == (3, True), ran.err
    assert desk.statuses() == {"rejected"}
    assert desk.run("archive", "add", desk.record, "--archive", desk.folder / "archive", key="ci").code == 0


def test_only_the_decisions_that_the_record_allows_are_taken(desk):
    desk.record = desk.folder / "failed"
    assert "plainly approved" in desk.collect(desk.signed()).err
    assert "needs a reason" in desk.collect(desk.signed(decision="accept-risk")).err
    accepted = desk.signed(decision="accept-risk", comment="A pilot.")
    desk.trust(more=f"systems: {{{BUNDLE['release']['system']}: {{accept_risk: forbidden}}}}")
    assert "decision-not-allowed" in desk.collect(accepted).err
    desk.trust()
    assert desk.collect(accepted, desk.signed(PRODUCT, "product", "accept-risk", "A pilot.")).code == 0
    assert desk.statuses() == {"risk-accepted"}


TWICE = {
    "one name": replace(STRANGER, name="TEST  Safety"),
    "surname first": replace(STRANGER, name="Safety, Test"),
    "one passkey": replace(SAFETY, name="Test other"),
    "the issuer's name": replace(STRANGER, name="test CI"),
}


@pytest.mark.parametrize("case", TWICE)
def test_nobody_counts_twice(desk, case):
    TWICE[case].save(desk.folder / "product.passkey")
    assert desk.collect(desk.signed()).code == 0
    saved = desk.signed(TWICE[case], "product")
    assert "signer-not-allowed" in desk.collect(saved).err
    for copy in desk.forced(saved, "product.passkey"):
        assert desk.run("verify", copy, "--format", "json").json["clearance"]["status"] == "not-cleared"


def test_a_passkeys_name_cannot_sign_again_with_a_certificate(desk):
    namesake = replace(SAFETY, name="Test product")
    namesake.save(desk.folder / "safety.passkey")
    assert desk.collect(desk.signed(namesake)).code == 0
    ran = desk.run("approve", desk.record, "--role", "product", "--decision", "approve", key="product")
    assert "Test product has signed for `safety`" in ran.err


def test_it_goes_with_a_pdf_programs_sign_off_and_approve_can_follow(desk):
    copy = desk.folder / "signed.pdf"
    issued = (desk.record / "record.pdf").read_bytes()
    copy.write_bytes(sign_with_pyhanko(issued, "product: approve", desk.folder / "product.pem", ""))
    assert desk.collect(copy, desk.signed()).code == 0
    assert desk.statuses() == {"cleared"}
    rejection = ["--role", "product", "--decision", "reject", "--comment", "An incident."]
    assert desk.run("approve", desk.record, *rejection, key="product").code == 0
    assert desk.statuses() == {"rejected"}


UNTIL = f"{{signers: [{{certificate: safety.passkey, until: {TODAY + timedelta(1)}}}]}}"
LATER = str(TODAY + timedelta(3))


def test_after_until_an_approval_is_refused_whatever_it_claims_and_a_rejection_is_not(desk, clock):
    desk.trust(safety=UNTIL)
    approval, rejection = desk.signed(), desk.signed(decision="reject")
    clock(LATER)
    assert "only until" in desk.collect(approval).err
    assert desk.collect(rejection).code == 0


def test_the_collectors_timestamp_proves_until_and_travels_with_the_sign_off(desk, clock):
    stamper = pki.issue("Test clock", stamps=True)
    stamper.save(desk.folder / "clock")
    desk.trust(safety=UNTIL, more="timestamp_authorities: [clock.crt]")
    unsigned = Desk(desk.folder, shutil.copytree(desk.record, desk.folder / "unsigned"))
    with pki.authority(stamper) as url:
        desk.clear("--timestamp-url", url)
        files = read_folder(desk.record)
        again = desk.collect(*desk.folder.glob("*.signoff"), "--timestamp-url", url)
    assert (again.code, again.err, read_folder(desk.record)) == (0, "", files)
    clock(LATER)
    assert desk.statuses() == {"cleared"}
    assert unsigned.collect(desk.record).code == 0
    assert unsigned.run("verify", unsigned.record).code == 0


def test_the_archive_proves_until_keeps_the_passkeys_and_answers_for_an_earlier_day(desk, clock):
    trust, archive = load_trust(desk.trust(safety=UNTIL)), ["--archive", desk.folder / "archive"]
    desk.clear()
    assert desk.run("archive", "add", desk.record, *archive, key="ci").code == 0
    stored = load_trust(desk.folder / "archive/entries/000001/trust/trust.yaml")
    assert (stored.approvers, stored.until, stored.signing_pages) == (trust.approvers, trust.until, (ORIGIN,))
    clock(LATER)
    assert desk.run("verify", desk.record, "--format", "json").json["clearance"]["status"] == "not-cleared"
    assert desk.statuses(*archive) == {"cleared"}
    assert desk.run("verify", desk.record, *archive, "--as-of", TODAY + timedelta(1)).code == 0
    assert desk.run("archive", "verify", *archive).code == 0


def test_a_sign_off_from_a_copy_keeps_its_bytes_and_so_the_archives_proof(desk, clock):
    stamper, archive = pki.issue("Test clock", stamps=True), ["--archive", desk.folder / "archive"]
    stamper.save(desk.folder / "clock")
    desk.trust(safety=UNTIL, more="timestamp_authorities: [clock.crt]")
    unsigned = Desk(desk.folder, shutil.copytree(desk.record, desk.folder / "unsigned"))
    desk.clear()
    assert desk.run("archive", "add", desk.record, *archive, key="ci").code == 0
    clock(LATER)
    with pki.authority(stamper) as url:
        assert unsigned.collect(desk.record, *archive, "--timestamp-url", url).code == 0
    assert unsigned.run("verify", unsigned.record, *archive).code == 0


def test_a_listed_passkey_can_sign_while_its_host_is_a_signing_page_and_until_its_last_day(desk):
    def can_sign(days=0, **keys):
        trust = load_trust(desk.trust(**keys))
        return trust.can_sign(*trust.listed_for("safety"), "safety", datetime.now(UTC) + timedelta(days))

    assert can_sign() and can_sign(safety=UNTIL)
    assert not can_sign(3, safety=UNTIL) and not can_sign(page="https://new.example.com")


def test_the_register_and_the_handoff_name_the_signer(desk, blank_pdfs):
    archive = ["--archive", desk.folder / "archive"]
    desk.clear()
    assert desk.run("archive", "add", desk.record, *archive, key="ci").code == 0
    assert desk.run("archive", "report", *archive, "--out", desk.folder / "register.html").code == 0
    register = (desk.folder / "register.html").read_text()
    assert "Test safety" in register and "nobody can sign" not in register.lower()
    ran = desk.run("handoff", desk.record, "--out", desk.folder / "handoff", key="ci")
    assert ran.code == 0, ran.err
    assert "Test safety" in (desk.folder / "handoff/handoff.html").read_text()


def test_a_record_before_format_3_takes_none(desk):
    entry = next((Path(__file__).parents[1] / "format-2").glob("**/entries/000001"))
    trust = shutil.copytree(entry / "trust", desk.folder / "old-trust") / "trust.yaml"
    trust.write_text(trust.read_text().replace("issuers:\n", f"signing_page: {ORIGIN}\nissuers:\n- ../ci.crt\n"))
    desk.record = shutil.copytree(entry / "record", desk.folder / "old")
    ran = run("collect", desk.record, desk.signed(), "--trust", trust, "--key", desk.folder / "ci.pem")
    assert (ran.code, "format 2 takes no passkey" in ran.err) == (3, True), ran.err


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Sign.Example.com:443/", ORIGIN),
        ("'https://sign.example.com/forms/sign.html?x#y'", ORIGIN),
        ("sign.example.com", ORIGIN),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://localhost:8000/", "http://localhost:8000"),
    ],
)
def test_an_origin_is_read_as_people_type_it(desk, typed, origin):
    assert load_trust(desk.trust(page=f"[{typed}]")).signing_pages == (origin,)


@pytest.mark.parametrize(
    "typed", ["http://sign.example.com", "http://127.0.0.1", "https://*.example.com", "file:///a", "https://a.com:b"]
)
def test_an_address_at_which_no_passkey_works_is_refused(desk, typed):
    with pytest.raises(Refusal, match="signing_page"):
        load_trust(desk.trust(page=typed))


def test_a_trust_file_takes_only_a_sound_passkey_and_only_for_a_role(desk):
    replace(SAFETY, name=" ; ").save(desk.folder / "nameless.passkey")
    rewritten(SAFETY.save(desk.folder / "short.passkey"), lambda data: data[:80])
    faults = {"nameless.passkey": "no usable `name`", "short.passkey": "cut short", desk.signed().name: "is a sign-off"}
    for name, fault in faults.items():
        with pytest.raises(Refusal, match=fault):
            load_trust(desk.trust(safety=name))
    (desk.folder / "trust.yaml").write_text("issuers: [ci.crt, safety.passkey]")
    with pytest.raises(Refusal, match="cannot be an issuer"):
        load_trust(desk.folder / "trust.yaml")


def test_a_rejection_that_cannot_be_used_is_called_one(desk):
    ran = desk.collect(desk.signed(STRANGER, "legal", "reject", "No licence \ud800."))
    assert (ran.code, "REJECTS the release (`No licence" in ran.err) == (3, True), ran.err
    assert "REJECTS" not in desk.collect(desk.signed(STRANGER, "legal")).err
