"""One system's part of the register's page. Every list is shown newest first."""

from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.pages.register.figures import compared, what_changed
from releaserecord.report.pages.register.register import Approval, Event, Listed, Step, System
from releaserecord.report.pages.register.register import Span as LiveSpan
from releaserecord.report.pages.register.spans import gaps_in, standards_in
from releaserecord.report.pages.register.words import (
    address_of,
    as_sentence,
    day,
    decided,
    notes_on,
    reason_sentence,
    status_word,
)
from releaserecord.report.words.prose import (
    Span,
    Text,
    bold,
    capitalised,
    code,
    joined,
    line,
    named,
    sentence,
    small,
    stacked,
    styled,
)

_COLOURS = {"cleared": "pass", "risk-accepted": "unproven", "awaiting": "unproven", "superseded": "quiet"}
_EVIDENCE = {
    "kept": "Its evidence is stored.",
    "partly erased": "Its evidence was partly erased.",
    "erased": "Its evidence was erased.",
}


def system_blocks(system: System, anchor: str, archive: str) -> list[Block]:
    """What was live when, how the releases compare, every attempt, and what else was noted."""
    heading = Heading(2, named(system.name), anchor)
    return [heading, *_spans(system, archive), *_releases(system), *_attempts(system, archive), *_other_events(system)]


def linked_version(listed: Listed, archive: str) -> Span:
    """The version, as a link to the stored PDF."""
    return Span((named(listed.version),), "a", {"href": address_of(listed, archive)})


def status_of(listed: Listed) -> Span:
    """The status, in its colour."""
    colour = _COLOURS.get(listed.status, "fail")
    return styled(f"status {colour}", status_word(listed))


def said(comment: str) -> Text:
    """A comment on a line of its own, or nothing."""
    if not comment:
        return ""
    return small("“", named(comment), "”")


def _spans(system: System, archive: str) -> list[Block]:
    heading = Heading(3, "What was live when")
    spans = [(span, listed) for listed in system.records for span in listed.spans]
    if not spans:
        return [heading, Paragraph("No deployment has been noted.", "quiet")]
    spans.sort(key=lambda pair: pair[0].deployed.number, reverse=True)
    columns = [
        Column("Version", 12, names_row=True),
        Column("Live, and on whose word", 28),
        Column("Cleared throughout?", 30),
        Column("Limits", label="Limits"),
    ]
    rows = [
        row(linked_version(listed, archive), _time_live(span), _throughout(span, listed), _limits_in(span, listed))
        for span, listed in spans
    ]
    return [heading, Table(columns, rows, "text cards")]


def _time_live(span: LiveSpan) -> Text:
    event = span.deployed
    days = f"{day(event.at)} to {day(span.ended.at)}" if span.ended else f"Since {day(event.at)}"
    return line(days, small("Noted by ", named(event.by), f" in entry {event.number}"), said(event.comment))


def _throughout(span: LiveSpan, listed: Listed) -> Text:
    lines: list[Text] = []
    if span.deployed.uncleared:
        lines.append(styled("fail", bold("Deployed uncleared")))
    for gap in gaps_in(span, listed):
        lines.append(line(styled("fail", bold(f"Not cleared {gap.days}")), small(as_sentence(gap.reason))))
    return stacked(*lines) if lines else styled("status pass", "Cleared throughout")


def _limits_in(span: LiveSpan, listed: Listed) -> Text:
    return line(sentence("; ".join(listed.limits)), *(small(as_sentence(text)) for text in standards_in(span)))


def _releases(system: System) -> list[Block]:
    if not system.steps:
        return []
    columns = [
        Column("Release", 12, names_row=True),
        Column("Figures", 32),
        Column("Limits", 26, label="Limits"),
        Column("What changed"),
    ]
    rows = [_release(step) for step in reversed(system.steps)]
    return [Heading(3, "From one release to the next"), Table(columns, rows, "text cards")]


def _release(step: Step) -> Row:
    version = line(named(step.after.version), small("after ", named(step.before.version)) if step.before else "")
    changes = stacked(*what_changed(step.changes)) if step.changes else styled("quiet", "The first release.")
    limits = stacked(*map(capitalised, step.after.limits))
    return row(version, _figures(step.after, step.before), limits, changes)


def _figures(listed: Listed, before: Listed | None) -> Text:
    return stacked(
        *(
            line(f"{name}: ", bold(shown), small(f"was {earlier}") if earlier else "")
            for name, shown, earlier in compared(listed, before)
        )
    )


def _attempts(system: System, archive: str) -> list[Block]:
    """A review is shown under each release on which it bears."""
    rows = []
    for listed in reversed(system.records):
        if not listed.review_of:
            rows.append(_attempt(listed, archive))
            rows += [_attempt(review, archive) for review in reversed(listed.reviews)]
    if not rows:
        return []
    columns = [
        Column("Version", 22, names_row=True),
        Column("Verdict", 11, label="Verdict"),
        Column("Status", 27, label="Status"),
        Column("Signatures"),
    ]
    return [Heading(3, "Every attempt"), Table(columns, rows, "text cards")]


def _attempt(listed: Listed, archive: str) -> Row:
    entry = small(f"entry {listed.number}, {day(listed.added_at)}")
    name = line("Review of " if listed.is_review else "", linked_version(listed, archive))
    version = line(name, entry, small("record ", code(listed.record[:12])))
    verdict: Text = "Unread"
    if listed.verdict:
        verdict = styled(f"status {listed.verdict}", listed.verdict.capitalize())
    return row(version, verdict, _standing(listed), _signatures(listed), style="review" if listed.is_review else None)


def _standing(listed: Listed) -> Text:
    parts: list[Text] = [joined(", ", [status_of(listed), listed.state])]
    if listed.status != "cleared":
        parts.append(small(reason_sentence(listed)))
    if listed.is_review:
        parts += [small(f"{name}: {shown}") for name, shown, _ in compared(listed, None)]
    if listed.evidence_state:
        parts.append(small(_EVIDENCE[listed.evidence_state]))
    return line(*parts, *(small(sentence(note)) for note in notes_on(listed)))


def _signatures(listed: Listed) -> Text:
    lines = [_approval(approval) for approval in listed.approvals]
    if listed.issuer:
        lines.append(small("Issued by ", named(listed.issuer), f", {day(listed.issued_at)}"))
    return stacked(*lines)


def _approval(approval: Approval) -> Text:
    return line(named(approval.name), " ", decided(approval), said(approval.comment))


def _other_events(system: System) -> list[Block]:
    starts = {span.deployed.number for listed in system.records for span in listed.spans}
    rows = [_event(event) for event in reversed(system.events) if event.number not in starts]
    if not rows:
        return []
    columns = [Column("When, in UTC", 22, names_row=True), Column("What", 30), Column("On whose word")]
    return [Heading(3, "What else was noted"), Table(columns, rows, "text cards")]


def _event(event: Event) -> Row:
    when = line(event.at.replace("T", " ").removesuffix("Z"), small(f"entry {event.number}"))
    what = line(named(event.version), f" was {event.what}", small("record ", code(event.record[:12])))
    return row(when, what, line("Noted by ", named(event.by), said(event.comment)))
