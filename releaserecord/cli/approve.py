"""The `approve` command."""

import sys
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output

if TYPE_CHECKING:
    from releaserecord.verification.documents import VerifiedRecord


class Decision(StrEnum):
    """The choices of `--decision`."""

    approve = "approve"
    reject = "reject"
    accept_risk = "accept-risk"


def approve(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The record's folder, or its PDF or HTML alone.")],
    role: Annotated[str, typer.Option("--role", metavar="ROLE", help="The role that you sign for.")],
    key: options.Key,
    trust: options.Trust,
    decision: Annotated[Decision, typer.Option(case_sensitive=False, help="Only a pass can be plainly approved.")],
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Your reason. Needed to reject or accept a risk.")] = "",
    until: Annotated[
        datetime | None,
        typer.Option(metavar="DATE", formats=["%Y-%m-%d"], help="Your sign-off's last day in UTC, as YYYY-MM-DD."),
    ] = None,
    people: Annotated[
        list[str] | None,
        typer.Option("--for", metavar="NAME", help="Who decided, when a pipeline holds the role's key. Repeatable."),
    ] = None,
    archive: options.Archive = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Add one sign-off to a record. On a terminal, it shows the verdict and asks first."""
    with exits.outcome():
        from releaserecord.report.words.clearance import clearance_line
        from releaserecord.workflows.approve import approve as job

        record = job(
            path,
            role,
            key,
            trust,
            decision.value,
            comment,
            until=until.date() if until else None,
            people=people or (),
            archive=archive,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
            confirm=partial(_show_and_ask, decision) if sys.stdin.isatty() else None,
        )
        signed = record.sign_offs[-1]
        output.line(f"{signed.heading} by {signed.name}.")
        output.line(clearance_line(record.clearance))
        if path.is_file():
            output.line(f"Send {path} back to the release's owner, who brings it into the record with `collect`.")


def _show_and_ask(decision: Decision, record: "VerifiedRecord") -> None:
    from releaserecord.cli import report
    from releaserecord.report.words.clearance import clearance_text

    content = record.content
    report.show(record.assessment, content.evidence, content.standards, verbose=True, roles=content.clearing_roles)
    output.line()
    output.line(f"Record {record.id}")
    output.line(f"As it stands: {clearance_text(record.clearance)}.")
    if last_day := record.facts.last_day_of_risk:
        output.line(f"An accepted risk ends on {last_day}, at the latest.")
    typer.confirm(f"Sign it with the decision '{decision}'? This cannot be undone", abort=True, err=True)
