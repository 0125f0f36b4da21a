from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.archive.chain import Entry
    from releaserecord.record.history import History

app = typer.Typer(no_args_is_help=True, help="Keep records in an append-only archive.")
Archive = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The archive's folder. By default, the trust file's.")
]
Head = Annotated[str | None, typer.Option(metavar="DIGEST", help="A head digest that was kept elsewhere.")]
_LISTED_KEYS = ("number", "added_at", "system", "version", "verdict", "status", "record", "sign_offs", "history_shown")


class Status(StrEnum):
    passed = "pass"
    fail = "fail"
    unproven = "unproven"
    cleared = "cleared"
    risk_accepted = "risk-accepted"
    awaiting = "awaiting"
    not_cleared = "not-cleared"
    expired = "expired"
    rejected = "rejected"
    withdrawn = "withdrawn"


@app.command()
def add(
    folder: options.Record,
    trust: options.Trust,
    key: options.Key,
    archive: Archive = None,
    head: Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Verify a record, store it, and print the new head digest."""
    with exits.outcome():
        from releaserecord.workflows.archive import add as job

        added = job(folder, archive, trust, key, passphrase=options.passphrase, timestamp_url=timestamp_url, head=head)
        claim = added.entry.claim
        output.line(f"Entry {claim.number}: {claim.system} {claim.version}, {claim.verdict}, {claim.status}.")
        output.line(f"Head {added.entry.digest}")
        output.line(
            "Keep the head digest elsewhere: without it, nobody can tell if the newest entries are cut off.", err=True
        )
        if added.unshown:
            _show_missing(added.unshown)


def _show_missing(history: "History") -> None:
    from releaserecord.report.history import history_alerts, history_lines

    output.line("This record was built without the history that it should have shown:", "yellow", err=True)
    for text in history_alerts(history) + history_lines(history):
        output.line(f"  - {text}", err=True)


@app.command("list")
def list_records(
    trust: options.Trust,
    archive: Archive = None,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="Only this system.")] = None,
    status: Annotated[Status | None, typer.Option(case_sensitive=False, help="Only this verdict or clearance.")] = None,
    printed: options.Output = Format.text,
) -> None:
    """List the archived records, each as of its newest entry."""
    with exits.outcome(printed == Format.json):
        from releaserecord.workflows.archive import listing

        entries = listing(archive, trust, system, status)
        if printed == Format.json:
            output.as_json([_as_json(entry) for entry in entries])
        else:
            columns = ("Entry", "Added", "System", "Version", "Verdict", "Status", "Record", "")
            output.table(columns, [_as_row(entry) for entry in entries], left=len(columns))


def _as_json(entry: "Entry") -> dict[str, object]:
    claim = entry.claim.to_json()
    return {key: claim[key] for key in _LISTED_KEYS} | {"folder": f"{entry.folder}/record"}


def _as_row(entry: "Entry") -> list[str]:
    claim = entry.claim
    day = claim.added_at.partition("T")[0]
    note = "" if claim.history_shown else "history not shown"
    return [str(claim.number), day, claim.system, claim.version, claim.verdict, claim.status, claim.record[:12], note]


@app.command()
def verify(
    trust: options.Trust, archive: Archive = None, head: Head = None, printed: options.Output = Format.text
) -> None:
    """Find any altered, removed or reordered entry or file; with --head, a cut tail too."""
    with exits.outcome(printed == Format.json):
        from releaserecord.archive.chain import head_of
        from releaserecord.report.digits import plural
        from releaserecord.workflows.archive import verify as job

        entries = job(archive, trust, head)
        last = head_of(entries)
        if printed == Format.json:
            output.as_json({"authentic": True, "entries": len(entries), "head": last, "head_checked": head is not None})
            return
        output.line(f"INTACT  {plural(len(entries), 'entry', 'entries')}", "green")
        output.line(f"Head {last or 'none'}")
        if head is None:
            output.line(
                "Not checked: without --head, this cannot find a cut tail, or an archive that an issuer rewrote."
            )
        elif head.strip().lower() != last:
            output.line("The given head is an earlier entry's. A cut among the entries after it would not be found.")
