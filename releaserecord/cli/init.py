import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.bundle import DEFAULT_BUNDLE
from releaserecord.cli import exits, options, output
from releaserecord.cli.check import check
from releaserecord.cli.next_command import command_for

_FROM = "Results, or a queue's log: a file, a folder or a glob. Repeatable."


def init(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The bundle to write.")] = Path(DEFAULT_BUNDLE),
    rows: Annotated[list[Path] | None, typer.Option("--from", metavar="FILE", help=_FROM)] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Its encoding, if not UTF-8.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Its sheet, for xlsx.")] = None,
    settings: options.Set = None,
    trust: options.MaybeTrust = None,
) -> None:
    """Ask about your results, write a bundle, and give its verdict. With no terminal, write it with TODOs."""
    if os.path.isdir(path):
        path = path / DEFAULT_BUNDLE
    elif path.suffix.lower() not in ("", ".yaml", ".yml"):
        fix = "to read results, write --from before each file, or put a glob in quotes"
        raise typer.BadParameter(f"PATH is the YAML bundle to write; {fix}, as in --from {path}")
    opening = {key: value for key, value in {"encoding": encoding, "sheet": sheet}.items() if value}
    with exits.outcome():
        if sys.stdin.isatty() and sys.stdout.isatty():
            _ask(path, rows or [], opening, settings or [])
            _give_the_verdict(path, trust)
        else:
            _write_with_todos(path, rows or [], opening, settings or [])


def _ask(path: Path, rows: list[Path], opening: dict[str, str], settings: list[str]) -> None:
    from releaserecord.cli.prompts import Prompts
    from releaserecord.workflows import init as job

    try:
        job.init(path, rows, opening, settings, Prompts())
    except job.Stopped:
        output.line(f"Stopped. Your answers are in {path}, with a TODO for the rest.", err=True)
        output.line("To be asked one of them again, replace it with TODO there.", err=True)
        output.line(f"To go on: {command_for('init', path)}", err=True)
        raise typer.Exit(exits.INTERRUPTED) from None
    output.line()
    output.line(f"Wrote {path}.")
    output.line()


def _give_the_verdict(path: Path, trust: Path | None) -> None:
    try:
        check(path, trust=trust)
    except typer.Exit as stop:
        if stop.exit_code == exits.REFUSED:
            output.line(f"Your answers are kept in {path}.")
        if stop.exit_code != exits.DONE:
            output.line(f"To judge it again: {command_for('check', path)}")
        raise


def _write_with_todos(path: Path, rows: list[Path], opening: dict[str, str], settings: list[str]) -> None:
    from releaserecord.workflows import init as job

    state = job.init(path, rows, opening, settings)
    known = state.known
    if known.has_file:
        kind = "" if known.answer("kind") is None else f"; they look like `{known.kind.name}`"
        output.line(f"Read {known.proposal.rows:,} rows as {known.proposal.reader.name}{kind}.")
    if known.log.rows:
        output.line(f"Read {known.log.rows:,} rows that look like a queue log, so they are under `queue.log`.")
    if state.open:
        output.line(f"Wrote {path}. Replace each TODO, or run `{command_for('init', path)}` on a terminal to be asked.")
    else:
        output.line(f"Wrote {path}.")
    output.line(f"Next: {command_for('check', path)}")
