"""One system's part of the register's page. Every list is shown newest first."""

from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.pages.register.register import Approval, Listed, Step, System
from releaserecord.report.pages.register.words import HISTORY_NOT_SHOWN, address_of, day, decided, reason_sentence
from releaserecord.report.words.changes import changes_in_full, changes_sentence
from releaserecord.report.words.prose import Span, Text, code, joined, line, named, sentence, small, stacked, styled

_COLOURS = {"cleared": "pass", "risk-accepted": "unproven", "awaiting": "unproven", "superseded": "quiet"}


def system_blocks(system: System, anchor: str, archive: str) -> list[Block]:
    """What was live when, every attempt, and what changed between releases."""
    heading = Heading(2, named(system.name), anchor)
    return [heading, *_events(system), *_attempts(system, archive), *_changes(system)]


def linked_version(listed: Listed, archive: str) -> Span:
    """The version, as a link to the stored PDF."""
    return Span((named(listed.version),), "a", {"href": address_of(listed, archive)})


def status_of(listed: Listed) -> Span:
    """The status, in its colour."""
    colour = _COLOURS.get(listed.status, "fail")
    return styled(f"status {colour}", listed.status.replace("-", " ").capitalize())


def said(comment: str) -> Text:
    """A comment on a line of its own, or nothing."""
    if not comment:
        return ""
    return small("“", named(comment), "”")


def _events(system: System) -> list[Block]:
    heading = Heading(3, "What was live when")
    if not system.events:
        return [heading, Paragraph("No deployment has been noted.", "quiet")]
    columns = [Column("When, in UTC", 22, names_row=True), Column("What", 30), Column("On whose word")]
    rows = []
    for event in reversed(system.events):
        when = line(event.at.replace("T", " ").removesuffix("Z"), small(f"entry {event.number}"))
        what = line(named(event.version), f" was {event.what}", small("record ", code(event.record[:12])))
        rows.append(row(when, what, line("Noted by ", named(event.by), said(event.comment))))
    return [heading, Table(columns, rows, "text cards")]


def _attempts(system: System, archive: str) -> list[Block]:
    if not system.records:
        return []
    columns = [
        Column("Version", 22, names_row=True),
        Column("Verdict", 11, label="Verdict"),
        Column("Status", 27, label="Status"),
        Column("Signatures"),
    ]
    rows = [_attempt(listed, archive) for listed in reversed(system.records)]
    return [Heading(3, "Every attempt"), Table(columns, rows, "text cards")]


def _attempt(listed: Listed, archive: str) -> Row:
    entry = small(f"entry {listed.number}, {day(listed.added_at)}")
    version = line(linked_version(listed, archive), entry, small("record ", code(listed.record[:12])))
    verdict: Text = "Unread"
    if listed.verdict:
        verdict = styled(f"status {listed.verdict}", listed.verdict.capitalize())
    return row(version, verdict, _standing(listed), _signatures(listed))


def _standing(listed: Listed) -> Text:
    parts: list[Text] = [joined(", ", [status_of(listed), listed.state])]
    if listed.status != "cleared":
        parts.append(small(reason_sentence(listed)))
    if not listed.history_shown:
        parts.append(small(sentence(HISTORY_NOT_SHOWN)))
    return line(*parts)


def _signatures(listed: Listed) -> Text:
    lines = [_approval(approval) for approval in listed.approvals]
    if listed.issuer:
        lines.append(small("Issued by ", named(listed.issuer), f", {day(listed.issued_at)}"))
    return stacked(*lines)


def _approval(approval: Approval) -> Text:
    return line(named(approval.name), " ", decided(approval), said(approval.comment))


def _changes(system: System) -> list[Block]:
    if not system.steps:
        return []
    columns = [Column("Release", 22, names_row=True), Column("What changed")]
    rows = [_step(step) for step in reversed(system.steps)]
    return [Heading(3, "From one release to the next"), Table(columns, rows, "text cards")]


def _step(step: Step) -> Row:
    versions = line(named(step.after.version), small("after ", named(step.before.version)))
    changes = changes_in_full(step.changes) or [changes_sentence(step.changes)]
    return row(versions, stacked(*map(sentence, changes)))
