"""The blocks that every document is made of. Their text is finished, and `macro` names the macro that lays each out.

A `style` is one or more classes of the style sheets.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from releaserecord.report.charts.drawing import Chart, Rectangle
from releaserecord.report.words.prose import Text


class Block(Protocol):
    macro: ClassVar[str]


@dataclass(frozen=True)
class Group:
    """Blocks that share a style. The style `whole` keeps them on one page."""

    macro: ClassVar[str] = "group"
    blocks: Sequence[Block]
    style: str = ""


@dataclass(frozen=True)
class Masthead:
    macro: ClassVar[str] = "masthead"
    kind: str
    issued: Text
    system: str
    version: str
    style: str


@dataclass(frozen=True)
class Banner:
    """A result in large type, in the colour of its status."""

    macro: ClassVar[str] = "banner"
    status: str
    word: str
    text: Text


@dataclass(frozen=True)
class Heading:
    macro: ClassVar[str] = "heading"
    level: int
    text: Text
    anchor: str | None = None


@dataclass(frozen=True)
class Paragraph:
    """With no text, it is left out."""

    macro: ClassVar[str] = "paragraph"
    text: Text | None
    style: str | None = None


@dataclass(frozen=True)
class Bullets:
    macro: ClassVar[str] = "bullets"
    items: Sequence[Text]


@dataclass(frozen=True)
class Fact:
    """With no value, it is left out."""

    name: str
    value: Text | None


@dataclass(frozen=True)
class Facts:
    macro: ClassVar[str] = "facts"
    facts: Sequence[Fact]
    style: str = ""


@dataclass(frozen=True)
class Tile:
    """One figure in large type. With no label, it only takes up its room."""

    label: str = ""
    lead: str = ""
    below: str = ""
    style: str = ""


@dataclass(frozen=True)
class Tiles:
    macro: ClassVar[str] = "tiles"
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Column:
    heading: Text
    width: float | None = None
    """In percent of the table. Columns with none share the rest."""
    names_row: bool = False
    style: str | None = None
    label: str | None = None
    """Stands before each cell on a narrow screen, where a table of the style `cards` has no headings."""


@dataclass(frozen=True)
class Cell:
    text: Text = ""
    style: str | None = None
    shade: str | None = None
    picture: Sequence[Rectangle] = ()


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    style: str | None = None
    note: str = ""
    """A line under the row."""


def row(*cells: Text | Cell, style: str | None = None, note: str = "") -> Row:
    """A row in which plain text stands for a plain cell."""
    return Row([cell if isinstance(cell, Cell) else Cell(cell) for cell in cells], style, note)


@dataclass(frozen=True)
class Table:
    macro: ClassVar[str] = "table"
    columns: Sequence[Column]
    rows: Sequence[Row]
    style: str = ""
    frame: str = "scroll"
    """The style of the box around it."""


@dataclass(frozen=True)
class Figure:
    macro: ClassVar[str] = "figure"
    chart: Chart
    caption: str


@dataclass(frozen=True)
class SignatureBox:
    """Where a signature field goes."""

    macro: ClassVar[str] = "signature_box"
    label: str
    anchor: str


@dataclass(frozen=True)
class RoleBoxes:
    """In a PDF: a row of boxes, after the role that they are for, if any."""

    macro: ClassVar[str] = "role_boxes"
    boxes: Sequence[SignatureBox]
    role: str = ""
    instead: str = ""
    """Stands in the place of a first box that is on another page."""


@dataclass(frozen=True)
class RoleStates:
    """All that can be said of one role. The style sheet shows what the appended sign-offs make true."""

    row: int | None
    """The `data-row` of its sign-offs. None stands for every role that has none."""
    unsigned: Text
    signed: dict[str, Text]
    """By decision."""


@dataclass(frozen=True)
class WhoHasSigned:
    """On a screen: one line about every role."""

    macro: ClassVar[str] = "who_has_signed"
    roles: Sequence[RoleStates]
    rejected: str
    """Starts the line once anyone has rejected."""
    caveat: str
    """Ends it in a browser that cannot tell whether a sign-off was appended."""
