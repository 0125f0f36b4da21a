"""`archive list` and `archive report`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.report.pages.register.register import Approval, Listed, Register

System = Annotated[str | None, typer.Option(metavar="NAME", help="Only this system.")]
_COLUMNS = ("Entry", "Added", "System", "Version", "Verdict", "Status", "Record", "Sign-offs")


class Status(StrEnum):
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


def report(
    trust: options.Trust,
    out: Annotated[Path, typer.Option(metavar="FILE", help="An .html or .csv file. Only a register is replaced.")],
    archive: options.ChosenArchive = None,
    system: System = None,
    head: options.Head = None,
) -> None:
    """Write the register: what is live, every attempt, who signed, and what needs attention."""
    if out.suffix.lower() not in (".html", ".csv"):
        raise typer.BadParameter("the file's name must end in .html or .csv", param_hint="--out")
    with exits.outcome():
        from releaserecord.report.words.digits import plural
        from releaserecord.workflows.register import report as job

        register = job(archive, trust, out, system=system, head=head)
        records, systems = plural(len(register.records), "record"), plural(len(register.systems), "system")
        output.line(f"Wrote {out}: {records} of {systems}.")
        _warn(register, register.records)


def list_records(
    trust: options.Trust,
    archive: options.ChosenArchive = None,
    system: System = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only this verdict or status, or what is live.")
    ] = None,
    head: options.Head = None,
    printed: options.Output = Format.text,
) -> None:
    """List the archived records, with who signed each, as the trust file judges them today."""
    with exits.outcome(printed == Format.json):
        from releaserecord.workflows.register import read, with_status

        register = read(archive, trust, system=system, head=head)
        records = with_status(register, status)
        if printed == Format.json:
            output.as_json([_as_json(listed) | {"warning": register.warning} for listed in records])
        else:
            output.table(_COLUMNS, [_as_row(listed) for listed in records], left=len(_COLUMNS))
        _warn(register, records)


def _warn(register: "Register", records: list["Listed"]) -> None:
    from releaserecord.report.pages.register.words import reason

    if register.warning:
        output.line(f"Warning: {register.warning}.", "yellow", err=True)
    for listed in records:
        name = f"Entry {listed.number}, {listed.system} {listed.version},"
        if listed.live and not listed.cleared:
            output.line(f"{name} is live and not cleared: {reason(listed)}.", "yellow", err=True)
        elif listed.problem:
            output.line(f"{name} is {listed.status}: {listed.problem}.", "yellow", err=True)


def _as_json(listed: "Listed") -> dict[str, object]:
    from releaserecord.report.pages.register.words import reason

    return {
        "number": listed.number,
        "added_at": listed.added_at,
        "system": listed.system,
        "version": listed.version,
        "verdict": listed.verdict,
        "status": listed.status,
        "record": listed.record,
        "sign_offs": listed.decisions,
        "history_shown": listed.history_shown,
        "folder": listed.folder,
        "cleared": listed.cleared,
        "reason": reason(listed),
        "issuer": listed.issuer or None,
        "issued_at": listed.issued_at or None,
        "approvers": [_approval_as_json(approval) for approval in listed.approvals],
        "live": listed.live,
        "deployed_at": listed.deployed.at if listed.deployed else None,
    }


def _approval_as_json(approval: "Approval") -> dict[str, object]:
    return vars(approval) | {"until": str(approval.until) if approval.until else None}


def _as_row(listed: "Listed") -> list[str]:
    from releaserecord.report.pages.register.words import HISTORY_NOT_SHOWN, day, decided

    notes = [listed.status]
    if listed.live:
        notes.append("live")
    if not listed.history_shown:
        notes.append(HISTORY_NOT_SHOWN)
    signed = "; ".join(f"{approval.name} {decided(approval)}" for approval in listed.approvals)
    about = [str(listed.number), day(listed.added_at), listed.system, listed.version]
    return [*about, listed.verdict or "", ", ".join(notes), listed.record[:12], signed]
