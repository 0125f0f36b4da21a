"""Format 1 is frozen. These samples are never regenerated, and every later version must verify them."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from releaserecord.archive.chain import check_files, read_entries
from releaserecord.seal.trust_file import load_trust
from releaserecord.seal.verified import verify_path

SAMPLES = Path(__file__).with_name("format-1")
TRUST = load_trust(SAMPLES / "trust.yaml")
WHILE_VALID = datetime(2030, 1, 1, tzinfo=UTC)
HEAD = "2aaad386e00d42a7fe4370ff4f6ee28b8b62fe2c4b19c435931a04e2d1d70aeb"


@pytest.mark.parametrize("file", ["", "record.pdf", "record.html"])
def test_the_approved_record(file):
    record = verify_path(SAMPLES / "record" / file, TRUST, WHILE_VALID)
    assert (record.verdict, record.clearance.status, record.timestamped) == ("pass", "cleared", True)
    assert [sign_off.role for sign_off in record.sign_offs] == ["product", "safety"]


@pytest.mark.parametrize("file", ["", "handoff.pdf", "handoff.html"])
def test_the_handoff(file):
    handoff = verify_path(SAMPLES / "handoff" / file, TRUST, WHILE_VALID)
    assert (handoff.kind, len(handoff.content["log"]["open"])) == ("handoff", 20)


def test_the_archive_and_each_record_in_it():
    entries = read_entries(SAMPLES / "archive", TRUST, WHILE_VALID, HEAD)
    check_files(SAMPLES / "archive", entries)
    folders = [SAMPLES / "archive" / entry.folder for entry in entries]
    records = [
        verify_path(folder / "record", load_trust(folder / "trust/trust.yaml"), WHILE_VALID) for folder in folders
    ]
    assert [(record.verdict, record.clearance.status) for record in records] == [
        ("fail", "rejected"),
        ("pass", "cleared"),
    ]
