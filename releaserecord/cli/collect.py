"""The `collect` command."""

from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, options, output


def collect(
    folder: options.Record,
    copies: Annotated[
        list[Path],
        typer.Argument(metavar="COPY...", help="A signed folder, PDF or HTML page, or a passkey's .signoff file."),
    ],
    trust: options.Trust,
    key: options.Key,
    archive: options.Archive = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Bring the sign-offs of signed copies into a record. Needs an issuer's key."""
    with exits.outcome():
        from releaserecord.report.words.clearance import clearance_line
        from releaserecord.workflows.collect import collect as job

        collected = job(
            folder, copies, key, trust, archive=archive, passphrase=options.passphrase, timestamp_url=timestamp_url
        )
        for sign_off in collected.added:
            output.line(f"Collected: {sign_off.heading} by {sign_off.name}.")
        if not collected.added:
            output.line("Nothing new to collect.")
        output.line(clearance_line(collected.record.clearance))
        if collected.problems:
            exits.show_problems(collected.problems)
            output.line("Only rejections were collected. Approvals wait until every copy can be used.", err=True)
            raise typer.Exit(exits.REFUSED)
