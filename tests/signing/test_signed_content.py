"""Documents that a trusted issuer signed correctly, whatever they say."""

import json
from base64 import b64decode
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar

import pytest
from blank import Blank
from pki import issue, trust_in
from world import ANSWERS, E, edit, run

import releaserecord
from releaserecord import NotAuthentic
from releaserecord.assess import methods
from releaserecord.record.base import FORMAT
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.types import DOCUMENT_TYPES
from releaserecord.signing.fields import all_fields
from releaserecord.verification.documents import as_record, verify_files, verify_path
from releaserecord.workflows.steps import sealing
from releaserecord.workflows.steps.sealing import issued_by, seal
from releaserecord.workflows.steps.writing import write_folder

ISSUER = issue("CI")
UNPROVEN = edit(ANSWERS, {E + "gates.0.at_most": "2%"})


@dataclass
class Forged:
    """Content that no model would hold."""

    keys: dict
    issued_at: str
    name = "record"
    artifacts = ()
    format = FORMAT

    def to_json(self):
        return self.keys


def sealed(content):
    return seal(content, ISSUER.signer, lambda content, document_id: Blank())


def forged(changes):
    figures = releaserecord.check(UNPROVEN).to_json()
    issued = issued_by(ISSUER.signer)
    sound = figures | {"evidence": []} | issued | {"issuer": issued["issuer"].to_json()}
    keys = edit(sound, changes)
    fields = all_fields(Record.from_json(json.dumps(sound | {"verdict": keys["verdict"]})))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sealing, "all_fields", lambda content: fields)
        return sealed(Forged(keys, issued["issued_at"]))


def verified(files):
    return verify_files(files, trust_in(ISSUER), datetime.now(UTC))


def verify(folder, files, file=""):
    ISSUER.save(folder / "ci")
    if not (folder / "r").exists():
        write_folder(folder / "r", files)
    return run("verify", folder / "r" / file, "--trust", folder / "ci.crt", "--format", "json")


def test_with_nothing_changed_it_is_authentic_so_the_tests_below_can_fail():
    record = as_record(verified(forged({})))
    assert (record.verdict, record.revised) == ("unproven", [])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"verdict": "pass"}, "a figure is wrong: verdict is 'pass' in the record, but 'unproven' when recomputed"),
        ({"gates.1.bound": 0.37427}, r"a figure is wrong: gates\[1\].bound"),
        ({"bundle." + E + "counts.wrong": 3}, "evidence is not sound"),
        ({"methods": 1000}, "format or methods are unknown to this version; verify it with a later one"),
        ({"format": FORMAT + 1}, "format or methods are unknown to this version; verify it with a later one"),
        ({"bundle." + E + "gates.0.metric": "charm"}, "`charm` is unknown to this version; verify it with a later one"),
        ({"bundle.release.veto": True}, "`bundle.release.veto` is unknown to this version; verify it with a later one"),
        ({E + "metrics.charm": {"value": 1}}, "metrics.charm .* unknown to this version; verify it with a later one"),
        ({"issuer.name": "Someone else"}, "not about this record"),
    ],
    ids=str,
)
def test_a_correctly_signed_record_that_does_not_hold(tmp_path, changes, words):
    files = forged(changes)
    with pytest.raises(NotAuthentic, match=words):
        verified(files)
    assert [verify(tmp_path, files, file).code for file in ("", "record.pdf", "record.html")] == [5] * 3


def test_after_a_fix_to_the_methods_the_worse_verdict_decides(tmp_path, monkeypatch):
    passed = {"verdict": "pass", "gates.0.status": "pass"}
    files, with_another_fault = forged(passed), forged(passed | {"gates.1.bound": 0.37427})
    fix = methods.MethodChange(methods.current() + 1, lambda fresh: [("gates", 0)])
    monkeypatch.setattr(methods, "CHANGES", [*methods.CHANGES, fix])
    assert {difference.place for difference in as_record(verified(files)).revised} == {
        ("verdict",),
        ("gates", 0, "status"),
    }
    ran = verify(tmp_path, files)
    assert (ran.code, ran.json["verdict"], ran.json["recomputation"]["stored"]["verdict"]) == (4, "unproven", "pass")
    with pytest.raises(NotAuthentic, match="a figure is wrong"):
        verified(with_another_fault)


class Notice(Content):
    name: ClassVar[str] = "notice"
    bundle: str


def notice():
    return Notice(format=FORMAT, bundle="A key that records have too.", **issued_by(ISSUER.signer))


def test_one_line_adds_a_kind_of_document(tmp_path, monkeypatch):
    content = notice()
    write_folder(tmp_path / "n", sealed(content))

    def read(file):
        return verify_path(tmp_path / "n" / file, trust_in(ISSUER), datetime.now(UTC))

    with pytest.raises(NotAuthentic, match=r"urn:releaserecord:notice:1.*verify it with a later one"):
        read("notice.pdf")
    monkeypatch.setitem(DOCUMENT_TYPES, "notice", Notice)
    assert [read(file).content for file in ("", "notice.pdf", "notice.html")] == [content] * 3
    with pytest.raises(NotAuthentic, match="this is a notice, not a record"):
        as_record(read(""))


def test_the_signed_type_decides_the_kind_and_a_name_does_not(tmp_path, monkeypatch):
    monkeypatch.setitem(DOCUMENT_TYPES, "notice", Notice)
    renamed = {name.replace("notice", "record"): data for name, data in sealed(notice()).items()}
    with pytest.raises(NotAuthentic, match="not part of the notice"):
        verified(renamed)
    write_folder(tmp_path / "n", renamed)
    assert verify_path(tmp_path / "n/record.pdf", trust_in(ISSUER), datetime.now(UTC)).kind == "notice"


def test_the_statement_repeats_the_verdict_for_other_tools():
    files = sealed(Record.from_json(forged({})["record.json"]))
    predicate = json.loads(b64decode(json.loads(files["record.dsse.json"])["payload"]))["predicate"]
    assert (list(predicate), predicate["verdict"]) == (["certificates", "issued_at", "verdict"], "unproven")
