"""The handoff's sections, in order. To add one, write a function that yields its blocks, and give it a line here."""

from collections.abc import Callable, Iterable

from releaserecord.report.layout.blocks import Block
from releaserecord.report.layout.document import Layout
from releaserecord.report.pages.handoff import about, next_week, requests
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.pages.handoff.summary import first_page

__all__ = ["first_page", "other_pages"]

SECTIONS: list[Callable[[HandoffPage, Layout], Iterable[Block]]] = [
    requests.check_first,
    about.decisions,
    about.how_to_agree,
    requests.stuck_in_review,
    next_week.staffing,
    requests.other_requests,
    next_week.what_arrives,
    about.about,
]


def other_pages(page: HandoffPage, layout: Layout) -> list[Block]:
    """Everything after the summary."""
    blocks: list[Block] = []
    for section in SECTIONS:
        blocks += section(page, layout)
    return blocks
