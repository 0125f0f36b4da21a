"""What clears a release, and what does not."""

import shutil
from pathlib import Path

import pytest
import yaml
from pdf_changes import paint_over, retitle, set_in_field
from pyhanko.pdf_utils import generic
from tools import pdf_text
from world import run

from releaserecord.problems import Refusal
from releaserecord.signing import html, pdf
from releaserecord.signing.sign_off import SignOff
from releaserecord.signing.signature import sha256
from releaserecord.workflows.approve import approve
from releaserecord.workflows.steps.sealing import signer_for

EACH = ("", "record.pdf", "record.html")


def codes(folder, trust):
    return [run("verify", folder / file, "--trust", trust).code for file in EACH]


def force(folder, office, key, role, decision="approve", comment="", record_id=None):
    """Signs off as a changed copy of the tool could, with none of `approve`'s checks."""
    signer = signer_for(office.key(key), None, None, None)
    sign_off = SignOff.make(signer, record_id or sha256((folder / "record.json").read_bytes()), role, decision, comment)
    (folder / "approvals").mkdir(exist_ok=True)
    (folder / sign_off.file).write_bytes(sign_off.data)
    for name, document in (("record.html", html), ("record.pdf", pdf)):
        (folder / name).write_bytes(document.add_sign_off((folder / name).read_bytes(), signer, sign_off))


def trusting(folder, office, extra="", **roles):
    listed = ", ".join(f"{role}: [{office.folder / key}.crt]" for role, key in roles.items())
    (folder / "trust.yaml").write_text(f"issuers: [{office.issuers}]\napprovers: {{{listed}}}\n{extra}")
    return folder / "trust.yaml"


def test_each_document_shows_and_proves_every_sign_off(office):
    folder, before = office.folder / "approved", office.folder / "waiting"
    assert codes(folder, office.trust) == [0, 0, 0]
    text, page = pdf_text(folder / "record.pdf"), (folder / "record.html").read_text()
    time = SignOff.read((folder / "approvals/product.dsse.json").read_bytes()).time
    for shown in ("Approved for product", "Test product", time, "Fine by <us> & the team.", "Approved for safety"):
        assert shown in text
    assert all(shown in page for shown in ("Test safety", time, "Fine by &lt;us&gt; &amp; the team."))
    assert all((folder / name).read_bytes().startswith((before / name).read_bytes()) for name in EACH[1:])


def test_forcing_a_proper_sign_off_clears_so_the_tests_below_can_fail(tmp_path, office):
    force(folder := office.copy("half", tmp_path), office, "safety", "safety")
    assert codes(folder, office.trust) == [0, 0, 0]


def test_a_record_of_format_1_takes_a_sign_off(tmp_path, office):
    old = Path(__file__).parents[1] / "format-1/wider"
    folder = shutil.copytree(old / "archive/entries/000003/record", tmp_path / "r")
    listed = yaml.safe_load((old / "trust.yaml").read_text())
    issuer, product = old / listed["issuers"][0], old / listed["approvers"]["product"][0]
    trust = tmp_path / "trust.yaml"
    trust.write_text(f"issuers: [{issuer}]\napprovers: {{product: [{product}], safety: [{office.folder}/safety.crt]}}")
    assert office.approve(folder, "safety", trust=trust).code == 0
    assert codes(folder, trust) == [0, 0, 0]


def test_a_missing_role(office):
    assert codes(office.folder / "half", office.trust) == [4, 4, 4]
    assert codes(office.folder / "waiting", office.issuers) == [4, 4, 4]


def test_a_bundle_that_omits_a_role_which_the_trust_file_names(tmp_path, office):
    folder = office.copy("plain", tmp_path)
    assert office.approve(folder, "product").code == 0
    assert codes(folder, office.trust) == [4, 4, 4]
    assert office.approve(folder, "Safety", key="safety").code == 0
    assert codes(folder, office.trust) == [0, 0, 0]


@pytest.mark.parametrize("key", ["product", "ci"])
def test_one_key_in_two_roles_or_the_issuer_approving(tmp_path, office, key):
    folder, trust = office.copy("half", tmp_path), trusting(tmp_path, office, product="product", safety=key)
    assert "signer-not-allowed" in office.approve(folder, "safety", key=key, trust=trust).err
    force(folder, office, key, "safety")
    assert codes(folder, trust) == [4, 4, 4]


def test_a_key_listed_for_another_role(tmp_path, office):
    folder = office.copy("waiting", tmp_path)
    assert "signer-not-allowed" in office.approve(folder, "safety", key="product").err
    force(folder, office, "product", "safety")
    force(folder, office, "safety", "product")
    assert codes(folder, office.trust) == [5, 5, 5]


def test_an_approval_moved_from_another_record(tmp_path, office):
    folder = office.copy("half", tmp_path)
    force(folder, office, "safety", "safety", record_id=sha256((office.folder / "plain/record.json").read_bytes()))
    assert codes(folder, office.trust) == [5, 5, 5]
    shutil.copytree(office.folder / "approved/approvals", (folder := office.copy("waiting", tmp_path)) / "approvals")
    assert codes(folder, office.trust) == [5, 4, 4]


def test_a_rejection_stands_and_cutting_it_off_clears_nothing(tmp_path, office):
    folder = office.copy("half", tmp_path)
    assert office.approve(folder, "safety", "reject", "Too weak on disputes.").code == 0
    assert codes(folder, office.trust) == [4, 4, 4]
    assert "already-signed" in office.approve(folder, "safety", "reject", "Still too weak.").err
    for name in EACH[1:]:
        shutil.copy(office.folder / "half" / name, folder)
    assert codes(folder, office.trust) == [5, 4, 4]


WHOLE_PAGE = generic.ArrayObject(map(generic.NumberObject, (0, 0, 595, 842)))


@pytest.mark.parametrize(
    "change",
    [
        paint_over,
        retitle,
        set_in_field("safety: approve", "/Rect", WHOLE_PAGE),
        set_in_field("product: approve", "/F", generic.NumberObject(2)),
    ],
    ids=["paints a page", "changes the title", "grows its box", "hides another"],
)
def test_a_sign_off_that_changes_anything_else_in_the_pdf(tmp_path, office, monkeypatch, change):
    real = pdf._sign
    monkeypatch.setattr(pdf, "_sign", lambda writer, *others: (change(writer), real(writer, *others))[1])
    force(folder := office.copy("half", tmp_path), office, "safety", "safety")
    assert codes(folder, office.trust) == [5, 5, 0]


def test_a_sign_off_that_changes_what_the_html_shows(tmp_path, office, monkeypatch):
    real, hiding = html.visible_line, b"<style>.verdict{display:none}</style>\n"
    with monkeypatch.context() as patch:
        patch.setattr(html, "visible_line", lambda *given: real(*given) + hiding)
        force(folder := office.copy("half", tmp_path), office, "safety", "safety")
    assert codes(folder, office.trust) == [5, 0, 5]


def test_a_withdrawn_record(tmp_path, office):
    withdrawn = f"withdrawn: [{sha256((office.folder / 'approved/record.json').read_bytes())}]"
    assert codes(
        office.folder / "approved", trusting(tmp_path, office, withdrawn, product="product", safety="safety")
    ) == [4, 4, 4]


def test_a_failed_record_clears_only_when_all_accept_the_risk_with_a_reason(tmp_path, office):
    folder = office.copy("failed", tmp_path)
    for decision, comment in (("approve", "Looks fine."), ("accept-risk", ""), ("reject", "TBD")):
        assert "decision-not-allowed" in office.approve(folder, "product", decision, comment).err
    assert office.approve(folder, "product", "accept-risk", comment := "A pilot with twenty users. " * 22).code == 0
    assert comment[:20] in pdf_text(folder / "record.pdf") and comment.strip() in (folder / "record.html").read_text()
    other = shutil.copytree(folder, tmp_path / "other")
    with pytest.raises(Refusal, match="no box for `approve`"):
        force(other, office, "safety", "safety", "approve")  # which does sign the HTML
    assert codes(other, office.trust) == [5, 4, 4]
    assert office.approve(folder, "safety", "accept-risk", "Agreed.").code == 0
    assert codes(folder, office.trust) == [0, 0, 0]


def test_declining_at_the_prompt_changes_nothing(tmp_path, office):
    def decline(record):
        assert record.verdict == "pass"
        raise KeyboardInterrupt

    folder = office.copy("waiting", tmp_path)
    with pytest.raises(KeyboardInterrupt):
        approve(folder, "product", office.key("product"), office.trust, "approve", confirm=decline)
    assert (folder / "record.pdf").read_bytes() == (office.folder / "waiting/record.pdf").read_bytes()


def test_a_stamp_needs_no_installed_font(tmp_path, office, monkeypatch):
    monkeypatch.setattr("releaserecord.signing.fonts.FOLDERS", ())
    assert office.approve(folder := office.copy("half", tmp_path), "safety", comment="Good 好").code == 0
    assert "Good [U+597D]" in pdf_text(folder / "record.pdf")
