"""Format 3 is frozen. These samples are never regenerated, and every later version must verify them."""

import json
import shutil

import pytest
import yaml
from frozen import EVIDENCE_AGREES, Archived, known_head, read, samples_of
from passkeys import Authenticator
from world import run

from releaserecord.assess import methods

SAMPLES = samples_of(3)
HEAD = known_head(SAMPLES)
ROUTER = Archived(SAMPLES, "router", entry=1, verdict="pass", status="cleared", exit_code=0)
REJECTED = Archived(SAMPLES, "rejected", entry=3, verdict="fail", status="withdrawn", exit_code=4)
ACCEPTED = Archived(SAMPLES, "accepted", entry=5, verdict="unproven", status="expired", exit_code=4)
ASSISTANT = Archived(SAMPLES, "assistant", entry=10, verdict="pass", status="cleared", exit_code=0)
AWAITING = Archived(SAMPLES, "awaiting", entry=15, verdict="pass", status="awaiting", exit_code=4)
RECORDS = [
    ROUTER,
    REJECTED,
    ACCEPTED,
    Archived(SAMPLES, "failed-review", entry=8, verdict="fail", status="awaiting", exit_code=4),
    Archived(SAMPLES, "review", entry=9, verdict="pass", status="cleared", exit_code=0),
    ASSISTANT,
    Archived(SAMPLES, "stolen", entry=12, verdict="unproven", status="not-cleared", exit_code=4),
    AWAITING,
]
SIGN_OFFS = {
    "router": [
        ("safety", "approve", "Made-up reviewer; Made-up deputy, with the key of Made-up safety", ""),
        ("legal", "approve", "Made-up legal", ""),
    ],
    "rejected": [("legal", "reject", "Made-up legal", "Made up: the ratings are too low.")],
    "accepted": [
        ("safety", "accept-risk", "Made-up safety", "Made up: only for two weeks."),
        ("security", "accept-risk", "Made-up security lead", 'Made up: "naïve" \\ 😀 on two lines.'),
    ],
    "review": [("safety", "approve", "Made-up safety", ""), ("legal", "approve", "Made-up legal", "")],
    "assistant": [
        ("safety", "approve", "Made-up safety lead", "Made up: signed in a browser."),
        ("security", "approve", "Made-up security", ""),
    ],
    "awaiting": [
        ("security", "approve", "Made-up security", "Made up: signed in another program."),
        ("legal", "approve", "Made-up legal", ""),
    ],
}
each_record = pytest.mark.parametrize("sample", RECORDS, ids=lambda sample: sample.name)


@pytest.fixture(autouse=True)
def before_the_next_review(clock):
    clock("2027-02-01")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "samples")


def record_in(copy, sample):
    return copy / sample.record.relative_to(SAMPLES)


def trust_keys():
    return yaml.safe_load((SAMPLES / "trust.yaml").read_text())


def sign_offs_in(found):
    return [(one["role"], one["decision"], one["name"], one["comment"]) for one in found["signatures"]["sign_offs"]]


@each_record
def test_each_folder_with_the_evidence_in_the_archive(sample):
    assert json.loads((sample.record / "record.json").read_text())["format"] == 3
    found = sample.verify_as_expected("--evidence", sample.record.parent / "evidence")
    assert EVIDENCE_AGREES in found["checked"]
    assert found["recomputation"]["recomputed"]["verdict"] == sample.verdict


@each_record
@pytest.mark.parametrize("file", ["record.pdf", "record.html"])
def test_each_document_alone(sample, file):
    assert sign_offs_in(sample.verify_as_expected(file=file)) == SIGN_OFFS.get(sample.name, [])


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_the_handoff(file):
    ran = read(SAMPLES, "verify", SAMPLES / "handoff" / file)
    assert (ran.code, ran.json["kind"], ran.json["record_cleared"]) == (0, "handoff", True)


def test_the_archive_with_its_head():
    ran = read(SAMPLES, "archive", "verify", "--head", HEAD)
    assert (ran.code, ran.json["entries"], ran.json["head"], ran.json["disowned"]) == (0, 15, HEAD, [12, 13])
    assert "erased_evidence" not in ran.json


def test_what_the_archive_lists():
    listed = sorted(read(SAMPLES, "archive", "list").json, key=lambda row: row["number"])
    assert [(row["number"], row["verdict"], row["status"]) for row in listed] == [
        (sample.entry, sample.verdict, sample.status) for sample in RECORDS
    ]
    assert [row["number"] for row in listed if row["live"]] == [ROUTER.entry, ASSISTANT.entry]
    assert [row["number"] for row in listed if row["deployed_uncleared"]] == [REJECTED.entry]


@pytest.mark.parametrize(
    ("sample", "day", "status", "live"),
    [
        (ROUTER, "2026-11-01", "not-cleared", False),
        (ROUTER, "2026-11-22", "cleared", True),
        (ROUTER, "2026-11-23", "not-cleared", True),
        (ROUTER, "2026-12-07", "cleared", True),
        (REJECTED, "2026-11-15", "rejected", True),
        (REJECTED, "2026-11-16", "withdrawn", False),
        (ACCEPTED, "2026-11-30", "risk-accepted", True),
        (ACCEPTED, "2026-12-01", "expired", True),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_earlier_day(sample, day, status, live):
    found = read(SAMPLES, "verify", sample.record / "record.html", "--as-of", day).json
    assert (found["clearance"]["status"], found["live"]) == (status, live)


def test_the_next_review_is_due_180_days_after_the_one_that_restored(clock):
    for day, exit_code in [("2027-06-05", 0), ("2027-06-06", 4)]:
        clock(day)
        assert read(SAMPLES, "verify", ROUTER.record / "record.html").code == exit_code


def test_the_timestamp_proves_that_the_passkey_signed_before_its_until(copy):
    verify = ["verify", ASSISTANT.record / "record.html", "--no-archive"]
    assert read(SAMPLES, *verify).code == 0

    (copy / "trust.yaml").write_text(json.dumps(trust_keys() | {"timestamp_authorities": []}))
    ran = read(copy, *verify)
    assert (ran.code, "`safety` is not proven to be from before" in ran.json["clearance"]["reason"]) == (4, True)


def test_a_record_takes_sign_offs_and_the_archive_new_entries(copy, tmp_path):
    for name in ("ci", "counsel"):
        assert run("keygen", copy / name, "--name", f"New {name}", "--no-passphrase").code == 0
    passkey = Authenticator("New safety lead")
    passkey.save(copy / "new.passkey")
    keys = trust_keys()
    keys["issuers"].append("ci.crt")
    keys["approvers"]["safety"].append("new.passkey")
    keys["approvers"]["counsel"] = ["counsel.crt"]
    (copy / "trust.yaml").write_text(json.dumps(keys))
    record = shutil.copytree(AWAITING.record, tmp_path / "record")

    def sign(key, *words):
        ran = run(*words, "--trust", copy / "trust.yaml", "--key", copy / f"{key}.pem")
        assert ran.code == 0, ran

    sign("ci", "collect", record, passkey.sign_off(record, tmp_path / "saved.signoff", "safety"))
    sign("counsel", "approve", record, "--role", "counsel", "--decision", "approve")
    sign("ci", "archive", "event", record, "--what", "deployed")
    sign("ci", "archive", "renew")
    found = read(copy, "verify", record).json
    assert (found["cleared"], found["live"]) == (True, True)
    assert read(copy, "archive", "verify", "--head", HEAD).json["entries"] == 18


@pytest.mark.parametrize(
    ("sample", "file"),
    [
        (REJECTED, "record.json"),
        (REJECTED, "record.pdf"),
        (REJECTED, "record.html"),
        (ACCEPTED, "approvals/security.signoff"),
        (AWAITING, "approvals/security.pdf"),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_altered_byte_of_a_record_is_caught(copy, sample, file):
    alter_a_byte(record_in(copy, sample) / file)
    assert read(SAMPLES, "verify", record_in(copy, sample)).code == 5
    assert read(copy, "archive", "verify").code == 5


def test_an_altered_byte_of_the_evidence_is_caught(copy):
    evidence = record_in(copy, ROUTER).parent / "evidence"
    alter_a_byte(evidence / "1/tickets.csv")
    assert read(SAMPLES, "verify", ROUTER.record / "record.html", "--evidence", evidence).code == 5
    assert read(copy, "archive", "verify").code == 5


def alter_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_later_version_verifies_the_widest_record_with_its_evidence(later_version):
    evidence = ASSISTANT.record.parent / "evidence"
    assert read(SAMPLES, "check", evidence / "bundle.yaml").code == 3
    found = ASSISTANT.verify_as_expected("--evidence", evidence, file="record.html")
    recomputation = found["recomputation"]
    assert recomputation["recomputed"]["methods"] == methods.current() > recomputation["stored"]["methods"]
    assert EVIDENCE_AGREES in found["checked"]
