"""The words that the register's page, its table and `archive list` share."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

from releaserecord.report.pages.register.register import Approval, Listed
from releaserecord.report.words.clearance import PAST_TENSE, clearance_text
from releaserecord.report.words.prose import sentence


def day(time: str) -> str:
    """The date of a time such as `2026-03-02T12:00:00Z`."""
    return time.partition("T")[0] or "undated"


def reason(listed: Listed) -> str:
    """Why the record has its status, as a clause with no capital or full stop."""
    if listed.clearance is None:
        return listed.problem or ""
    if listed.status == "superseded":
        return "a later record was archived before every role had signed this one"
    return clearance_text(listed.clearance)


def reason_sentence(listed: Listed) -> str:
    """`reason` for a document."""
    return as_sentence(reason(listed))


def as_sentence(clause: str) -> str:
    """A clause for a document, with quotation marks where a terminal has backticks."""
    return sentence(re.sub("`([^`]*)`", r"“\1”", clause))


def status_word(listed: Listed) -> str:
    """As `Not cleared`."""
    return listed.status.replace("-", " ").capitalize()


def notes_on(listed: Listed) -> list[str]:
    """What stands beside a record's status, in a few words each."""
    notes = []
    if listed.is_disowned:
        notes.append("disowned")
    if listed.deployed_uncleared:
        notes.append("deployed uncleared")
    if not listed.history_shown:
        notes.append("history not shown")
    return notes


def decided(approval: Approval) -> str:
    """What follows an approver's name, such as `approved for safety, 2026-03-02, until 2027-06-30`."""
    words = f"{PAST_TENSE[approval.decision]} for {approval.role}, {day(approval.signed_at)}"
    if approval.until:
        return f"{words}, until {approval.until}"
    return words


def pdf_of(listed: Listed, archive: str) -> str:
    """The path of the stored PDF, where `archive` is the way from the register's file to the archive."""
    return str(PurePosixPath(archive, listed.folder, "record.pdf"))


def address_of(listed: Listed, archive: str) -> str:
    """`pdf_of` as a relative address. Quoting keeps a folder's name from being read as a scheme or a fragment."""
    return quote(pdf_of(listed, archive), errors="surrogateescape")
