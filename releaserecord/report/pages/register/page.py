"""The register as one page: what needs attention or is due, what is live, the exceptions, each system, the checks."""

from releaserecord.report.layout.blocks import (
    Block,
    Bullets,
    Column,
    Fact,
    Facts,
    Group,
    Heading,
    Masthead,
    Paragraph,
    Row,
    Table,
    row,
)
from releaserecord.report.layout.document import web_page
from releaserecord.report.pages.register.matters import Matter, matters_in
from releaserecord.report.pages.register.register import Listed, Register, System
from releaserecord.report.pages.register.spans import gaps_in
from releaserecord.report.pages.register.system import linked_version, said, status_of, system_blocks
from releaserecord.report.pages.register.words import as_sentence, day
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import Text, bold, code, joined, line, link, named, sentence, small, styled

TITLE = "Release register"
_CHECKED = (
    "Checked: the order and links of the entries, and who signed the newest. For each record: its stored files, "
    "against its entry's digests; its figures, against its counts; each signer, against the reader's trust file, at "
    "their proven time; and all that bears on its clearance."
)
_NOT_CHECKED = (
    "Not checked: the signatures inside the linked PDFs, and the rows behind the counts. “releaserecord verify” "
    "checks those, and “releaserecord archive verify” checks every stored file."
)
_EARLIER_DAYS = (
    "Whether a release was cleared on an earlier day follows the copy of the trust file in the newest issuer's entry "
    "by then. Every day is in UTC."
)
_WHOSE_WORD = (
    "A sign-off's date is its signer's own claim. What is live is the word of whoever noted it. An attempt or a "
    "deployment that was never archived is not here. This page is not signed: to rely on it, make it again."
)


def register_html(register: Register, archive: str) -> bytes:
    """`archive` is the way from the page's folder to the archive's."""
    blocks: list[Block] = [*_opening(register), *_matters(register, archive), *_live(register, archive)]
    blocks += _exceptions(register, archive)
    for index, system in enumerate(register.systems):
        blocks += system_blocks(system, _anchor(index), archive)
    blocks += _what_was_checked(register)
    return web_page(TITLE, register.made_at, [Group(blocks, "register")], "register.css").encode()


def _anchor(index: int) -> str:
    return f"system-{index + 1}"


def _opening(register: Register) -> list[Block]:
    counts = f"{plural(len(register.records), 'record')} of {plural(len(register.systems), 'system')}"
    made = f"As of {register.made_at.replace('T', ' ').replace('Z', ' UTC')}"
    blocks: list[Block] = [Masthead(TITLE, made, register.only_system or "All systems", "", "")]
    checked = link("checked", "What was checked")
    judged = "as they stood on that day" if register.as_of else "as the reader's trust file judges them"
    about = f"{counts}, {judged}. Each version links to its PDF. "
    blocks.append(Paragraph(line(about, checked), "quiet"))
    if register.as_of:
        blocks.append(Paragraph(as_sentence(str(register.as_of)), "quiet"))
    if register.stand_in:
        blocks.append(Paragraph(line(bold("Warning. "), sentence(str(register.stand_in))), "alert fail"))
    return blocks


def _matters(register: Register, archive: str) -> list[Block]:
    """What needs attention, and then what is due."""
    matters = matters_in(register)
    now = [_matter(matter, archive) for matter in matters if matter.last_day is None]
    soon = [_matter(matter, archive) for matter in matters if matter.last_day]
    due = f"Due in the 30 days after {register.as_of.day}" if register.as_of else "Due in the next 30 days"
    return [
        Heading(2, f"Needs attention on {register.as_of.day}" if register.as_of else "Needs attention"),
        _table_of("Status", now) if now else Paragraph("Nothing needs attention."),
        Heading(2, due),
        _table_of("When", soon) if soon else Paragraph("Nothing is due."),
    ]


def _table_of(first: str, rows: list[Row]) -> Table:
    return Table(
        [Column(first, 22, names_row=True), Column("What, and why", 46), Column("Who acts")], rows, "text cards"
    )


def _matter(matter: Matter, archive: str) -> Row:
    who = line(bold(named(matter.who)), small(as_sentence(matter.action)))
    subject = _release_name(matter.about, archive) if matter.about else None
    why = small(as_sentence(matter.why))
    if matter.last_day:
        return row(f"By {matter.last_day}", line(joined(". ", [subject, matter.what]), why), who)
    status = styled("fail" if matter.is_grave else "unproven", bold(matter.what))
    return row(status, line(subject, why) if subject else as_sentence(matter.why), who)


def _release_name(listed: Listed, archive: str) -> Text:
    return line("Review of " if listed.is_review else "", named(listed.system), " ", linked_version(listed, archive))


def _exceptions(register: Register, archive: str) -> list[Block]:
    """What asks nothing of anyone now, but an auditor must not miss."""
    items: list[Text] = []
    for listed in register.records:
        name = _release_name(listed, archive)
        for event in listed.deployed_uncleared:
            noted = f" on {day(event.at)}, as noted by "
            why = small(as_sentence(f"not cleared then: {event.uncleared}"))
            items.append(
                line(name, " was ", bold("deployed uncleared"), noted, named(event.by), said(event.comment), why)
            )
        if days := [gap.days for span in listed.spans for gap in gaps_in(span, listed)]:
            items.append(line(name, " ran ", bold("without clearance"), f" {', and '.join(days)}."))
    items += map(named, register.disowned.values())
    if not items:
        return []
    return [Heading(2, "Exceptions on record"), Bullets(items)]


def _live(register: Register, archive: str) -> list[Block]:
    if not register.systems:
        return []
    columns = [Column("System", 30, names_row=True), Column("Live version", 22), Column("Since, and on whose word")]
    rows = []
    for index, system in enumerate(register.systems):
        rows.append(row(link(_anchor(index), named(system.name)), *_live_cells(system, archive)))
    return [Heading(2, "What is live"), Table(columns, rows, "text cards")]


def _live_cells(system: System, archive: str) -> list[Text]:
    for listed in system.records:
        if listed.live and listed.deployed:
            event = listed.deployed
            since = line(f"Since {day(event.at)}, noted by ", named(event.by), said(event.comment))
            return [line(linked_version(listed, archive), _standing(listed)), since]
    return [styled("quiet", "None is noted as live"), ""]


def _standing(listed: Listed) -> Text:
    """With the days on which it would change, however far off they are."""
    last_day = listed.clearance.until if listed.clearance and listed.cleared else None
    status = small(status_of(listed), f" until {last_day}" if last_day else "")
    return line(status, small(f"Review due by {listed.review_due}") if listed.review_due else "")


def _what_was_checked(register: Register) -> list[Block]:
    held_to = "None, so entries that were cut from the end would not be found."
    if register.head_checked:
        held_to = "The archive holds it. Any cut among the entries after it would not be found."
    facts = [
        Fact("Entries", f"{register.entries:,}"),
        Fact("Head digest", code(register.head or "none")),
        Fact("Head kept elsewhere", held_to),
    ]
    return [
        Heading(2, "What was checked", "checked"),
        Bullets([_CHECKED, _NOT_CHECKED, _EARLIER_DAYS, _WHOSE_WORD]),
        Facts(facts),
    ]
