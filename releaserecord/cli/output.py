"""All printing, and every exit code. Results go to stdout; messages and progress go to stderr."""

import io
import json
import logging
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from releaserecord.problems import MachineFailure, NotAuthentic, Refusal, catalogue
from releaserecord.text import printable

DONE, FAILED, REFUSED, NOT_CLEARED, NOT_AUTHENTIC, INTERRUPTED = 0, 1, 3, 4, 5, 130
COLOURS = {"pass": "green", "fail": "red", "unproven": "yellow"}
_CLEAR_LINE = "\r\x1b[K"


def line(text: str = "", colour: str | None = None, err: bool = False) -> None:
    if sys.stderr.isatty():
        sys.stderr.write(_CLEAR_LINE)
        sys.stderr.flush()
    typer.secho(printable(text), fg=colour, bold=colour is not None, err=err)


def verbatim(text: str) -> None:
    """For text of our own making, which keeps its lines."""
    typer.echo(text)


def as_json(value: object) -> None:
    verbatim(json.dumps(value, indent=2))


def table(columns: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns are text; the others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # Where the table is too wide, counts go under their figure, so that no number is split.
    narrow = sum(2 + max(map(len, column)) for column in zip(columns, *rows, strict=True)) > _width()
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False, header_style="dim")
    for index, column in enumerate(columns):
        drawn.add_column(
            Text(printable(column)),
            justify="left" if index < left else "right",
            overflow="fold",
            no_wrap=not 0 < index < left,
        )
    for row in rows:
        drawn.add_row(
            *(Text(printable(cell).replace(" (", "\n(" if narrow else " ("), COLOURS.get(cell, "")) for cell in row)
        )
    console = Console(width=_width())
    with console.capture() as captured:
        console.print(drawn)
    for text in captured.get().splitlines():
        verbatim(text.rstrip())


def paragraphs(texts: Sequence[str], mark: str = "") -> None:
    for text in texts:
        wrapped = textwrap.wrap(
            printable(text), _width(), initial_indent=mark, subsequent_indent=" " * len(mark), break_on_hyphens=False
        )
        for piece in wrapped:
            line(piece)


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 120)) if sys.stdout.isatty() else 120


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            line(f"note: {record.getMessage()}", err=True)
        elif sys.stderr.isatty():
            sys.stderr.write(f"{_CLEAR_LINE}{printable(record.getMessage())[:78]}")
            sys.stderr.flush()


def _refused(refusal: Refusal) -> None:
    explained = set()
    for problem in refusal.problems:
        line(str(problem), "red", err=True)
        if problem.code not in explained:
            line(f"  note: {catalogue()[problem.code].rule}", err=True)
        explained.add(problem.code)
        line(f"  help: {problem.help}", err=True)
    count = len(refusal.problems)
    more = f"`releaserecord explain {refusal.problems[0].code}` gives an example"
    line(f"Refused, for {count} problem{'s' * (count != 1)}; nothing was written. {more}.", err=True)


@contextmanager
def outcome(in_json: bool = False) -> Iterator[None]:
    """Turns each way that a job can stop into one message and its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("releaserecord"), _Messages()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    except Refusal as refusal:
        if in_json:
            as_json({"verdict": "refused", "problems": [problem.to_json() for problem in refusal.problems]})
        else:
            _refused(refusal)
        raise typer.Exit(REFUSED) from None
    except NotAuthentic as error:
        if in_json:
            as_json({"authentic": False, "cleared": False, "reason": str(error)})
        else:
            line(f"Not authentic: {error}.", "red", err=True)
        raise typer.Exit(NOT_AUTHENTIC) from None
    except (KeyboardInterrupt, typer.Abort) as error:
        line("Not signed." if isinstance(error, typer.Abort) else "Stopped; nothing was left half-written.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    except (typer.Exit, typer.BadParameter, BrokenPipeError):
        raise
    except Exception as error:
        if os.environ.get("RELEASERECORD_DEBUG"):
            raise
        line(f"error: {_failure(error)}", "red", err=True)
        raise typer.Exit(FAILED) from None
    finally:
        logger.removeHandler(handler)
        if sys.stderr.isatty():
            sys.stderr.write(_CLEAR_LINE)


def _failure(error: Exception) -> str:
    if isinstance(error, MachineFailure):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f' at {error.filename}' if error.filename else ''}; nothing was left half-written"
    if isinstance(error, MemoryError):
        return "the machine ran out of memory"
    return "this is a bug in releaserecord. Run it again with RELEASERECORD_DEBUG=1, and report what it prints"


def exit_for(cleared: bool) -> typer.Exit:
    return typer.Exit(DONE if cleared else NOT_CLEARED)
