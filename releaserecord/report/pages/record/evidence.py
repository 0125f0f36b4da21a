"""The digests that tie a record to its files."""

from collections.abc import Iterator

from releaserecord.record.documents.record import Source
from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading, Paragraph
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import sealed_json, signatures, whole
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.words.prose import code, cut, line


def evidence(page: RecordPage, layout: Layout) -> Iterator[Block]:
    record, history = page.record, page.record.bundle.history
    lead = line(
        "This file holds ",
        sealed_json(record, layout),
        ", which has every count behind every figure, and no request. "
        "These SHA-256 digests tie it to the files that were read and released.",
    )
    facts = [Fact("This record's id", code(page.id))]
    facts += [Fact(_source_title(page, source), code(source.sha256)) for source in record.evidence]
    facts += [Fact(f"Released: {artifact.name}", code(artifact.sha256)) for artifact in record.artifacts]
    if history and history.head:
        facts.append(Fact("Archive head", code(history.head)))
    facts.append(Fact("Issuer's certificate", code(record.issuer.certificate_sha256)))
    facts.append(Fact("Made with", f"releaserecord {record.tool}, format {record.format}, methods {record.methods}"))
    yield whole(Heading(2, "Evidence", "evidence"), Paragraph(lead), Facts(facts, "dense"), signatures(record, layout))


def _source_title(page: RecordPage, source: Source) -> str:
    title = source.role.capitalize()
    if source.evaluation and page.has_several_evaluations:
        title += f": {cut(source.evaluation, 60)}"
    return f"{title} ({source.format})"
