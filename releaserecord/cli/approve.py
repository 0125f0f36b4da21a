import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import options, output

if TYPE_CHECKING:
    from releaserecord.seal.verified import VerifiedRecord


class Decision(StrEnum):
    approve = "approve"
    reject = "reject"
    accept_risk = "accept-risk"


def approve(
    folder: options.Record,
    role: Annotated[str, typer.Option("--role", metavar="ROLE", help="The role that you sign for.")],
    key: options.Key,
    trust: options.Trust,
    decision: Annotated[Decision, typer.Option(case_sensitive=False, help="Only a pass can be plainly approved.")],
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Your reason. Needed to reject or accept a risk.")] = "",
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Add one sign-off to a record. On a terminal, it shows the verdict and asks first."""

    def confirm(record: "VerifiedRecord") -> None:
        from releaserecord.cli import report
        from releaserecord.render.summary import summarise

        report.show(record.assessment, summarise(record.assessment, record.content["evidence"]))
        output.line()
        output.line(f"Record {record.id}")
        typer.confirm(f"Sign it with the decision '{decision}'? This cannot be undone", abort=True, err=True)

    with output.outcome():
        from releaserecord.workflows.approve import approve as job

        record = job(
            folder,
            role,
            key,
            trust,
            decision.value,
            comment,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
            confirm=confirm if sys.stdin.isatty() else None,
        )
        signed = record.sign_offs[-1]
        output.line(f"{signed.meaning} for {signed.role} by {signed.name}.")
        output.line(f"{'Cleared' if record.clearance.cleared else 'Not cleared'}: {record.clearance.reason}.")
