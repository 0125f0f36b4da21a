"""Every exit code, and the message for each way that a job can stop."""

import io
import logging
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import typer

from releaserecord.cli import output
from releaserecord.problems import (
    Expired,
    IntactDocument,
    MachineFailure,
    NotAuthentic,
    Problem,
    Refusal,
    refusing_bad_paths,
    require_supported_system,
)
from releaserecord.problems.secrecy import without_secrets
from releaserecord.problems.todos import with_todos_gathered

DONE = 0
FAILED = 1
REFUSED = 3
NOT_CLEARED = 4
NOT_AUTHENTIC = 5
INTERRUPTED = 130


def exit_for(cleared: bool) -> typer.Exit:
    """The exit of a job whose result is sound, and either allows the release or does not."""
    return typer.Exit(DONE if cleared else NOT_CLEARED)


@contextmanager
def outcome(in_json: bool = False) -> Iterator[None]:
    """Turns each way that a job can stop into one message and its exit code."""
    try:
        require_supported_system()
        with _showing_messages(), refusing_bad_paths():
            yield
    except Refusal as refusal:
        _show_refusal(refusal, in_json)
        raise typer.Exit(REFUSED) from None
    except Expired as error:
        _show_expired(error, in_json)
        raise typer.Exit(NOT_AUTHENTIC) from None
    except NotAuthentic as error:
        _show_not_authentic(error, in_json)
        raise typer.Exit(NOT_AUTHENTIC) from None
    except typer.Abort:
        output.line("Not signed.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    except KeyboardInterrupt:
        output.line("Stopped; nothing was left half-written.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    except (typer.Exit, typer.BadParameter, BrokenPipeError):
        raise
    except Exception as error:
        if os.environ.get("RELEASERECORD_DEBUG"):
            typer.echo(without_secrets(traceback.format_exc()), err=True)
        output.line(f"error: {_failure(error)}", "red", err=True)
        raise typer.Exit(FAILED) from None


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            output.line(f"note: {record.getMessage()}", err=True)
        else:
            output.progress(record.getMessage())


_MESSAGES = _Messages()
"""One for all jobs, so that a job inside another does not print each message twice."""


@contextmanager
def _showing_messages() -> Iterator[None]:
    """Shows what a job logs: warnings as notes, and the rest as progress."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("releaserecord")
    is_outermost = _MESSAGES not in logger.handlers
    logger.addHandler(_MESSAGES)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        if is_outermost:
            logger.removeHandler(_MESSAGES)
        output.progress("")


def _show_refusal(refusal: Refusal, in_json: bool) -> None:
    problems = refusal.problems
    if in_json:
        output.as_json({"verdict": "refused", "problems": [problem.to_json() for problem in problems]})
        return
    show_problems(problems)
    how_many = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
    more = f"`releaserecord explain {problems[0].code}` gives an example"
    output.line(f"Refused, for {how_many}; nothing was written. {more}.", err=True)


def show_problems(problems: Sequence[Problem]) -> None:
    """Each with its help, and each note once."""
    noted = set()
    for problem, places in with_todos_gathered(problems):
        output.line(str(problem), "red", err=True)
        for place in places:
            output.line(f"  {place}", err=True)
        if problem.note and problem.note not in noted:
            output.line(f"  note: {problem.note}", err=True)
        noted.add(problem.note)
        output.line(f"  help: {problem.help}", err=True)


def _show_expired(error: Expired, in_json: bool) -> None:
    if in_json:
        output.as_json(_expired_as_json(error))
        return
    if error.document:
        _show_intact(error.document)
    output.line(f"Expired: {error}.", "yellow", err=True)
    if error.document:
        output.line(f"  help: {error.document.way_on}", err=True)


def _expired_as_json(error: Expired) -> dict[str, object]:
    found: dict[str, object] = {"authentic": False, "cleared": False, "expired": True, "reason": str(error)}
    if error.document is None:
        return found | {"signatures": None}
    shown = ("kind", "id", "system", "version", "verdict", "decided_against", "signatures")
    return found | {key: getattr(error.document, key) for key in shown} | {"help": error.document.way_on}


def _show_intact(document: IntactDocument) -> None:
    output.line(f"INTACT, TIME UNPROVEN  {document.system} {document.version}", "yellow")
    output.section(document.kind.capitalize(), [document.id])
    if document.decided_against:
        output.section("Verdict", [f"{document.verdict}, but the release was {document.decided_against}"])
    elif document.verdict:
        output.section("Verdict", [f"{document.verdict}, but this copy clears nothing"])
    output.section("Signatures", document.signers)


def _show_not_authentic(error: NotAuthentic, in_json: bool) -> None:
    if in_json:
        output.as_json({"authentic": False, "cleared": False, "reason": str(error)})
    else:
        output.line(f"Not authentic: {error}.", "red", err=True)


def _failure(error: Exception) -> str:
    if isinstance(error, MachineFailure):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f" at {error.filename}" if error.filename else ""
        return f"{error.strerror}{place}; nothing was left half-written"
    if isinstance(error, MemoryError):
        return "the machine ran out of memory"
    return "this is a bug in releaserecord. Run it again with RELEASERECORD_DEBUG=1, and report what it prints"
