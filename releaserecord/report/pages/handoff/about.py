"""Where a handoff comes from: what the approvers decided, how to join them, what it was made from, who issued it."""

from collections.abc import Iterator
from datetime import date

from releaserecord.record.documents.sign_off import Decision
from releaserecord.report.layout.blocks import Block, Column, Fact, Facts, Heading, Paragraph, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import sealed_json, signatures, whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words.agreeing import steps_to_agree
from releaserecord.report.words.prose import Text, code, cut, line, named, small, styled

_WORDS: dict[Decision, Text] = {
    "approve": styled("status pass", "Approved"),
    "accept-risk": styled("status unproven", "Risk accepted"),
    "reject": styled("status fail", "Rejected"),
}


def decisions(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """Nothing, if nobody had decided when the handoff was made."""
    rows = []
    for made in page.handoff.decisions or []:
        when = made.signed_at[:10]
        if made.until:
            when += f", until {made.until}"
        who = line(named(made.role), small(named(cut(made.name, 120))))
        comment = made.comment if layout.on_screen else cut(made.comment, 1000)
        rows.append(row(who, line(_WORDS[made.decision], small(when)), named(comment)))
    if rows:
        columns = [Column("Role", 26, names_row=True), Column("Decision", 20), Column("Comment")]
        yield Heading(2, "What the approvers decided")
        yield Table(columns, rows, "cards text", frame="")


def how_to_agree(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """For the queue's owner."""
    steps = steps_to_agree(page.handoff, date.fromisoformat(page.handoff.issued_at[:10]))
    lead = (
        "Nobody signs off this handoff. The queue's owner agrees to take the work as a role on the record, or "
        "rejects it there. From the date in step 2, this system's releases wait for you, unless they were archived "
        "as cleared before it. If you have a role already, take only the last step, with that role."
    )
    facts = [Fact(f"{number}. {step.words}", code(step.typed)) for number, step in enumerate(steps, 1)]
    yield whole(Heading(2, "How to agree"), Paragraph(lead), Facts(facts, "dense"))


def about(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    handoff = page.handoff
    lead = line(
        "It holds request ids, so share it only with the review team, and do not archive it. Its content is in ",
        sealed_json(handoff, layout),
        ", inside this file. Check it with ",
        code("releaserecord verify"),
        " and your organisation's trust file.",
    )
    facts = [Fact("Made from the record", code(handoff.record))]
    if handoff.log:
        facts.append(Fact("Digest of the log", code(handoff.log.sha256)))
    yield whole(Heading(2, "About this document"), Paragraph(lead), Facts(facts, "dense"), signatures(handoff, layout))
