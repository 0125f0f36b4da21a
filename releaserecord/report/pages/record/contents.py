"""The contents list. It is made from the headings, so it cannot differ from them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from releaserecord.report.layout.blocks import Block, Group, Heading, Paragraph
from releaserecord.report.words.prose import Text, bold, cut_names, joined, line, link, small

_SECTION, _SUBSECTION = 2, 3


@dataclass
class _Entry:
    section: Text
    subsections: list[Text] = field(default_factory=list)


def with_contents(blocks: Iterable[Block]) -> list[Block]:
    """The list, which starts a page, and then the blocks with an anchor on each heading that it names."""
    headings: list[Heading] = []
    anchored = _anchored(blocks, headings)
    entries: list[_Entry] = []
    for heading in headings:
        title = cut_names(heading.text, 60)
        if heading.level == _SECTION:
            entries.append(_Entry(link(str(heading.anchor), bold(title))))
        elif entries:
            entries[-1].subsections.append(link(str(heading.anchor), title))
    lines = [Paragraph(line(entry.section, small(joined(" · ", entry.subsections)))) for entry in entries]
    return [Group([Heading(_SECTION, "Contents", "contents"), *lines], "contents new-page"), *anchored]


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
