"""Signed statements, and the sign-offs that they carry."""

import json
from base64 import b64decode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import ssh_key_fingerprint
from pki import issue

from releaserecord import NotAuthentic
from releaserecord.record.base import Complete
from releaserecord.record.documents.sign_off import SignOffClaim
from releaserecord.signing import dsse
from releaserecord.signing.sign_off import SignOff

HOLDER = issue("Signer")
SUBJECTS = [dsse.Subject("note.json", "ab" * 32)]


class Note(Complete):
    text: str
    previous: str | None = None


def envelope(holder=HOLDER):
    return dsse.sign(holder.signer, "note", SUBJECTS, Note(text="Grüße"))


@pytest.mark.parametrize("use_rsa", [False, True], ids=["P-256", "RSA"])
def test_a_statement_reads_back(use_rsa):
    holder = issue("Signer", by=issue("Root", ca=True), use_rsa=use_rsa)
    statement = dsse.unseal(envelope(holder), "note", "the note")
    assert (statement.subjects, statement.predicate(Note)) == (SUBJECTS, Note(text="Grüße"))
    assert (statement.predicate_type, statement.signature.chain) == ("urn:releaserecord:note:1", tuple(holder.chain))


def with_another_payload(outer):
    return outer | {"payload": dsse.encode(b64decode(outer["payload"]).replace(b"note.json", b"else.json"))}


SPOILERS = {
    "another payload": with_another_payload,
    "another signature": lambda outer: outer | {"signatures": json.loads(envelope(issue("Other")))["signatures"]},
    "two signatures": lambda outer: outer | {"signatures": outer["signatures"] * 2},
    "no signature": lambda outer: outer | {"signatures": []},
    "another payload type": lambda outer: outer | {"payloadType": "text/plain"},
    "an unsigned key": lambda outer: outer | {"approved": True},
    "text among the base64": lambda outer: outer | {"payload": "<>" + outer["payload"]},
    "another key id": lambda outer: outer | {"signatures": [outer["signatures"][0] | {"keyid": "SHA256:other"}]},
    "an empty key id": lambda outer: outer | {"signatures": [outer["signatures"][0] | {"keyid": ""}]},
    "an empty timestamp": lambda outer: outer | {"signatures": [outer["signatures"][0] | {"timestamp": ""}]},
}


@pytest.mark.parametrize("name", SPOILERS)
def test_a_spoiled_envelope(name):
    def spelt(outer):
        return json.dumps(outer, separators=(",", ":")).encode()

    outer = json.loads(envelope())
    dsse.unseal(spelt(outer), "note", "the note")
    with pytest.raises(NotAuthentic, match="the note"):
        dsse.unseal(spelt(SPOILERS[name](outer)), "note", "the note")


def test_the_key_id_is_the_fingerprint_that_ssh_gives():
    fingerprint = ssh_key_fingerprint(HOLDER.chain[0].public_key(), SHA256())
    assert json.loads(envelope())["signatures"][0]["keyid"] + "=" == f"SHA256:{dsse.encode(fingerprint)}"


def test_a_statement_of_one_kind_is_not_taken_for_another():
    with pytest.raises(NotAuthentic, match="another kind"):
        SignOff.read(envelope())


def test_a_sign_off_with_an_unknown_condition_is_not_read_without_it():
    class Conditional(SignOffClaim):
        only_on: str

    claim = Conditional(role="safety", decision="approve", comment="", signed_at="", only_on="weekdays")
    with pytest.raises(NotAuthentic, match="verify it with a later one"):
        SignOff.read(dsse.sign(HOLDER.signer, "sign-off", SUBJECTS, claim))


def test_a_sign_off_has_the_keys_that_format_1_had():
    def keys(data):
        statement = json.loads(b64decode(json.loads(data)["payload"]))
        return list(statement), list(statement["predicate"]), statement["predicateType"]

    stored = Path(__file__).parents[1] / "format-1/archive/entries/000001/record/approvals/safety.dsse.json"
    made = SignOff.make(HOLDER.signer, "ab" * 32, "safety", "approve", "")
    assert keys(made.evidence) == keys(stored.read_bytes())
