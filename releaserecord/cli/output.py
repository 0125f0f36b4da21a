"""All printing. Results go to stdout; messages and progress go to stderr."""

import json
import shutil
import sys
import textwrap
from collections.abc import Sequence

import typer

from releaserecord.problems.secrecy import without_secrets
from releaserecord.text import printable

COLOURS = {"pass": "green", "fail": "red", "unproven": "yellow"}
BOLD = "reset"
"""A colour for headings: any colour is also bold."""
_WIDEST = 120
_NARROWEST = 40


def line(text: str = "", colour: str | None = None, err: bool = False) -> None:
    """One line, in which users' text cannot move the cursor."""
    progress("")
    if err:
        text = without_secrets(text)
    typer.secho(printable(text), fg=colour, bold=colour is not None, err=err)


def section(title: str, lines: Sequence[str]) -> None:
    """Lines in a column, with a title beside the first."""
    for words in lines:
        line(f"  {title:<15}{words}")
        title = ""


def progress(text: str) -> None:
    """On a terminal, a line that the next output replaces."""
    if sys.stderr.isatty():
        sys.stderr.write(f"\r\x1b[K{printable(text)[:78]}")
        sys.stderr.flush()


def verbatim(text: str) -> None:
    """For text of our own making, which keeps its lines."""
    typer.echo(text)


def as_json(value: object) -> None:
    verbatim(json.dumps(value, indent=2))


def paragraphs(texts: Sequence[str], mark: str = "", widest: int = _WIDEST) -> None:
    """Each text, wrapped to the terminal, with `mark` before its first line."""
    wrapper = textwrap.TextWrapper(
        _width(widest), initial_indent=mark, subsequent_indent=" " * len(mark), break_on_hyphens=False
    )
    for text in texts:
        for piece in wrapper.wrap(printable(text)):
            line(piece)


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1, widest: int = _WIDEST) -> None:
    """The first `left` columns are text; the others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False, header_style="dim")
    for index, column in enumerate(columns):
        heading = Text(printable(column))
        if index < left:
            drawn.add_column(heading, overflow="fold", no_wrap=index == 0)
        else:
            drawn.add_column(heading, overflow="fold", no_wrap=True, justify="right")
    # Where the table is too wide, counts go under their figure, so that no number is split.
    before_counts = " (" if _fits(columns, rows, _width(widest)) else "\n("
    for row in rows:
        drawn.add_row(*(Text(printable(cell).replace(" (", before_counts), COLOURS.get(cell, "")) for cell in row))
    console = Console(width=_width(widest))
    with console.capture() as captured:
        console.print(drawn)
    for text in captured.get().splitlines():
        verbatim(text.rstrip())


def _fits(columns: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> bool:
    widths = [max(map(len, cells)) + 2 for cells in zip(columns, *rows, strict=True)]
    return sum(widths) <= width


def _width(widest: int) -> int:
    if not sys.stdout.isatty():
        return widest
    return max(_NARROWEST, min(shutil.get_terminal_size().columns, widest))
