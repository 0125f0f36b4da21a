"""The `archive event` command."""

from enum import StrEnum
from typing import Annotated

import typer

from releaserecord.cli import exits, options, output


class What(StrEnum):
    """The choices of `--what`."""

    deployed = "deployed"
    retired = "retired"
    withdrawn = "withdrawn"


def event(
    folder: options.Record,
    what: Annotated[What, typer.Option(case_sensitive=False, help="What happened. A withdrawal is for ever.")],
    trust: options.Trust,
    key: options.Key,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Where, or why. Needed to withdraw.")] = "",
    archive: options.Archive = None,
    head: options.Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Note that a record was deployed, retired or withdrawn, and print the new head digest."""
    with exits.outcome():
        from releaserecord.workflows.event import note_event

        noted = note_event(
            folder,
            what.value,
            comment,
            archive,
            trust,
            key,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
            head=head,
        )
        claim = noted.entry.claim
        if noted.copy:
            output.line(f"Entry {noted.copy.number}: a copy of {claim.system} {claim.version}, with its sign-offs.")
        output.line(f"Entry {claim.number}: {claim.system} {claim.version}, {claim.what}.")
        if noted.replaced:
            output.line(f"It replaces {noted.replaced.system} {noted.replaced.version}.")
        output.line(f"Head {noted.entry.digest}")
