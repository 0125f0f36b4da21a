"""`approve --for`: who decided, when a pipeline holds the role's key."""

import shutil
from dataclasses import replace

import pytest
from pki import issue
from world import run

import releaserecord
from releaserecord.problems import Refusal
from releaserecord.workflows.approve import _check_person


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


def approve(office, record, role, name, decision="approve", *more):
    options = ["--role", role, "--key", office.key(role), "--decision", decision, "--comment", "A reason."]
    if name is not None:
        options += ["--for", name]
    return run("approve", record, "--trust", office.trust, *options, *more)


def test_the_name_is_signed_and_shown_with_the_key(tmp_path, office):
    record = office.copy("half", tmp_path)
    assert approve(office, record, "safety", " Reviewer <1> ").code == 0
    ran = run("verify", record, "--trust", office.trust)
    assert (ran.code, "Reviewer <1>, with the key of Test safety" in ran.out) == (0, True)
    assert "Reviewer &lt;1&gt;, with the key of Test safety" in (record / "record.html").read_text()
    own, for_another = releaserecord.verify(record, office.trust).record.sign_offs
    assert "decided_by" not in own.claim.to_json()
    assert for_another.claim.decided_by == "Reviewer <1>"


def test_one_name_cannot_approve_for_two_roles_but_can_reject(tmp_path, office):
    record = office.copy("waiting", tmp_path)
    assert approve(office, record, "product", "Reviewer one").code == 0
    assert approve(office, record, "safety", "reviewer  ONE").code == 3
    assert approve(office, record, "safety", "reviewer  ONE", "reject").code != 3
    assert releaserecord.verify(record, office.trust).record.clearance.status == "rejected"


@pytest.mark.parametrize("first", [["a", "--for", "b"], ["a, b"]])
def test_one_of_several_cannot_approve_for_another_role(tmp_path, office, first):
    record = office.copy("waiting", tmp_path)
    assert approve(office, record, "product", first[0], "approve", *first[1:]).code == 0
    assert approve(office, record, "safety", "b", "approve", "--for", "c").code == 3
    assert approve(office, record, "safety", "Surname, Given", "approve", "--for", "Surname, Other").code == 0
    ran = run("verify", record, "--trust", office.trust)
    assert (ran.code, "Surname, Given; Surname, Other, with the key of" in ran.out) == (0, True)


def test_a_list_that_an_earlier_version_signed_does_not_clear(tmp_path, office, monkeypatch):
    monkeypatch.setattr("releaserecord.workflows.approve._check_person", lambda *given: None)
    record = office.copy("waiting", tmp_path)
    assert approve(office, record, "product", "a, b").code == approve(office, record, "safety", "a").code == 0
    assert releaserecord.verify(record, office.trust).record.clearance.obstacle == "same-signer"


def test_a_long_comment_is_shortened_visibly(tmp_path, office):
    record, comment = office.copy("half", tmp_path), "Fine. " * 499 + "Signed"
    assert office.approve(record, "safety", comment=comment).code == 0
    signed = releaserecord.verify(record, office.trust).record.sign_offs[-1].comment
    assert signed.startswith("Fine. Fine.") and signed.endswith("… [shortened from 3,000 characters]")
    assert len(signed) <= 600
    (tmp_path / "archive").mkdir()
    options = ["--archive", tmp_path / "archive", "--trust", office.trust]
    ran = run("archive", "event", record, "--what=deployed", "--comment", comment, "--key", office.key("ci"), *options)
    assert ran.code == run("archive", "report", *options, "--out", tmp_path / "register.csv").code == 0
    assert (tmp_path / "register.csv").read_text().count(signed) >= 2


@pytest.mark.parametrize("name", ["", " ", ";", "x" * 200, "Test product", "test CI"])
def test_a_name_that_is_empty_too_long_or_another_signers(tmp_path, office, name):
    record = office.copy("half", tmp_path)
    assert approve(office, record, "safety", name).code == 3
    assert not (record / "approvals" / "safety.dsse.json").exists()


def test_a_missing_archive_is_warned_of(tmp_path, office, caplog):
    record = office.copy("half", tmp_path)
    ran = approve(office, record, "safety", None, "approve", "--archive", tmp_path / "nowhere")
    assert (ran.code, "nowhere" in ran.err + caplog.text) == (0, True)


def test_a_record_of_format_1_does_not_take_a_name(office):
    record = releaserecord.verify(office.folder / "waiting", office.trust).record
    old = replace(record, content=record.content.but(format=1))
    with pytest.raises(Refusal, match="format 1 does not take `--for`"):
        _check_person(old, issue("Pipeline").signer, "Reviewer one", "approve")


def test_a_signer_who_has_left_is_refused(tmp_path, office):
    record = office.copy("half", tmp_path)
    for name in ("ci", "product", "safety"):
        shutil.copy(office.folder / f"{name}.crt", tmp_path)
    trust = tmp_path / "trust.yaml"
    trust.write_text(office.trust.read_text().replace("[safety.crt]", "[{certificate: safety.crt, until: 2020-01-01}]"))
    ran = office.approve(record, "safety", trust=trust)
    assert (ran.code, "2020-01-01" in ran.err + ran.out) == (3, True)
