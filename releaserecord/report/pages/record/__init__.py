"""The record's sections, in order. To add one, write a function that yields its blocks, and give it a line here."""

from collections.abc import Callable, Iterable, Iterator

from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Group, Heading
from releaserecord.report.layout.document import Layout
from releaserecord.report.pages.record import (
    baseline,
    checks,
    classes,
    costs,
    counts,
    curve,
    mapping,
    measures,
    methods,
    query_means,
    rates,
    release,
    review_queue,
    roc,
    sign_offs,
    slices,
)
from releaserecord.report.pages.record.page import RecordPage, evaluation_anchor
from releaserecord.report.pages.record.reading_aids import glossary, with_contents
from releaserecord.report.pages.record.summary import first_page
from releaserecord.report.words.prose import cut, line, named

__all__ = ["first_page", "other_pages"]

EVALUATION_SECTIONS: list[Callable[[AssessedEvaluation], Iterable[Block]]] = [
    counts.held_out_set,
    mapping.how_rows_were_read,
    counts.judge,
    measures.quality,
    classes.confusion,
    query_means.query_means,
    rates.ratios,
    rates.projections,
    classes.rates_by_class,
    checks.checks,
    measures.measures,
    baseline.baseline,
    slices.slices,
    slices.label_completion,
    roc.roc,
    curve.curve,
    costs.costs,
]


def _evaluations(page: RecordPage, layout: Layout) -> Iterator[Block]:
    for number, assessed in enumerate(page.evaluations, start=1):
        yield Heading(2, line("Evaluation: ", named(cut(assessed.name, 200))), evaluation_anchor(number))
        for section in EVALUATION_SECTIONS:
            yield from section(assessed)


SECTIONS: list[Callable[[RecordPage, Layout], Iterable[Block]]] = [
    sign_offs.in_print,
    release.release,
    _evaluations,
    review_queue.queue,
    methods.methods,
    methods.evidence,
]


def other_pages(page: RecordPage, layout: Layout) -> list[Block]:
    """Everything after page 1: the contents of a long record, the sections, the glossary and the shared boxes."""
    blocks: list[Block] = []
    for section in SECTIONS:
        blocks += section(page, layout)
    blocks += glossary([*first_page(page, layout), *blocks])
    return [Group([*with_contents(blocks), *sign_offs.last_page(page, layout)], "new-page")]
