"""Finds fonts for a signature's text by itself, so that signing off needs no Pango."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import uharfbuzz as harfbuzz
from fontTools.ttLib import TTFont
from fontTools.ttLib.scaleUpem import scale_upem
from PIL import ImageFont

FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
)
_PREFERRED = ("Inter-Regular", "DejaVuSans", "Arial", "NotoSans-Regular", "NotoSansCJK-Regular")
_OUTLINE_TABLES = {"glyf", "CFF "}
_COLOUR_TABLES = {"COLR", "sbix", "CBDT"}


def fonts_for(characters: set[str]) -> dict[str, bytes]:
    """For each character that some installed font has: the best such font, cut down to what is needed."""
    found: dict[str, bytes] = {}
    for face in _installed():
        available = face.unicodes
        covered = {character for character in characters - found.keys() if ord(character) in available}
        if covered:
            found |= dict.fromkeys(covered, _cut_down(face, covered))
        if len(found) == len(characters):
            break
    return found


def _installed() -> Iterator[Any]:
    """The faces that a PDF can embed, the best first."""
    paths: list[Path] = []
    for folder in FOLDERS:
        paths += Path(folder).expanduser().rglob("*.[ot]t[fc]")
    for path in sorted(paths, key=_rank):
        try:
            face = harfbuzz.Face(path.read_bytes())
        except OSError:
            continue
        tables = set(face.table_tags)
        if tables & _OUTLINE_TABLES and not tables & _COLOUR_TABLES:
            yield face
    built_in: Any = ImageFont.load_default(10)  # Pillow ships one small Latin face, for machines with none
    yield harfbuzz.Face(built_in.font_bytes)


def _rank(path: Path) -> tuple[int, bool, bool, Path]:
    """The preferred fonts in their order, then sans-serif before serif, and regular before styled."""
    preference = _PREFERRED.index(path.stem) if path.stem in _PREFERRED else len(_PREFERRED)
    is_serif = "Sans" not in path.stem
    is_styled = re.search("Bold|Italic|Oblique|Light|Thin", path.stem) is not None
    return preference, is_serif, is_styled, path


def _cut_down(face: Any, characters: set[str]) -> bytes:
    wanted = harfbuzz.SubsetInput()
    wanted.unicode_set.update(map(ord, characters))
    wanted.flags = harfbuzz.SubsetFlags.DESUBROUTINIZE | harfbuzz.SubsetFlags.NO_HINTING
    font = TTFont(io.BytesIO(harfbuzz.subset(face, wanted).blob.data))
    scale_upem(font, 1000)  # pyHanko writes glyph widths as they are, and PDF reads them in thousandths
    file = io.BytesIO()
    font.save(file)
    return file.getvalue()
