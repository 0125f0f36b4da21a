"""The meanings of the words that a record uses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass

from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading
from releaserecord.report.layout.pieces import whole
from releaserecord.report.words.prose import Span

_MEANINGS = {
    "95% interval": "The range in which the true figure is likely to lie. The fewer the cases, the wider it is.",
    "Baseline": "The current system, which this release is compared with.",
    "Bound": "How bad the true figure could be, at 95% confidence, given how many cases were tested.",
    "Coverage": "The share of requests that the system answers itself.",
    "Eligible": "In scope: counted in the test, under the rule that the team stated.",
    "Enriched": "Given more of the rare cases than real traffic has, so that there are enough to count.",
    "Escalated": "Not answered by the system, but passed on to a person or a fallback.",
    "Error rate": "The share of the system's answers that are wrong. Requests that it did not answer are left out.",
    "F1": "One figure that is high only when both precision and recall are.",
    "Gate": "Another word for a requirement: a limit that one figure must meet for the test to pass.",
    "Held out": "Kept apart while the system was built and tuned, so that it is a fair test.",
    "Judge": "A model that marks the answers in place of a person.",
    "Label": "The known right answer to a request, or the mark that says whether an answer was right.",
    "Percentile": "The 95th percentile is the value that 95 in 100 do not exceed. The median is the 50th.",
    "Precision": "Of what the system picked out, the share that it was right to pick.",
    "Prevalence": "How common the cases to catch are in real traffic.",
    "Recall": "Of the real cases, the share that the system caught.",
    "Slice": "A kind of request, such as all those in one language.",
    "Threshold": "The score that the system must reach before it answers.",
    "Unproven": "Neither shown to meet the limit nor shown to miss it. It is not a pass.",
}
_NOT_READ = {"style", "frame", "anchor", "picture", "paths", "dots"}
"""The fields of blocks that hold no words for the reader."""


def glossary(blocks: Sequence[Block]) -> Block:
    """Explains only the words that these blocks use. Names that a user gave do not count."""
    text = " ".join(_words(blocks)).lower().replace("held-out", "held out")
    used = [term for term in _MEANINGS if re.search(rf"\b{re.escape(term.lower())}s?\b", text)]
    return whole(Heading(2, "Glossary", "glossary"), Facts([Fact(term, _MEANINGS[term]) for term in used], "dense"))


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
