"""The record and the handoff, as documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from releaserecord.record.documents.content import Content
from releaserecord.record.documents.handoff import Handoff
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import assessed_evaluations, assessed_queue
from releaserecord.report.layout.blocks import Block
from releaserecord.report.layout.document import Document, Layout
from releaserecord.report.pages import handoff as handoff_page
from releaserecord.report.pages import record as record_page
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.signing_page import signing_terms
from releaserecord.report.words.prose import cut
from releaserecord.report.words.summary import summarise

__all__ = ["Document", "handoff_document", "record_document"]

Pages = Callable[[Layout], Sequence[Block]]


def record_document(record: Record, assessment: Assessment, record_id: str) -> Document:
    """`assessment` holds the record's figures."""
    summary = summarise(assessment, record.evidence, record.standards, record.clearing_roles)
    evaluations = assessed_evaluations(assessment, record.evidence)
    page = RecordPage(record, record_id, assessment, evaluations, summary)
    document = _document(
        page.kind,
        record,
        record_id,
        first_page=lambda layout: record_page.first_page(page, layout),
        other_pages=lambda layout: record_page.other_pages(page, layout),
    )
    return replace(document, signing_terms=signing_terms(record))


def handoff_document(handoff: Handoff, assessment: Assessment, handoff_id: str) -> Document:
    """`assessment` is that of the record which is handed off. Raises `ValueError` if it has no review queue."""
    queue = assessed_queue(assessment)
    if queue is None:
        raise ValueError("a handoff needs a record with a review queue")
    page = HandoffPage(handoff, assessment, queue)
    return _document(
        page.kind,
        handoff,
        handoff_id,
        first_page=lambda layout: handoff_page.first_page(page, layout),
        other_pages=lambda layout: handoff_page.other_pages(page, layout),
    )


def _document(kind: str, content: Content, content_id: str, first_page: Pages, other_pages: Pages) -> Document:
    title = f"{kind}: {cut(content.subject.system, 200)} {cut(content.subject.version, 60)}"
    return Document(title, content.issued_at, f"{kind} {content_id}", first_page, other_pages)
