"""The `archive` commands."""

from typing import TYPE_CHECKING

import typer

from releaserecord.cli import event, exits, options, output, register
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.record.documents.history import History
    from releaserecord.workflows.archive import Intact

app = typer.Typer(no_args_is_help=True, help="Keep records in an append-only archive.")


@app.command()
def add(
    folder: options.Record,
    trust: options.Trust,
    key: options.Key,
    archive: options.ChosenArchive = None,
    head: options.Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Verify a record, store it, and print the new head digest. An approver may add a copy that they rejected."""
    with exits.outcome():
        from releaserecord.workflows.archive import add as job

        added = job(folder, archive, trust, key, passphrase=options.passphrase, timestamp_url=timestamp_url, head=head)
        claim = added.entry.claim
        output.line(f"Entry {claim.number}: {claim.system} {claim.version}, {claim.verdict}, {claim.status}.")
        _show_head(added.entry.digest)
        if added.unshown:
            _show_missing(added.unshown)


def _show_missing(history: "History") -> None:
    from releaserecord.report.words.history import history_alerts, history_lines

    output.line("This record was built without the history that it should have shown:", "yellow", err=True)
    for text in history_alerts(history) + history_lines(history):
        output.line(f"  - {text}", err=True)


def _show_head(digest: str) -> None:
    output.line(f"Head {digest}")
    output.line(
        "Keep the head digest elsewhere: without it, nobody can tell if the newest entries are cut off.", err=True
    )


app.command()(event.event)
app.command("list")(register.list_records)
app.command()(register.report)


@app.command()
def renew(
    trust: options.Trust,
    key: options.Key,
    archive: options.ChosenArchive = None,
    head: options.Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Sign the archive afresh, so that it outlives its keys. If its last signer has expired or left, give --head."""
    with exits.outcome():
        from releaserecord.workflows.archive import renew as job

        entry = job(archive, trust, key, passphrase=options.passphrase, timestamp_url=timestamp_url, head=head)
        output.line(f"Entry {entry.number}: renewed.")
        _show_head(entry.digest)


@app.command()
def verify(
    trust: options.Trust,
    archive: options.ChosenArchive = None,
    head: options.Head = None,
    printed: options.Output = Format.text,
) -> None:
    """Find any altered, removed or reordered entry or file; with --head, a cut tail too."""
    with exits.outcome(printed == Format.json):
        from releaserecord.workflows.archive import verify as job

        found = job(archive, trust, head)
        if printed == Format.json:
            output.as_json(_as_json(found))
        else:
            _show(found)
        if not found.is_time_proven:
            raise typer.Exit(exits.NOT_AUTHENTIC)


def _as_json(found: "Intact") -> dict[str, object]:
    from releaserecord.archive.chain.links import head_of

    keys: dict[str, object] = {
        "authentic": found.is_time_proven,
        "entries": len(found.entries),
        "head": head_of(found.entries),
        "head_checked": bool(found.heads),
    }
    if found.lapse and found.is_time_proven:
        keys["warning"] = found.lapse.warning()
    elif found.lapse:
        keys |= {"intact": True, "expired": True, "reason": f"the archive is {found.lapse.explanation()}"}
    return keys


def _show(found: "Intact") -> None:
    from releaserecord.archive.chain.links import head_of
    from releaserecord.report.words.digits import plural

    how_many = plural(len(found.entries), "entry", "entries")
    if found.lapse and not found.is_time_proven:
        # The head is left out, as only a digest that was kept elsewhere may be given to `renew`.
        output.line(f"INTACT, TIME UNPROVEN  {how_many}", "yellow")
        output.line(f"Every stored file is as it was signed. The archive is {found.lapse.explanation()}.")
        return
    last = head_of(found.entries)
    output.line(f"INTACT  {how_many}", "green")
    output.line(f"Head {last or 'none'}")
    if not found.heads:
        output.line("Not checked: without --head, this cannot find a cut tail, or an archive that an issuer rewrote.")
    elif last not in found.heads:
        output.line("The given head is an earlier entry's. A cut among the entries after it would not be found.")
    if found.lapse:
        output.line(found.lapse.warning(), "yellow")
