from pathlib import Path
from typing import Annotated, Any

import typer

from releaserecord.cli import options, output


def handoff(
    folder: options.Record,
    trust: options.Trust,
    key: options.Key,
    out: options.Out,
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Today's queue log.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="TIME", help="When it was exported: 2026-03-02 12:00.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=NAME", help="A column of the log, if the record's differ. Repeatable."),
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
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Write the signed document for the review team."""
    if (log is None) != (as_of is None):
        raise typer.BadParameter("--log and --as-of go together")
    if not all("=" in item for item in (column or []) + (where or [])):
        raise typer.BadParameter("write --column and --where with an equals sign, as in --column arrived=opened")
    with output.outcome():
        from releaserecord.bundle.queue import MAY_HAVE_HAPPENED
        from releaserecord.workflows.handoff import handoff as job

        given = {
            "path": log and str(log),
            "as_of": as_of,
            "date_format": date_format,
            "encoding": encoding,
            "sheet": sheet,
        }
        keys: dict[str, Any] = {name: value for name, value in given.items() if value}
        keys["columns"] = dict(item.split("=", 1) for item in column or ())
        for name, value in (item.split("=", 1) for item in where or ()):
            keys.setdefault("where", {}).setdefault(name, []).append(value)
        content = job(
            folder,
            trust,
            key,
            out,
            log=keys if log else None,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
        )
        output.line(f"Wrote {out / 'handoff.pdf'} and handoff.html, signed.")
        if content["log"]:
            risky = sum(request["state"] in MAY_HAVE_HAPPENED for request in content["log"]["open"])
            actions = f"{risky:,} with an action that may already have happened"
            actions = actions if content["log"]["actions_logged"] else "the log does not say what actions were taken"
            output.line(f"{content['log']['unresolved']:,} open; {actions}.")
            if hidden := content["log"]["left_out_open"]:
                output.line(f"A filter left out {hidden:,} more that are open; `--where` changes it.")
        if not content["clearance"]["cleared"]:
            output.line(f"It says at the top that the release is not cleared: {content['clearance']['reason']}.")
