"""Draws a signature's text in its PDF box. It finds its own fonts, so that signing off needs no Pango."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import uharfbuzz as harfbuzz
from fontTools.ttLib import TTFont
from fontTools.ttLib.scaleUpem import scale_upem
from PIL import ImageFont
from pyhanko.pdf_utils.content import AppearanceContent, ResourceType
from pyhanko.pdf_utils.font.opentype import GlyphAccumulator
from pyhanko.pdf_utils.generic import NameObject
from pyhanko.stamp import BaseStampStyle

from releaserecord.text import code_point, printable

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
)
_PREFERRED = ("Inter-Regular", "DejaVuSans", "Arial", "NotoSans-Regular", "NotoSansCJK-Regular")
_RIGHT_TO_LEFT = "[\u0590-\u08ff]"
_PADDING, _LEADING = 7, 1.3
logging.getLogger("fontTools").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Stamp(BaseStampStyle):
    lines: tuple[str, ...] = ()
    """The first is the heading."""

    def create_stamp(self, writer: Any, box: Any, text_params: Any) -> Any:
        return _Drawing(writer, box, [printable(line) for line in self.lines if line])


def _installed() -> Iterator[Any]:
    def rank(path: Path) -> tuple[object, ...]:
        preferred = _PREFERRED.index(path.stem) if path.stem in _PREFERRED else len(_PREFERRED)
        return preferred, "Sans" not in path.stem, bool(re.search("Bold|Italic|Oblique|Light|Thin", path.stem)), path

    paths = [path for folder in _FOLDERS for path in Path(folder).expanduser().rglob("*.[ot]t[fc]")]
    for path in sorted(paths, key=rank):
        with suppress(OSError):
            tables = set((face := harfbuzz.Face(path.read_bytes())).table_tags)
            if tables & {"glyf", "CFF "} and not tables & {"COLR", "sbix", "CBDT"}:
                yield face
    built_in: Any = ImageFont.load_default(10)  # Pillow ships one small Latin face, for machines with none
    yield harfbuzz.Face(built_in.font_bytes)


def _fonts_for(characters: set[str]) -> dict[str, bytes]:
    """For each character that some installed font has: that font, cut down to what is needed."""
    found: dict[str, bytes] = {}
    for face in _installed():
        mapped = face.unicodes
        if covered := {character for character in characters - found.keys() if ord(character) in mapped}:
            wanted = harfbuzz.SubsetInput()
            wanted.unicode_set.update(map(ord, covered))
            wanted.flags = harfbuzz.SubsetFlags.DESUBROUTINIZE | harfbuzz.SubsetFlags.NO_HINTING
            font = TTFont(io.BytesIO(harfbuzz.subset(face, wanted).blob.data))
            scale_upem(font, 1000)  # pyHanko writes glyph widths as they are, and PDF reads them in thousandths
            font.save(file := io.BytesIO())
            found |= dict.fromkeys(covered, file.getvalue())
        if len(found) == len(characters):
            break
    return found


class _Drawing(AppearanceContent):
    def __init__(self, writer: Any, box: Any, lines: list[str]) -> None:
        super().__init__(writer, box)
        self.fonts = _fonts_for(set("".join(lines) + "[U+0123456789ABCDEF] "))
        self.lines = ["".join(c if c in self.fonts else code_point(c) for c in line) for line in lines]
        self.engines = {
            font: GlyphAccumulator(writer, io.BytesIO(font), 1) for font in dict.fromkeys(self.fonts.values())
        }
        self.widths = {c: self.engines[self.fonts[c]].shape(c).x_advance for c in set("".join(self.lines) + " ")}

    def wrap(self, line: str, room: float) -> Iterator[str]:
        start, width = 0, 0.0
        for index, character in enumerate(line):
            width += self.widths[character]
            if width > room and index > start:
                end = space + 1 if (space := line.rfind(" ", start, index)) > start else index
                yield line[start:end]
                start, width = end, sum(self.widths[c] for c in line[end : index + 1])
        yield line[start:]

    def layout(self) -> list[tuple[float, str]]:
        size = 8.5
        while True:
            sizes = [size * 1.25] + [size] * (len(self.lines) - 1)
            room = self.box.width - 2 * _PADDING
            rows = [(s, row) for s, line in zip(sizes, self.lines, strict=True) for row in self.wrap(line, room / s)]
            if sum(s * _LEADING for s, _ in rows) <= self.box.height - 1.5 * _PADDING:
                return rows
            size *= 0.94

    def runs(self, row: str) -> list[tuple[bytes, str]]:
        """Stretches of one font and one direction, in the order drawn. The shaper reverses the letters itself."""
        runs: list[tuple[bytes, str]] = []
        for words in re.split(f"({_RIGHT_TO_LEFT}+(?: +{_RIGHT_TO_LEFT}+)*)", row):
            pieces = [(font, "".join(group)) for font, group in groupby(words, self.fonts.__getitem__)]
            runs += pieces[::-1] if re.match(_RIGHT_TO_LEFT, words) else pieces
        return runs

    def render(self) -> bytes:
        names = {font: f"/F{index}" for index, font in enumerate(self.engines)}
        commands, y = [b"q 0.11 0.14 0.19 rg"], self.box.height - _PADDING / 2
        for size, row in self.layout():
            x, y = float(_PADDING), y - size * _LEADING
            for font, text in self.runs(row):
                shaped = self.engines[font].shape(text)
                place = f"BT {names[font]} 1 Tf {size:.2f} 0 0 {size:.2f} {x:.2f} {y:.2f} Tm "
                commands.append(place.encode() + shaped.graphics_ops + b" ET")
                x += shaped.x_advance * size
        for font, engine in self.engines.items():
            self.set_resource(ResourceType.FONT, NameObject(names[font]), engine.as_resource())
            engine.prepare_write()
        return b"\n".join([*commands, b"Q"])
