"""Draws a signature's text in its PDF box, as large as fits."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pyhanko.pdf_utils.content import AppearanceContent, ResourceType
from pyhanko.pdf_utils.font.opentype import GlyphAccumulator
from pyhanko.pdf_utils.generic import NameObject
from pyhanko.stamp import BaseStampStyle

from releaserecord.signing.fonts import fonts_for
from releaserecord.text import code_point, printable

_RIGHT_TO_LEFT = "[\u0590-\u08ff]"
_RIGHT_TO_LEFT_WORDS = re.compile(f"({_RIGHT_TO_LEFT}+(?: +{_RIGHT_TO_LEFT}+)*)")
_TO_SPELL_CODE_POINTS = "[U+0123456789ABCDEF] "
_INK = b"0.11 0.14 0.19 rg"
_PADDING = 7  # points, as is the size
_LARGEST_SIZE = 8.5
_HEADING_SCALE = 1.25
_LEADING = 1.3
_SHRINK = 0.94


@dataclass(frozen=True)
class Stamp(BaseStampStyle):
    """The text in a signature's box. Empty lines are left out."""

    heading: str = ""
    lines: tuple[str, ...] = ()

    def create_stamp(self, writer: Any, box: Any, text_params: Any) -> Any:
        """pyHanko calls this with the field's box."""
        return _Drawing(writer, box, printable(self.heading), [printable(line) for line in self.lines if line])


@dataclass(frozen=True)
class _Row:
    size: float
    text: str


@dataclass(frozen=True)
class _Run:
    """A stretch of a row in one font and one direction."""

    font: bytes
    text: str


class _Drawing(AppearanceContent):
    def __init__(self, writer: Any, box: Any, heading: str, lines: list[str]) -> None:
        super().__init__(writer, box)
        self.font_of = fonts_for(set(heading + "".join(lines) + _TO_SPELL_CODE_POINTS))
        self.heading = self._drawable(heading)
        self.lines = [self._drawable(line) for line in lines]
        fonts = dict.fromkeys(self.font_of.values())
        self.shapers = {font: GlyphAccumulator(writer, io.BytesIO(font), 1) for font in fonts}
        self.width_of: dict[str, float] = {}
        for character in set(self.heading + "".join(self.lines) + " "):
            self.width_of[character] = self.shapers[self.font_of[character]].shape(character).x_advance

    def render(self) -> bytes:
        """The PDF commands that draw the text."""
        names = {font: f"/F{index}" for index, font in enumerate(self.shapers)}
        commands = [b"q " + _INK]
        y = self.box.height - _PADDING / 2
        for row in self._rows_that_fit():
            x = float(_PADDING)
            y -= row.size * _LEADING
            for run in self._runs(row.text):
                shaped = self.shapers[run.font].shape(run.text)
                place = f"BT {names[run.font]} 1 Tf {row.size:.2f} 0 0 {row.size:.2f} {x:.2f} {y:.2f} Tm "
                commands.append(place.encode() + shaped.graphics_ops + b" ET")
                x += shaped.x_advance * row.size
        for font, shaper in self.shapers.items():
            self.set_resource(ResourceType.FONT, NameObject(names[font]), shaper.as_resource())
            shaper.prepare_write()
        return b"\n".join([*commands, b"Q"])

    def _drawable(self, text: str) -> str:
        """A character that no font has is spelt as its code point."""
        return "".join(character if character in self.font_of else code_point(character) for character in text)

    def _rows_that_fit(self) -> list[_Row]:
        size = _LARGEST_SIZE
        while True:
            rows = list(self._wrap(self.heading, size * _HEADING_SCALE))
            for line in self.lines:
                rows += self._wrap(line, size)
            height = sum(row.size * _LEADING for row in rows)
            if height <= self.box.height - 1.5 * _PADDING:
                return rows
            size *= _SHRINK

    def _wrap(self, line: str, size: float) -> Iterator[_Row]:
        """Breaks after the last space that fits, or inside a word that is wider than the box."""
        room = (self.box.width - 2 * _PADDING) / size
        start, width = 0, 0.0
        for index, character in enumerate(line):
            width += self.width_of[character]
            if width > room and index > start:
                space = line.rfind(" ", start, index)
                end = space + 1 if space > start else index
                yield _Row(size, line[start:end])
                start = end
                width = sum(self.width_of[carried] for carried in line[start : index + 1])
        yield _Row(size, line[start:])

    def _runs(self, text: str) -> list[_Run]:
        """In the order in which they are drawn. The shaper reverses the letters within a run by itself."""
        runs = []
        for words in _RIGHT_TO_LEFT_WORDS.split(text):
            pieces = [_Run(font, "".join(letters)) for font, letters in groupby(words, self.font_of.__getitem__)]
            if re.match(_RIGHT_TO_LEFT, words):
                pieces.reverse()
            runs += pieces
        return runs
