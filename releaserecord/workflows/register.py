"""Reads an archive's register, and writes it as a page or a table."""

import os
from datetime import date
from pathlib import Path

from releaserecord import clock
from releaserecord.archive.chain.links import read_chain
from releaserecord.archive.index import Index
from releaserecord.archive.past import Past
from releaserecord.archive.register import read_register
from releaserecord.problems import Problem, Refusal, reading
from releaserecord.report.pages.register.page import TITLE, register_html
from releaserecord.report.pages.register.register import Listed, Register
from releaserecord.report.pages.register.table import COLUMNS, register_rows
from releaserecord.signing.trust import Trust
from releaserecord.workflows.steps.appending import chosen_archive
from releaserecord.workflows.steps.consulting import archives_with
from releaserecord.workflows.steps.earlier_day import earlier_day
from releaserecord.workflows.steps.sheets import sheet
from releaserecord.workflows.steps.trust import load_trust
from releaserecord.workflows.steps.writing import replace_file, write_file

_MARKS = (f"<title>{TITLE}</title>".encode(), sheet([COLUMNS[: COLUMNS.index("pdf")]]).rstrip())
"""One of these is near the start of every register, whichever version wrote it: new columns come last."""
_START = 1024


def read(
    archive: Path | None,
    trust: str | Path,
    *,
    system: str | None = None,
    head: str | None = None,
    as_of: date | str | None = None,
) -> Register:
    """The register of the given archive, or else of the trust file's. Raises `Refusal` or `NotAuthentic`."""
    trusted = load_trust(trust)
    return _register_of(chosen_archive(archive, trusted), trusted, system, head, as_of)


def _register_of(
    archive: Path, trust: Trust, system: str | None, head: str | None, as_of: date | str | None
) -> Register:
    now = clock.now()
    day = None if as_of is None else earlier_day(as_of, now)
    chain = read_chain(archive, trust, now, head)
    archives = archives_with(archive, Index(chain.entries), trust, now, proves_time=chain.end_of_proof is None)
    return read_register(archive, chain, Past(archives, load_trust), day, system, head)


def with_status(register: Register, status: str | None) -> list[Listed]:
    """The records with this verdict or status, or the `live` ones, in the order in which they were first added."""
    records = sorted(register.records, key=lambda listed: listed.first_number)
    if status is None:
        return records
    return [listed for listed in records if status in (listed.verdict, listed.status, listed.state)]


def report(
    archive: Path | None,
    trust: str | Path,
    out: Path,
    *,
    system: str | None = None,
    head: str | None = None,
    as_of: date | str | None = None,
) -> Register:
    """Writes a table if `out` ends in `.csv`, and otherwise a page. Raises `Refusal` or `NotAuthentic`.

    A register goes out of date, and can always be made again, so an earlier one is replaced. No other file is.
    """
    trusted = load_trust(trust)
    archive = chosen_archive(archive, trusted)
    _check_is_outside(out, archive)
    register = _register_of(archive, trusted, system, head, as_of)
    way = Path(os.path.relpath(archive.resolve(), out.resolve().parent)).as_posix()
    data = _in_the_form_of(out, register, way)
    if _is_a_register(out):
        replace_file(out, data)
    else:
        write_file(out, data)
    return register


def _in_the_form_of(out: Path, register: Register, way: str) -> bytes:
    if out.suffix.lower() == ".csv":
        return sheet(register_rows(register, way))
    return register_html(register, way)


def _check_is_outside(out: Path, archive: Path) -> None:
    if out.resolve().is_relative_to(archive.resolve()):
        message = f"{out} is inside the archive, which would no longer verify with it there"
        raise Refusal(Problem("output-exists", message, fix="write the register beside the archive"))


def _is_a_register(path: Path) -> bool:
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as file:
        start = file.read(_START)
    return any(mark in start for mark in _MARKS)
