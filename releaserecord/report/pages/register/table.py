"""The register as one table: a row for each record and for each event."""

from collections.abc import Sequence

from releaserecord.report.pages.register.register import Approval, Event, Listed, Register, System
from releaserecord.report.pages.register.words import decided, pdf_of, reason_sentence
from releaserecord.report.words.changes import changes_sentence
from releaserecord.text import printable

COLUMNS = (
    "system",
    "version",
    "what",
    "entry",
    "added_at",
    "by",
    "verdict",
    "status",
    "cleared",
    "reason",
    "deployment",
    "live_from",
    "live_until",
    "sign_offs",
    "comments",
    "changes",
    "history_shown",
    "record",
    "pdf",
    "warning",
)
_YES_OR_NO = {True: "yes", False: "no"}


def register_rows(register: Register, archive: str) -> list[list[str]]:
    """The heading, then each system's rows in the order of their entries. `archive` is the way to the archive."""
    rows = [list(COLUMNS)]
    warning = ". ".join(str(said) for said in (register.warning, register.as_of, register.stand_in) if said)
    for system in register.systems:
        for cells in _cells_of(system, archive):
            cells |= {"system": system.name, "warning": warning}
            rows.append([printable(cells.get(column, "")) for column in COLUMNS])
    return rows


def _cells_of(system: System, archive: str) -> list[dict[str, str]]:
    changes = {step.after.record: changes_sentence(step.changes) for step in system.steps}
    by_entry = {event.number: _event_cells(event) | _time_live(event, system.events) for event in system.events}
    for listed in system.records:
        by_entry[listed.number] = _record_cells(listed, archive) | {"changes": changes.get(listed.record, "")}
    return [by_entry[number] for number in sorted(by_entry)]


def _record_cells(listed: Listed, archive: str) -> dict[str, str]:
    cells = {
        "version": listed.version,
        "what": "record",
        "entry": str(listed.number),
        "added_at": listed.added_at,
        "by": listed.issuer,
        "verdict": listed.verdict or "",
        "status": listed.status,
        "cleared": _YES_OR_NO[listed.cleared],
        "reason": reason_sentence(listed),
        "deployment": listed.state or "",
        "sign_offs": "; ".join(f"{approval.name} {decided(approval)}" for approval in listed.approvals),
        "comments": _comments(listed.approvals),
        "history_shown": _YES_OR_NO[listed.history_shown],
        "record": listed.record,
        "pdf": pdf_of(listed, archive),
    }
    if listed.deployed:
        cells["live_from"] = listed.deployed.at
    if listed.ended:
        cells["live_until"] = listed.ended.at
    return cells


def _comments(approvals: list[Approval]) -> str:
    return "; ".join(f"{approval.role}: “{approval.comment}”" for approval in approvals if approval.comment)


def _event_cells(event: Event) -> dict[str, str]:
    return {
        "version": event.version,
        "what": event.what,
        "entry": str(event.number),
        "added_at": event.at,
        "by": event.by,
        "comments": event.comment,
        "record": event.record,
    }


def _time_live(event: Event, events: Sequence[Event]) -> dict[str, str]:
    """Each deployment has its own dates, as a record that was rolled back to was live more than once."""
    if event.what != "deployed":
        return {}
    endings = [later.at for later in events if later.number > event.number and later.what != "withdrawn"]
    return {"live_from": event.at, "live_until": min(endings, default="")}
