"""How the figures were made, and how to verify the record."""

from collections.abc import Iterator

from releaserecord.report.blocks import Block, Heading, Paragraph
from releaserecord.report.layout import Layout
from releaserecord.report.pieces import whole
from releaserecord.report.prose import Text, bold, code, line
from releaserecord.report.record_page.page import RecordPage

_RESULTS = line(
    bold("Three results."),
    " A gate passes when its one-sided 95% bound meets the limit, with every missing label counted against the "
    "release. It fails when even the most favourable reading of what was observed misses the limit. Anything else is "
    "unproven: the test is too small, or too few answers are labelled, to say. Counts and label completion are facts "
    "about this test, and are judged without a bound.",
)
_INTERVALS = line(
    bold("Intervals"),
    " are exact binomial (Clopper-Pearson) and are rounded outwards. Tables show both sides, so they are a little "
    "wider than a gate's own bound. An escalated case stays in the denominator of recall, so abstaining cannot raise "
    "it. Repeats or turns of one request count by their effective number.",
)
_CHANGES = (
    " Changes from the baseline use Newcombe's interval, which is approximate: it can pass a system just over its "
    "limit up to 7% of the time, not 5%."
)
_ASSUMPTIONS = line(
    bold("Every bound assumes"),
    " that the requests, or their groups, are independent draws from the traffic to be served; that the labels are "
    "right; and that the threshold and the gates were fixed before the held-out set was read. Findings about slices "
    "use Fisher's test with Holm's correction. They inform, and never change the verdict.",
)


def methods(page: RecordPage, layout: Layout) -> Iterator[Block]:
    intervals = _INTERVALS
    if any(assessed.figures.baseline for assessed in page.evaluations):
        intervals = line(_INTERVALS, _CHANGES)
    paragraphs = map(Paragraph, [_RESULTS, intervals, _ASSUMPTIONS, _how_to_verify(layout)])
    yield whole(Heading(2, "Methods, and how to verify", "methods"), *paragraphs)


def _how_to_verify(layout: Layout) -> Text:
    file = "record.html" if layout.on_screen else "record.pdf"
    return line(
        bold("A page cannot vouch for itself."),
        " To check this file, get the trust file from your own organisation and run ",
        code(f"releaserecord verify {file} --trust TRUST"),
        ". It works offline: it checks each signature, recomputes every figure from the counts, and says whether the "
        "release is cleared. A signature shows who issued these figures and that they are unchanged. It does not show "
        "that the test was run honestly.",
    )
