"""Sign-offs that an issuer puts into the documents, and what each document alone then proves."""

from dataclasses import replace
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest
from blank import Blank
from other_programs import sign_with_pdfsig, sign_with_pyhanko
from pki import issue
from world import ANSWERS, save

import releaserecord
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.sign_off import field_name, read_field_name
from releaserecord.signing.folder import read_folder
from releaserecord.signing.sign_off import SignOff
from releaserecord.verification.adding import files_with
from releaserecord.verification.documents import verify_alone, verify_files
from releaserecord.workflows.steps.trust import load_trust

PDF, HTML = "record.pdf", "record.html"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Two records whose roles come from the trust file."""
    folder = tmp_path_factory.mktemp("collected")
    holders = {name: issue(name, use_rsa=True) for name in ("ci", "product", "safety", "stranger")}
    keys = {name: holder.save(folder / name) for name, holder in holders.items()}
    trust = folder / "trust.yaml"
    trust.write_text("issuers: [ci.crt]\napprovers: {product: [product.crt], safety: [safety.crt, ci.crt]}\n")
    records = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
        for name, roles in (("one", []), ("other", ["safety"])):
            releaserecord.build(save(folder, ANSWERS | {"sign_off": roles}), keys["ci"], folder / name, trust=trust)
            records.append(verify_files(read_folder(folder / name), load_trust(trust), datetime.now(UTC)))
    signers = {name: holder.signer for name, holder in holders.items()}
    return SimpleNamespace(keys=keys, signers=signers, trust=load_trust(trust), record=records[0], other=records[1])


def alone(world, name, data):
    return verify_alone(name, data, world.trust, datetime.now(UTC))


def own(world, role, decision="approve", key=None, until=None):
    return SignOff.make(world.signers[key or role], world.record.id, role, decision, "A reason.", until)


def signed_copy(world, field, key, record=None, sign=sign_with_pyhanko):
    return alone(world, PDF, sign((record or world.record).files[PDF], field, world.keys[key]))


def sign_offs_in(copy):
    return [*copy.sign_offs, *(each.sign_off for each in copy.uncollected)]


def collect(world, *sign_offs):
    record = world.record
    for sign_off in sign_offs:
        files = record.files | files_with(record, sign_off, world.signers["ci"])
        record = verify_files(files, world.trust, datetime.now(UTC))
    return record


def statuses(world, record):
    return {record.clearance.status, *(alone(world, name, record.files[name]).clearance.status for name in (PDF, HTML))}


def assert_not_authentic(world, sign_off, by="ci", match=None):
    files = files_with(world.record, sign_off, world.signers[by])
    for name in (PDF, HTML):
        with pytest.raises(NotAuthentic, match=match):
            alone(world, name, files[name])


def test_a_field_name_has_no_dot_and_gives_its_role_back():
    assert "." not in field_name("a.b %2E", "reject")
    assert read_field_name(field_name("a.b %2E", "reject")) == ("a.b %2E", "reject")
    assert [read_field_name(name) for name in ("issuer", "spare 1", "safety: maybe")] == [None, None, None]


def test_the_roles_of_the_trust_file_are_stored(world):
    assert (world.record.content.roles, world.other.content.roles) == (["product", "safety"], ["safety", "product"])


def test_signatures_of_other_programs_clear_only_once_collected(world):
    product = signed_copy(world, "product: approve", "product", sign=sign_with_pdfsig)
    both = signed_copy(world, "safety: approve", "safety", record=product)
    assert (both.clearance.status, both.clearance.obstacle, both.sign_offs) == ("awaiting", "uncollected", [])
    record = collect(world, *reversed(sign_offs_in(both)))
    assert statuses(world, record) == {"cleared"}
    assert record.files["approvals/product.pdf"] == product.files[PDF]
    assert record.files[HTML].count(b"releaserecord-issued-pdf") == 1
    assert [sign_off.name for sign_off in record.sign_offs] == ["safety", "product"]
    assert set(record.collectors.values()) == {"ci"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_rejection_with_no_reason_wins_beside_an_approval(world, order):
    (rejection,) = sign_offs_in(signed_copy(world, "safety: reject", "safety"))
    record = collect(world, own(world, "product"), *[own(world, "safety"), rejection][::order])
    assert statuses(world, record) == {"rejected"}
    assert len([name for name in record.files if name.startswith("approvals/")]) == 3
    with pytest.raises(Refusal, match="has signed"):
        files_with(record, own(world, "safety", "reject"), world.signers["safety"])


def test_another_programs_signature_does_not_hide_our_rejection(world):
    rejected = collect(world, own(world, "safety", "reject"))
    copy = signed_copy(world, "product: approve", "product", record=rejected)
    assert copy.clearance.status == "rejected"
    assert statuses(world, collect(world, *sign_offs_in(copy))) == {"rejected"}


def test_an_ended_sign_off(world):
    record = collect(world, own(world, "product"), own(world, "safety", until=date(2020, 1, 1)))
    assert statuses(world, record) == {"expired"}
    assert b"until 2020-01-01" in record.files[HTML]


@pytest.mark.parametrize("key", ["stranger", "product", "ci"])
def test_a_signer_who_does_not_hold_the_role(world, key):
    role = "safety" if key == "product" else "product"
    copy = signed_copy(world, f"{role}: approve", key)
    assert "does not name" in copy.uncollected[0].objection and not copy.clearance.cleared
    assert_not_authentic(world, copy.uncollected[0].sign_off, match="does not name")
    assert_not_authentic(world, own(world, role, key=key), match="does not name")


def test_the_issuer_who_also_holds_a_role_clears_nothing(world):
    (sign_off,) = sign_offs_in(signed_copy(world, "safety: approve", "ci"))
    assert statuses(world, collect(world, own(world, "product"), sign_off)) == {"not-cleared"}


def test_only_an_issuer_collects(world):
    assert_not_authentic(world, own(world, "safety"), by="product", match="as an issuer")


def test_a_signature_on_another_record(world):
    assert_not_authentic(world, *sign_offs_in(signed_copy(world, "safety: approve", "safety", record=world.other)))


def test_a_box_with_no_signature_behind_it(world):
    empty = replace(own(world, "safety"), evidence=b"PDF signature\n", issued_pdf=world.record.files[PDF])
    assert_not_authentic(world, empty)


@pytest.mark.parametrize("change", [{"decision": "approve"}, {"role": "product"}, {"comment": "Other words."}])
def test_a_box_that_says_something_other_than_its_evidence(world, change):
    (true,) = sign_offs_in(signed_copy(world, "safety: reject", "safety"))
    assert_not_authentic(world, replace(true, claim=true.claim.but(**change)))


def test_a_lone_document_takes_a_sign_off(world):
    for name in (PDF, HTML):
        lone = alone(world, name, world.record.files[name])
        files = files_with(lone, own(world, "safety"), world.signers["safety"])
        assert list(files) == [name]
        assert alone(world, name, files[name]).clearance.missing_roles == ["product"]
