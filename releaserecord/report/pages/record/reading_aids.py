"""The contents list and the glossary. Both are made from the pages, so they cannot differ from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace

from releaserecord.report.layout.blocks import Block, Fact, Facts, Group, Heading, Paragraph
from releaserecord.report.words.prose import Span, Text, bold, cut_names, joined, line, link, small

_SECTION, _SUBSECTION = 2, 3
_FEW_HEADINGS = 15
"""A record with no more than these is short enough to leaf through."""


@dataclass
class _Entry:
    section: Text
    subsections: list[Text] = field(default_factory=list)


def with_contents(blocks: Iterable[Block]) -> list[Block]:
    """The list, unless the record is short, and then the blocks with an anchor on each heading."""
    headings: list[Heading] = []
    anchored = _anchored(blocks, headings)
    if len(headings) <= _FEW_HEADINGS:
        return anchored
    entries: list[_Entry] = []
    for heading in headings:
        title = cut_names(heading.text, 60)
        if heading.level == _SECTION:
            entries.append(_Entry(link(str(heading.anchor), bold(title))))
        elif entries:
            entries[-1].subsections.append(link(str(heading.anchor), title))
    lines = [Paragraph(line(entry.section, small(joined(" · ", entry.subsections)))) for entry in entries]
    return [Group([Heading(_SECTION, "Contents", "contents"), *lines], "contents"), *anchored]


def _anchored(blocks: Iterable[Block], headings: list[Heading]) -> list[Block]:
    """Adds each heading that is to be listed to `headings`."""
    anchored: list[Block] = []
    for block in blocks:
        if isinstance(block, Group):
            anchored.append(replace(block, blocks=_anchored(block.blocks, headings)))
        elif isinstance(block, Heading) and block.level in (_SECTION, _SUBSECTION):
            headings.append(replace(block, anchor=block.anchor or f"section-{len(headings)}"))
            anchored.append(headings[-1])
        else:
            anchored.append(block)
    return anchored


_MEANINGS = {
    "95% interval": "The range in which the true figure is likely to lie. The fewer the cases, the wider it is.",
    "AUC": "How often a real case scores above one that is not: 0.5 for guessing, and 1 at best.",
    "Baseline": "The current system, which this release is compared with.",
    "Bound": "How bad the true figure could be, at 95% confidence, given the number of cases.",
    "Coverage": "The share of requests that the system answers itself.",
    "Eligible": "In scope: counted in the test, under the rule that the team stated.",
    "Enriched": "Given more of the rare cases than real traffic has, so that there are enough to count.",
    "Escalated": "Not answered by the system, but passed on to a person, another system or a fallback.",
    "Error rate": "The share of the system's answers that are wrong.",
    "F1": "One figure that is high only when both precision and recall are.",
    "Gate": "Another word for a requirement: a limit that one figure must meet for the test to pass.",
    "Held out": "Kept apart while the system was built and tuned, so that it is a fair test.",
    "Hit": "One result that a search gave. Only the top k count, as in Recall@10 for the top 10.",
    "Judge": "A model that marks the answers in place of a person.",
    "Label": "The known right answer to a request, or the mark that an answer was given.",
    "Macro-F1": "The average of every class's F1, in which a rare class counts as much as a common one.",
    "Mean absolute error": "How far the answers are from the true values, on average, whether too high or too low.",
    "Mean absolute percentage error": "How far the answers are from the true values, on average, in percent of those.",
    "MRR@k": "Mean reciprocal rank: 1 over the place of a query's first relevant hit, or 0 with none, on average.",
    "nDCG@k": "Normalised discounted cumulative gain: it is 1 when the most relevant hits come first.",
    "Percentile": "The 95th percentile is the value that 95 in 100 do not exceed. The median is the 50th.",
    "Precision": "Of what the system picked out, the share that it was right to pick.",
    "Prevalence": "How common the cases to catch are in real traffic.",
    "Recall": "Of the real cases of a class, the share that the system recognised.",
    "Recall@k": "The share of a query's relevant items that are among its top k hits, on average.",
    "ROC curve": "For every possible cutoff, the share of real cases caught against the rate of false alarms.",
    "Slice": "A kind of request, such as all those in one language.",
    "Success rate": "The share of all requests, answered or not, that got a right answer.",
    "Threshold": "The score that the system must reach before it answers.",
    "Unproven": "Neither shown to meet the limit nor shown to miss it. It is not a pass.",
}
_NOT_READ = {"style", "frame", "anchor", "picture", "paths", "dots"}
"""The fields of blocks that hold no words for the reader."""


def glossary(blocks: Sequence[Block]) -> list[Block]:
    """Explains only the words that these blocks use. Names that a user gave do not count."""
    text = " ".join(_words(blocks)).lower().replace("held-out", "held out")
    text = re.sub("@[0-9]+", "@k", text)
    used = [term for term in _MEANINGS if re.search(rf"\b{re.escape(term.lower())}s?\b(?!@)", text)]
    return [Heading(2, "Glossary", "glossary"), Facts([Fact(term, _MEANINGS[term]) for term in used], "terms")]


def _words(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Span):
        if value.tag != "bdi":
            yield from _words(value.parts)
    elif isinstance(value, Sequence):
        for item in value:
            yield from _words(item)
    elif is_dataclass(value) and not _is_left_out(value):
        yield from _words([getattr(value, each.name) for each in fields(value) if each.name not in _NOT_READ])


def _is_left_out(value: object) -> bool:
    return isinstance(value, Fact) and not value.value
