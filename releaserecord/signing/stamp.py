"""What a signature's box shows in a PDF, and how that is drawn."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import groupby
from typing import Any

from pyhanko.pdf_utils.content import AppearanceContent, ResourceType
from pyhanko.pdf_utils.font.opentype import GlyphAccumulator
from pyhanko.pdf_utils.generic import NameObject
from pyhanko.stamp import BaseStampStyle

from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Decision
from releaserecord.signing.fonts import fonts_for
from releaserecord.signing.sign_off import SignOff
from releaserecord.text import code_point, printable

_RIGHT_TO_LEFT = "[\u0590-\u08ff]"
_RIGHT_TO_LEFT_WORDS = re.compile(f"({_RIGHT_TO_LEFT}+(?: +{_RIGHT_TO_LEFT}+)*)")
_TO_SPELL_CODE_POINTS = "[U+0123456789ABCDEF] "
_ELLIPSIS = "..."
_PADDING = 4  # points, as are the sizes
_HEADING_SIZE = 10.5
_TEXT_SIZE = 8
_LEADING = 1.15
_BOLD_OUTLINE = 0.4
"""The width of the line that is drawn round a letter to make it bold, which takes no second font."""


@dataclass(frozen=True)
class _Look:
    """A colour is red, green and blue, from 0 to 1."""

    ink: str
    ground: str
    frame: str = ""
    """The PDF commands that set the width, dashes and colour of a line round the box."""


_PLAIN = _Look(ink="0.11 0.14 0.19", ground="1 1 1")
_LOOKS: dict[Decision, _Look] = {
    "approve": _Look(ink="0.04 0.27 0.14", ground="0.86 0.95 0.88", frame="1 w 0.11 0.42 0.29 RG"),
    "accept-risk": _Look(ink="0.33 0.2 0", ground="1 0.92 0.72", frame="4 w [6 4] 0 d 0.6 0.36 0 RG"),
    "reject": _Look(ink="1 1 1", ground="0.72 0.07 0.07"),
}
"""They differ without colour too: a thin line, thick dashes, and white on black."""


@dataclass(frozen=True)
class Stamp(BaseStampStyle):
    """The text in a signature's box. It is opaque, to cover the words that are printed in the empty box."""

    heading: str = ""
    effect: str = ""
    """Follows the heading, as in `: may not go live`. Like `time`, it is never cut."""
    name: str = ""
    time: str = ""
    comment: str = ""
    look: _Look = _PLAIN
    shrinks: bool = False
    """Whether its type is made smaller to fit, as in formats 1 and 2. Otherwise text that is too long is cut."""

    def create_stamp(self, writer: Any, box: Any, text_params: Any) -> Any:
        """pyHanko calls this with the field's box."""
        drawing = _ShrinkingDrawing if self.shrinks else _Drawing
        return drawing(writer, box, self)


def issuers_stamp(name: str, now: datetime) -> Stamp:
    """For the signature that certifies a PDF."""
    return Stamp(heading="Issued", name=name, time=f"{now:%Y-%m-%d %H:%M:%S} UTC")


def stamp_of(sign_off: SignOff, record: Record) -> Stamp:
    """For a sign-off on this record."""
    look = _LOOKS[sign_off.decision]
    stamp = Stamp(heading=sign_off.heading, name=sign_off.name, time=sign_off.time, comment=sign_off.comment, look=look)
    if record.format <= LAST_FORMAT_WITH_OTHER_RULES:
        return replace(stamp, time=sign_off.time + sign_off.ending, look=replace(look, frame=""), shrinks=True)
    return replace(stamp, effect=_effect(sign_off, record))


def _effect(sign_off: SignOff, record: Record) -> str:
    is_review = bool(record.bundle.review_of)
    if sign_off.decision == "reject":
        return ": may not stay live" if is_review else ": may not go live"
    if is_review and record.verdict != "pass":
        return ": renews nothing"
    if sign_off.until and isinstance(record.accept_risk, date) and sign_off.until < record.accept_risk:
        return f", ends early, on {sign_off.until}"  # the record's own day is printed above the boxes
    return sign_off.ending


@dataclass(frozen=True)
class _Row:
    size: float
    text: str
    is_bold: bool = False


@dataclass(frozen=True)
class _Run:
    """A stretch of a row in one font and one direction."""

    font: bytes
    text: str


class _Drawing(AppearanceContent):
    """Every box has the same sizes of type, so that no decision looks smaller for having a reason."""

    _INSET = 2
    """Keeps the text clear of the frame."""

    def __init__(self, writer: Any, box: Any, stamp: Stamp) -> None:
        super().__init__(writer, box)
        texts = [printable(text) for text in (stamp.heading, stamp.effect, stamp.name, stamp.time, stamp.comment)]
        marks = _ELLIPSIS + (" " if stamp.shrinks else ", ")
        self.look = stamp.look
        self.font_of = fonts_for(set("".join([*texts, marks, _TO_SPELL_CODE_POINTS])))
        texts = [self._drawable(text) for text in texts]
        self.heading, self.effect, self.name, self.time, self.comment = texts
        fonts = dict.fromkeys(self.font_of.values())
        self.shapers = {font: GlyphAccumulator(writer, io.BytesIO(font), 1) for font in fonts}
        self.width_of: dict[str, float] = {}
        for character in set("".join([*texts, marks])):
            self.width_of[character] = self.shapers[self.font_of[character]].shape(character).x_advance

    def render(self) -> bytes:
        """The PDF commands that draw the text."""
        names = {font: f"/F{index}" for index, font in enumerate(self.shapers)}
        whole_box = f"0 0 {self.box.width:.2f} {self.box.height:.2f} re"
        commands = [f"q {self.look.ground} rg {whole_box} f {self.look.ink} rg".encode()]
        if self.look.frame:
            commands.append(f"q {self.look.frame} {whole_box} S Q".encode())
        y = float(self.box.height - self._INSET)
        for row in self._rows():
            x = float(_PADDING + self._INSET)
            y -= row.size * _LEADING
            for run in self._runs(row.text):
                shaped = self.shapers[run.font].shape(run.text)
                place = f"BT {names[run.font]} 1 Tf {row.size:.2f} 0 0 {row.size:.2f} {x:.2f} {y:.2f} Tm "
                text = place.encode() + shaped.graphics_ops + b" ET"
                if row.is_bold:
                    text = f"q {self.look.ink} RG {_BOLD_OUTLINE} w 1 j 2 Tr ".encode() + text + b" Q"
                commands.append(text)
                x += shaped.x_advance * row.size
        for font, shaper in self.shapers.items():
            self.set_resource(ResourceType.FONT, NameObject(names[font]), shaper.as_resource())
            shaper.prepare_write()
        return b"\n".join([*commands, b"Q"])

    def _drawable(self, text: str) -> str:
        """A character that no font has is spelt as its code point."""
        return "".join(character if character in self.font_of else code_point(character) for character in text)

    def _rows(self) -> list[_Row]:
        """The decision, who made it and when, and as much of the reason as there is room for."""
        rows = [replace(row, is_bold=True) for row in self._pair(self.heading, self.effect, _HEADING_SIZE)]
        rows += self._pair(self.name, f", {self.time}", _TEXT_SIZE)
        rows_left = self._rows_left(rows, _TEXT_SIZE)
        if self.comment and rows_left < 1:  # it must still show that there is a reason
            return rows[:-1] + self._start_of(f"{rows[-1].text}, {self.comment}", _TEXT_SIZE, 1)
        return rows + self._start_of(self.comment, _TEXT_SIZE, rows_left)

    def _pair(self, first: str, second: str, size: float) -> list[_Row]:
        """One row if both fit on it, or else a row each. `second` starts with the mark that joins them."""
        together = list(self._wrap(first + second, size))
        if len(together) == 1:
            return together
        return self._start_of(first, size, 1) + self._start_of(second.lstrip(":, "), size, 1)

    def _rows_left(self, rows: list[_Row], size: float) -> int:
        room = self.box.height - _PADDING - self._INSET - sum(row.size * _LEADING for row in rows)
        return int(room // (size * _LEADING))

    def _start_of(self, text: str, size: float, most_rows: int) -> list[_Row]:
        """The text on at most this many rows, with an ellipsis if there was more."""
        if not text or most_rows < 1:
            return []
        rows = list(self._wrap(text, size))
        start = "".join(row.text for row in rows[:most_rows])
        while len(rows) > most_rows and start:
            start = start[:-1]
            rows = list(self._wrap(start + _ELLIPSIS, size))
        return rows

    def _wrap(self, line: str, size: float) -> Iterator[_Row]:
        """Breaks after the last space that fits, or inside a word that is wider than the box."""
        room = (self.box.width - 2 * _PADDING - self._INSET) / size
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


class _ShrinkingDrawing(_Drawing):
    """In the largest type in which all but the comment fits, with a row for that."""

    _INSET = 0
    _LARGEST_SIZE = 8.5
    _HEADING_SCALE = 1.35
    _SHRINK = 0.96

    def _rows(self) -> list[_Row]:
        size = self._LARGEST_SIZE
        while True:
            rows = list(self._wrap(self.heading, size * self._HEADING_SCALE))
            rows += [*self._wrap(self.name, size), *self._wrap(self.time, size)]
            rows_left = self._rows_left(rows, size)
            if rows_left >= (1 if self.comment else 0):
                return rows + self._start_of(self.comment, size, rows_left)
            size *= self._SHRINK
