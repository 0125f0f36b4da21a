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
_ELLIPSIS = "..."
_PADDING = 4  # points, as is the size
_LARGEST_SIZE = 8.5
_HEADING_SCALE = 1.35
_LEADING = 1.15
_SHRINK = 0.96


@dataclass(frozen=True)
class Colours:
    """Each is red, green and blue, from 0 to 1."""

    ink: str
    ground: str


PLAIN = Colours(ink="0.11 0.14 0.19", ground="1 1 1")
GREEN = Colours(ink="0.04 0.27 0.14", ground="0.86 0.95 0.88")
AMBER = Colours(ink="0.33 0.2 0", ground="1 0.92 0.72")
RED = Colours(ink="1 1 1", ground="0.72 0.07 0.07")


@dataclass(frozen=True)
class Stamp(BaseStampStyle):
    """The text in a signature's box. It is opaque, to cover the word that is printed in the empty box."""

    heading: str = ""
    lines: tuple[str, ...] = ()
    comment: str = ""
    """Cut short where the box ends."""
    colours: Colours = PLAIN

    def create_stamp(self, writer: Any, box: Any, text_params: Any) -> Any:
        """pyHanko calls this with the field's box."""
        return _Drawing(writer, box, self)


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
    def __init__(self, writer: Any, box: Any, stamp: Stamp) -> None:
        super().__init__(writer, box)
        heading, comment, lines = printable(stamp.heading), printable(stamp.comment), list(map(printable, stamp.lines))
        self.colours = stamp.colours
        self.font_of = fonts_for(set("".join([heading, *lines, comment, _ELLIPSIS, _TO_SPELL_CODE_POINTS])))
        self.heading = self._drawable(heading)
        self.lines = [self._drawable(line) for line in lines]
        self.comment = self._drawable(comment)
        fonts = dict.fromkeys(self.font_of.values())
        self.shapers = {font: GlyphAccumulator(writer, io.BytesIO(font), 1) for font in fonts}
        self.width_of: dict[str, float] = {}
        for character in set("".join([self.heading, *self.lines, self.comment, _ELLIPSIS, " "])):
            self.width_of[character] = self.shapers[self.font_of[character]].shape(character).x_advance

    def render(self) -> bytes:
        """The PDF commands that draw the text."""
        names = {font: f"/F{index}" for index, font in enumerate(self.shapers)}
        ground = f"{self.colours.ground} rg 0 0 {self.box.width:.2f} {self.box.height:.2f} re f"
        commands = [f"q {ground} {self.colours.ink} rg".encode()]
        y = float(self.box.height)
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
            room = self.box.height - _PADDING - sum(row.size * _LEADING for row in rows)
            rows_left = int(room // (size * _LEADING))
            if not self.comment and rows_left >= 0:
                return rows
            if rows_left >= 1:
                return rows + self._start_of_comment(size, rows_left)
            size *= _SHRINK

    def _start_of_comment(self, size: float, most_rows: int) -> list[_Row]:
        rows = list(self._wrap(self.comment, size))
        if len(rows) <= most_rows:
            return rows
        start = "".join(row.text for row in rows[:most_rows])
        while len(rows) > most_rows and start:
            start = start[:-1]
            rows = list(self._wrap(start + _ELLIPSIS, size))
        return rows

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
