"""The `archive` commands."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.archive.chain.entry import Entry
    from releaserecord.record.documents.history import History
    from releaserecord.workflows.archive import IntactArchive

app = typer.Typer(no_args_is_help=True, help="Keep records in an append-only archive.")
System = Annotated[str | None, typer.Option(metavar="NAME", help="Only this system.")]


@app.command()
def add(
    folder: options.Record,
    trust: options.Trust,
    key: options.Key,
    archive: options.ChosenArchive = None,
    head: options.Head = None,
    timestamp_url: options.TimestampUrl = None,
    evidence: Annotated[
        Path | None, typer.Option(metavar="BUNDLE", help="Count its rows again, and store them for auditors.")
    ] = None,
    settings: options.SetInEvidence = None,
) -> None:
    """Verify a record, store it, and print the new head digest. An approver may add a copy that they rejected."""
    with exits.outcome():
        from releaserecord.workflows.archive import add as job

        added = job(
            folder,
            archive,
            trust,
            key,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
            head=head,
            evidence=evidence,
            settings=settings or (),
        )
        claim = added.entry.claim
        subject = f"{'a review of ' if added.is_review else ''}{claim.system} {claim.version}"
        output.line(f"Entry {claim.number}: {subject}, {claim.verdict}, {claim.status}.")
        for release in added.stopped:
            named = f"{release.note.system} {release.note.version}, record {release.id[:12]},"
            output.line(f"The release {named} is not cleared until a later review counts.", "yellow")
            _show_if_live(release.live)
        if evidence:
            output.line(f"The bundle and its rows are now in the archive, in {added.entry.folder}/evidence.")
            output.line("They may be personal data. If they must be erased, delete that folder: all else still holds.")
        _show_head(added.entry.digest)
        if added.unshown:
            _show_missing(added.unshown)


def _show_if_live(is_live: bool) -> None:
    """For a release that has just lost its clearance, which takes nothing out of service."""
    from releaserecord.report.words.clearance import STILL_LIVE

    if is_live:
        output.line(f"It is {STILL_LIVE}.", "yellow")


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


class What(StrEnum):
    """The choices of `--what`."""

    deployed = "deployed"
    retired = "retired"
    withdrawn = "withdrawn"


@app.command()
def event(
    folder: options.Record,
    what: Annotated[What, typer.Option(case_sensitive=False, help="What happened. A withdrawal is for ever.")],
    trust: options.Trust,
    key: options.Key,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Where, or why. Needed to withdraw.")] = "",
    uncleared: Annotated[
        bool, typer.Option("--uncleared", help="It went live though it is not cleared. Needs --comment.")
    ] = False,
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
            uncleared=uncleared,
            passphrase=options.passphrase,
            timestamp_url=timestamp_url,
            head=head,
        )
        claim = noted.entry.claim
        if noted.copy:
            output.line(f"Entry {noted.copy.number}: a copy of {claim.system} {claim.version}, with its sign-offs.")
        output.line(f"Entry {claim.number}: {claim.system} {claim.version}, {claim.what}.")
        _show_if_live(claim.what == "withdrawn" and noted.was_live)
        if claim.uncleared:
            output.line(f"The entry says for ever that it was not cleared: {claim.uncleared}.", "yellow")
        elif uncleared:
            output.line("It is cleared, so this is noted as any other deployment.")
        if noted.replaced:
            replaced = noted.replaced
            output.line(f"It replaces {replaced.system} {replaced.version}, record {replaced.record[:12]}.")
        output.line(f"Head {noted.entry.digest}")


class Status(StrEnum):
    """The choices of `--status`."""

    passed = "pass"
    fail = "fail"
    unproven = "unproven"
    cleared = "cleared"
    risk_accepted = "risk-accepted"
    awaiting = "awaiting"
    superseded = "superseded"
    not_cleared = "not-cleared"
    expired = "expired"
    rejected = "rejected"
    withdrawn = "withdrawn"
    unverified = "unverified"
    live = "live"


@app.command("list")
def list_records(
    trust: options.Trust,
    archive: options.ChosenArchive = None,
    system: System = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only this verdict or status, or what is live.")
    ] = None,
    head: options.Head = None,
    as_of: options.AsOf = None,
    printed: options.Output = Format.text,
) -> None:
    """List the archived records, with who signed each, as they stand today or stood on an earlier day."""
    with exits.outcome(printed == Format.json):
        from releaserecord.cli.register import show_list
        from releaserecord.workflows.register import read, with_status

        register = read(archive, trust, system=system, head=head, as_of=as_of)
        show_list(register, with_status(register, status), printed)


@app.command()
def report(
    trust: options.Trust,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .html or .csv file. Only a register is replaced.")],
    archive: options.ChosenArchive = None,
    system: System = None,
    head: options.Head = None,
    as_of: options.AsOf = None,
) -> None:
    """Write the register: what is live, every attempt, who signed, and what needs attention."""
    if out.suffix.lower() not in (".html", ".csv"):
        raise typer.BadParameter("the file's name must end in .html or .csv", param_hint="--out")
    with exits.outcome():
        from releaserecord.cli.register import show_written
        from releaserecord.workflows.register import report as job

        register = job(archive, trust, out, system=system, head=head, as_of=as_of)
        show_written(register, out)


@app.command()
def renew(
    trust: options.Trust,
    key: options.Key,
    archive: options.ChosenArchive = None,
    head: options.Head = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Sign the archive afresh, so that it outlives its keys. If its last signer has expired or left, give --head.

    Whatever a key whose `until` has come signed after --head is disowned, as that key is taken to be stolen.
    """
    with exits.outcome():
        from releaserecord.workflows.renew import renew as job

        renewed = job(archive, trust, key, passphrase=options.passphrase, timestamp_url=timestamp_url, head=head)
        output.line(f"Entry {renewed.entry.number}: renewed.")
        _show_disowned(renewed.disowned)
        if renewed.disowned:
            output.line("If one was honest, note its event again, or add its record again.", err=True)
            output.line("A record that the stolen key issued must be built again, unless its time is proven.", err=True)
        elif renewed.passed_the_head:
            output.line("The entries after that head stand: no key whose `until` has come signed one.", err=True)
        _show_head(renewed.entry.digest)


def _show_disowned(entries: "list[Entry]") -> None:
    from releaserecord.archive.chain.disowning import disowned_lines

    for words in disowned_lines(entries):
        output.line(words, "yellow")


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
            for erased in found.erased:
                words = f"The evidence of entry {erased.entry} was {erased.state}, so it cannot be counted again"
                output.line(f"{words} ({erased.folder}). Missing evidence is no fault.")
        if not found.is_time_proven:
            raise typer.Exit(exits.NOT_AUTHENTIC)


def _as_json(found: "IntactArchive") -> dict[str, object]:
    from releaserecord.archive.chain.links import head_of

    keys: dict[str, object] = {
        "authentic": found.is_time_proven,
        "entries": len(found.entries),
        "head": head_of(found.entries),
        "head_checked": bool(found.heads),
        "disowned": [entry.number for entry in found.entries if entry.disowned],
    }
    if found.erased:
        keys["erased_evidence"] = [erased.entry for erased in found.erased]
    if found.end_of_proof and found.is_time_proven:
        keys["warning"] = found.end_of_proof.warning()
    elif found.end_of_proof:
        keys |= {"intact": True, "expired": True, "reason": f"the archive is {found.end_of_proof.explanation()}"}
    return keys


def _show(found: "IntactArchive") -> None:
    from releaserecord.archive.chain.links import head_of
    from releaserecord.report.words.digits import plural

    how_many = plural(len(found.entries), "entry", "entries")
    if found.end_of_proof and not found.is_time_proven:
        # The head is left out, as only a digest that was kept elsewhere may be given to `renew`.
        output.line(f"INTACT, TIME UNPROVEN  {how_many}", "yellow")
        output.line(f"Every stored file is as it was signed. The archive is {found.end_of_proof.explanation()}.")
        _show_disowned(found.entries)
        return
    last = head_of(found.entries)
    output.line(f"INTACT  {how_many}", "green")
    output.line(f"Head {last or 'none'}")
    _show_disowned(found.entries)
    if not found.heads:
        output.line("Not checked: without --head, this cannot find a cut tail, or an archive that an issuer rewrote.")
    elif last not in found.heads:
        output.line("The given head is an earlier entry's. A cut among the entries after it would not be found.")
    if found.end_of_proof:
        output.line(found.end_of_proof.warning(), "yellow")
