"""The register as one page: what needs attention, what is live, each system, and what was checked."""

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
    Table,
    row,
)
from releaserecord.report.layout.document import web_page
from releaserecord.report.pages.register.register import Listed, Register, System
from releaserecord.report.pages.register.system import linked_version, said, status_of, system_blocks
from releaserecord.report.pages.register.words import day, reason_sentence
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import Text, bold, code, line, link, named, sentence, small, styled

TITLE = "Release register"
_OPEN_MATTERS = ("unverified", "expired", "awaiting")
_CHECKED = (
    "Checked: the order and links of the entries, and who signed the newest. For each record: its stored JSON and "
    "signatures, against its entry's digests; each signer, against the reader's trust file, at their proven time; "
    "and roles, standards, rejections and withdrawals."
)
_NOT_CHECKED = (
    "Not checked: the figures, the linked PDFs, and whether a record's history is complete. Each verdict is the one "
    "that its issuer signed. “releaserecord verify” recomputes a record's figures and checks its pages, and "
    "“releaserecord archive verify” checks every stored file."
)
_WHOSE_WORD = (
    "A sign-off's date is its signer's own claim. What is live is the word of whoever noted it. An attempt or a "
    "deployment that was never archived is not here. This page is not signed: to rely on it, make it again."
)


def register_html(register: Register, archive: str) -> bytes:
    """`archive` is the way from the page's folder to the archive's."""
    blocks: list[Block] = [*_opening(register), *_attention(register, archive), *_live(register, archive)]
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
        blocks.append(Paragraph(sentence(str(register.as_of)), "quiet"))
    if register.stand_in:
        blocks.append(Paragraph(line(bold("Warning. "), sentence(str(register.stand_in))), "alert fail"))
    if register.warning:
        blocks.append(Paragraph(line(bold("Warning. "), sentence(register.warning)), "alert fail"))
    return blocks


def _attention(register: Register, archive: str) -> list[Block]:
    heading = Heading(2, "Needs attention")
    matters = [listed for listed in register.records if _needs_attention(listed)]
    if not matters:
        return [heading, Paragraph("Nothing live lacks clearance, and nothing is expired or awaiting a signature.")]
    matters.sort(key=lambda listed: (not listed.live, listed.status == "awaiting"))
    columns = [Column("Record", 30, names_row=True), Column("Status", 22), Column("Why")]
    rows = []
    for listed in matters:
        record = line(named(listed.system), " ", linked_version(listed, archive))
        rows.append(row(record, _matter(listed), reason_sentence(listed)))
    return [heading, Table(columns, rows, "text cards")]


def _needs_attention(listed: Listed) -> bool:
    """An expiry is of no concern once the release has been replaced or retired."""
    if listed.live:
        return not listed.cleared
    if listed.status == "expired" and listed.ended:
        return False
    below_standards = listed.clearance is not None and listed.clearance.obstacle in ("below-standards", "no-standards")
    is_newest_attempt = not listed.superseded and not listed.ended
    return listed.status in _OPEN_MATTERS or (below_standards and is_newest_attempt)


def _matter(listed: Listed) -> Text:
    if listed.live:
        return styled("fail", bold(f"{listed.status.replace('-', ' ').capitalize()}, but live"))
    return status_of(listed)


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
            return [line(linked_version(listed, archive), small(status_of(listed))), since]
    return [styled("quiet", "None is noted as live"), ""]


def _what_was_checked(register: Register) -> list[Block]:
    held_to = "None, so entries that were cut from the end would not be found."
    if register.head_checked:
        held_to = "The archive holds it. Any cut among the entries after it would not be found."
    facts = [
        Fact("Entries", f"{register.entries:,}"),
        Fact("Head digest", code(register.head or "none")),
        Fact("Head kept elsewhere", held_to),
    ]
    return [Heading(2, "What was checked", "checked"), Bullets([_CHECKED, _NOT_CHECKED, _WHOSE_WORD]), Facts(facts)]
