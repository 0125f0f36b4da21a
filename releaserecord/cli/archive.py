from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import options, output
from releaserecord.cli.options import Format

app = typer.Typer(no_args_is_help=True, help="Keep records in an append-only archive.")
Archive = Annotated[Path, typer.Option(metavar="DIR", help="The archive's folder.")]
Head = Annotated[str | None, typer.Option(metavar="DIGEST", help="A head digest that was kept elsewhere.")]


class Status(StrEnum):
    passed = "pass"
    fail = "fail"
    unproven = "unproven"
    cleared = "cleared"
    risk_accepted = "risk-accepted"
    awaiting = "awaiting"
    not_cleared = "not-cleared"
    rejected = "rejected"
    withdrawn = "withdrawn"


@app.command()
def add(
    folder: options.Record,
    archive: Archive,
    trust: options.Trust,
    key: options.Key,
    head: Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Verify a record, store it, and print the new head digest."""
    with output.outcome():
        from releaserecord.render.summary import history_lines
        from releaserecord.workflows.archive import add as job

        added = job(folder, archive, trust, key, passphrase=options.passphrase, timestamp_url=timestamp_url, head=head)
        facts = added.entry.facts
        output.line(
            f"Entry {added.entry.number}: {facts['system']} {facts['version']}, {facts['verdict']}, {facts['status']}."
        )
        output.line(f"Head {added.entry.digest}")
        output.line(
            "Keep the head digest elsewhere: without it, nobody can tell if the newest entries are cut off.", err=True
        )
        if added.unshown:
            output.line("This record was built without the history that it should have shown:", "yellow", err=True)
            swept = ["It sweeps its test set: with its history, it would be at best unproven."] * bool(
                added.unshown.swept
            )
            for text in history_lines(added.unshown) + swept:
                output.line(f"  - {text}", err=True)


@app.command("list")
def list_records(
    archive: Archive,
    trust: options.Trust,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="Only this system.")] = None,
    status: Annotated[Status | None, typer.Option(case_sensitive=False, help="Only this verdict or clearance.")] = None,
    printed: options.Output = Format.text,
) -> None:
    """List the archived records, each as of its newest entry."""
    with output.outcome(printed == Format.json):
        from releaserecord.workflows.archive import listing

        keys = ("number", "added_at", "system", "version", "verdict", "status", "record", "sign_offs", "history_shown")
        found = [
            {key: entry.facts[key] for key in keys} | {"folder": f"{entry.folder}/record"}
            for entry in listing(archive, trust, system, status)
        ]
        if printed == Format.json:
            output.as_json(found)
            return
        rows = [
            [
                str(item["number"]),
                item["added_at"][:10],
                *(item[key] for key in keys[2:6]),
                item["record"][:12],
                "" if item["history_shown"] else "history not shown",
            ]
            for item in found
        ]
        output.table(("Entry", "Added", "System", "Version", "Verdict", "Status", "Record", ""), rows, left=8)


@app.command()
def verify(archive: Archive, trust: options.Trust, head: Head = None, printed: options.Output = Format.text) -> None:
    """Find any altered, removed or reordered entry or file; with --head, a cut tail too."""
    with output.outcome(printed == Format.json):
        from releaserecord.workflows.archive import verify as job

        entries = job(archive, trust, head)
        last = entries[-1].digest if entries else None
        if printed == Format.json:
            output.as_json({"authentic": True, "entries": len(entries), "head": last, "head_checked": head is not None})
            return
        output.line(f"INTACT  {len(entries):,} {'entry' if len(entries) == 1 else 'entries'}", "green")
        output.line(f"Head {last or 'none'}")
        if head is None:
            output.line(
                "Not checked: without --head, this cannot find a cut tail, or an archive that an issuer rewrote."
            )
        elif head.strip().lower() != last:
            output.line("The given head is an earlier entry's. A cut among the entries after it would not be found.")
