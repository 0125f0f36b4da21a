"""What the handoff was made from, and who issued it."""

from collections.abc import Iterator

from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading, Paragraph
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import sealed_json, signatures, whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words.prose import code, line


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
