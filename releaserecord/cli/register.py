"""What `archive list` and `archive report` print. Only they import it, when they run."""

from pathlib import Path

from releaserecord.cli import output
from releaserecord.cli.options import Format
from releaserecord.report.pages.register.register import Approval, Listed, Register
from releaserecord.report.pages.register.words import HISTORY_NOT_SHOWN, day, decided, reason
from releaserecord.report.words.as_of import as_of_json
from releaserecord.report.words.digits import plural

_COLUMNS = ("Entry", "Added", "System", "Version", "Verdict", "Status", "Record", "Sign-offs")


def show_list(register: Register, records: list[Listed], printed: Format) -> None:
    """`records` are those of the register that were asked for."""
    if printed == Format.json:
        of_all = {"warning": register.warning, **as_of_json(register.as_of, register.stand_in)}
        output.as_json([_listed_as_json(listed) | of_all for listed in records])
    else:
        _say_as_of(register)
        output.table(_COLUMNS, [_as_row(listed) for listed in records], left=len(_COLUMNS))
        for listed in records:
            if listed.evidence:
                release = f"{listed.system} {listed.version}"
                output.line(
                    f"Evidence of entry {listed.number}, {release}: {listed.evidence} ({listed.evidence_state})"
                )
    _warn(register, records)


def show_written(register: Register, out: Path) -> None:
    records, systems = plural(len(register.records), "record"), plural(len(register.systems), "system")
    output.line(f"Wrote {out}: {records} of {systems}.")
    _say_as_of(register)
    _warn(register, register.records)


def _say_as_of(register: Register) -> None:
    if register.as_of:
        output.line(f"As of {register.as_of.day}: {register.as_of}.")


def _warn(register: Register, records: list[Listed]) -> None:

    if register.stand_in:
        output.line(f"Warning: {register.stand_in}.", "yellow", err=True)
    if register.warning:
        output.line(f"Warning: {register.warning}.", "yellow", err=True)
    for listed in records:
        name = f"Entry {listed.number}, {listed.system} {listed.version},"
        if listed.live and not listed.cleared:
            output.line(f"{name} is live and not cleared: {reason(listed)}.", "yellow", err=True)
        elif listed.problem:
            output.line(f"{name} is {listed.status}: {listed.problem}.", "yellow", err=True)


def _listed_as_json(listed: Listed) -> dict[str, object]:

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
        "evidence": listed.evidence,
        "evidence_state": listed.evidence_state,
        "cleared": listed.cleared,
        "reason": reason(listed),
        "issuer": listed.issuer or None,
        "issued_at": listed.issued_at or None,
        "approvers": [_approval_as_json(approval) for approval in listed.approvals],
        "live": listed.live,
        "deployed_at": listed.deployed.at if listed.deployed else None,
    }


def _approval_as_json(approval: Approval) -> dict[str, object]:
    return vars(approval) | {"until": str(approval.until) if approval.until else None}


def _as_row(listed: Listed) -> list[str]:

    notes = [listed.status]
    if listed.live:
        notes.append("live")
    if not listed.history_shown:
        notes.append(HISTORY_NOT_SHOWN)
    signed = "; ".join(f"{approval.name} {decided(approval)}" for approval in listed.approvals)
    about = [str(listed.number), day(listed.added_at), listed.system, listed.version]
    return [*about, listed.verdict or "", ", ".join(notes), listed.record[:12], signed]
