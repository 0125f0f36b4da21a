"""The words that the register's page, its table and `archive list` share."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote

from releaserecord.record.documents.sign_off import Decision
from releaserecord.report.pages.register.register import Approval, Listed
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.prose import sentence

_DECIDED: dict[Decision, str] = {"approve": "approved", "reject": "rejected", "accept-risk": "accepted the risk"}
HISTORY_NOT_SHOWN = "history not shown"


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
    """`reason` for a document, with quotation marks where a terminal has backticks."""
    return sentence(re.sub("`([^`]*)`", r"“\1”", reason(listed)))


def decided(approval: Approval) -> str:
    """What follows an approver's name, such as `approved for safety, 2026-03-02, until 2027-06-30`."""
    words = f"{_DECIDED[approval.decision]} for {approval.role}, {day(approval.signed_at)}"
    if approval.until:
        return f"{words}, until {approval.until}"
    return words


def pdf_of(listed: Listed, archive: str) -> str:
    """The path of the stored PDF, where `archive` is the way from the register's file to the archive."""
    return str(PurePosixPath(archive, listed.folder, "record.pdf"))


def address_of(listed: Listed, archive: str) -> str:
    """`pdf_of` as a relative address. Quoting keeps a folder's name from being read as a scheme or a fragment."""
    return quote(pdf_of(listed, archive), errors="surrogateescape")
