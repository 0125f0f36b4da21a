import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output

if TYPE_CHECKING:
    from releaserecord.record.documents.handoff import Handoff, TodaysLog

_BETWEEN_DATE_AND_TIME = re.compile(r"\+(?![0-9])")
"""The plus in a name such as `Created (UTC+1)` is part of that name."""


def handoff(
    folder: options.Record,
    trust: options.Trust,
    key: options.Key,
    out: options.Out,
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Today's queue log.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="When it was exported: 2026-03-02 12:00.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME", help="A column of the log, if the record's differ, or ROLE=DATE+TIME. Repeatable."
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="The rows to keep, if the record's differ. Repeatable."),
    ] = None,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="day_first, month_first or a pattern.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The log's encoding, if not UTF-8.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of an xlsx log.")] = None,
    decimal: Annotated[str | None, typer.Option(metavar="MARK", help="The log's decimal mark: point or comma.")] = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Write the signed document for the review team."""
    if (log is None) != (as_of is None):
        raise typer.BadParameter("--log and --as-of go together")
    columns = _columns(column)
    kept: dict[str, list[str]] = {}
    for name, value in _pairs(where):
        kept.setdefault(name, []).append(value)
    with exits.outcome():
        from releaserecord.report.words.clearance import clearance_text
        from releaserecord.workflows.handoff import LogToRead
        from releaserecord.workflows.handoff import handoff as job

        today = None
        if log is not None and as_of is not None:
            today = LogToRead(log, as_of, columns, kept, date_format, encoding, sheet, decimal)
        content = job(folder, trust, key, out, log=today, passphrase=options.passphrase, timestamp_url=timestamp_url)
        output.line(f"Wrote {out / 'handoff.pdf'} and handoff.html, signed.")
        if content.log:
            _show_open_requests(content.log)
        _show_forecast(content)
        clearance = content.clearance.details
        if clearance and not clearance.cleared:
            output.line(f"It says at the top that the release is not cleared: {clearance_text(clearance)}.")


def _columns(given: list[str] | None) -> dict[str, str | list[str]]:
    """A time's two columns are given as DATE+TIME, or by naming its role twice."""
    names_by_role: dict[str, list[str]] = {}
    for role, name in _pairs(given):
        names = [name]
        if role in ("arrived", "started", "resolved", "abandoned"):
            names = _BETWEEN_DATE_AND_TIME.split(name)
        names_by_role.setdefault(role, []).extend(names)
    return {role: names[0] if len(names) == 1 else names for role, names in names_by_role.items()}


def _pairs(given: list[str] | None) -> list[tuple[str, str]]:
    """The two sides of each NAME=VALUE."""
    pairs = []
    for item in given or []:
        name, equals, value = item.partition("=")
        if not equals:
            raise typer.BadParameter("write --column and --where with an equals sign, as in --column arrived=opened")
        pairs.append((name, value))
    return pairs


def _show_forecast(content: "Handoff") -> None:
    from releaserecord.report.words.rota import advice_text, against_record_text, week_text
    from releaserecord.report.words.staffing import change_text, stale_text

    forecast = content.forecast
    next_week = ["The queue's capacity is unmeasured, so there is no plan for its staff."]
    if forecast and (advice := forecast.advice):
        staff = f"Next week is {week_text(advice)}. {advice_text(advice)}"
        next_week = [change_text(forecast) or "", staff, against_record_text(advice)]
    for words in (stale_text(content), *next_week):
        if words:
            output.line(words)


def _show_open_requests(log: "TodaysLog") -> None:
    if log.actions_logged:
        risky = sum(request.may_have_happened for request in log.open)
        output.line(f"{log.unresolved:,} open; {risky:,} with an action that may already have happened.")
    else:
        output.line(f"{log.unresolved:,} open; the log does not say what actions were taken.")
    for name in log.filters_dropped:
        output.line(f"The record's filter on `{name}` was not applied, as `--where` replaced it.")
    if log.left_out_open:
        output.line(f"A filter left out {log.left_out_open:,} more that are open; `--where` changes it.")
