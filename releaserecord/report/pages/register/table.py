"""The register as one table: a row for each record, each event and each disowned entry."""

from collections.abc import Sequence
from datetime import date
from pathlib import PurePosixPath

from releaserecord.report.pages.register.figures import compared
from releaserecord.report.pages.register.matters import general_matters, matters_of
from releaserecord.report.pages.register.register import Approval, Event, Listed, Register, Span, System
from releaserecord.report.pages.register.spans import gaps_in, standards_in
from releaserecord.report.pages.register.words import as_sentence, day, decided, pdf_of, reason_sentence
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
    "owner",
    "figures",
    "limits",
    "review_of",
    "review_due",
    "cleared_throughout",
    "not_cleared",
    "standards",
    "deployed_uncleared",
    "attention",
    "due",
    "due_by",
    "evidence",
    "evidence_state",
    "as_of",
    "rules_from_entry",
)
_YES_OR_NO = {True: "yes", False: "no"}


def register_rows(register: Register, archive: str) -> list[list[str]]:
    """The heading, then each system's rows in the order of their entries. `archive` is the way to the archive."""
    rows = [cells | {"system": system.name} for system in register.systems for cells in _cells_of(system, archive)]
    for number, words in register.disowned.items():
        rows.append({"what": "disowned", "entry": str(number), "reason": words})
    of_all = _cells_of_every_row(register)
    return [
        list(COLUMNS),
        *([printable(of_all.get(column) or cells.get(column, "")) for column in COLUMNS] for cells in rows),
    ]


def _cells_of_every_row(register: Register) -> dict[str, str]:
    general = [
        f"Due by {matter.last_day}. {matter}" if matter.last_day else matter for matter in general_matters(register)
    ]
    warnings = (register.warning, register.as_of, register.stand_in, *general)
    as_of = register.as_of
    return {
        "warning": " ".join(as_sentence(str(said)) for said in warnings if said),
        "as_of": register.made_at,
        "rules_from_entry": str(as_of.rules_entry or "") if as_of else "",
    }


def _cells_of(system: System, archive: str) -> list[dict[str, str]]:
    changes = {step.after.record: changes_sentence(step.changes) for step in system.steps if step.changes}
    by_entry = {event.number: _event_cells(event) | _time_live(event, system.events) for event in system.events}
    for listed in system.records:
        cells = _record_cells(listed, archive) | _matter_cells(listed)
        by_entry[listed.number] = cells | {"changes": changes.get(listed.record, "")}
        for span in listed.spans:
            by_entry[span.deployed.number] |= _span_cells(span, listed)
    return [by_entry[number] for number in sorted(by_entry)]


def _matter_cells(listed: Listed) -> dict[str, str]:
    matters = list(matters_of(listed))
    return {
        "attention": " ".join(as_sentence(str(matter)) for matter in matters if matter.last_day is None),
        "due": " ".join(as_sentence(str(matter)) for matter in matters if matter.last_day),
        "due_by": min((_end_of(matter.last_day) for matter in matters if matter.last_day), default=""),
    }


def _end_of(last_day: date) -> str:
    """As every other time in the table."""
    return f"{last_day}T23:59:59Z"


def _span_cells(span: Span, listed: Listed) -> dict[str, str]:
    gaps = gaps_in(span, listed)
    return {
        "cleared_throughout": _YES_OR_NO[not gaps],
        "not_cleared": " ".join(as_sentence(str(gap)) for gap in gaps),
        "limits": "; ".join(listed.limits),
        "standards": " ".join(map(as_sentence, standards_in(span))),
    }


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
        "owner": listed.owner if listed.issuer else "",
        "figures": "; ".join(f"{name}: {shown}" for name, shown, _ in compared(listed, None)),
        "limits": "; ".join(listed.limits),
        "evidence": str(PurePosixPath(archive, listed.evidence)) if listed.evidence else "",
        "evidence_state": listed.evidence_state or "",
        "review_of": " ".join(listed.review_of),
        "review_due": _end_of(listed.review_due) if listed.review_due else "",
        "deployed_uncleared": "; ".join(f"{day(event.at)}: “{event.comment}”" for event in listed.deployed_uncleared),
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
        "deployed_uncleared": as_sentence(event.uncleared or ""),
    }


def _time_live(event: Event, events: Sequence[Event]) -> dict[str, str]:
    """Each deployment has its own dates, as a record that was rolled back to was live more than once."""
    if event.what != "deployed":
        return {}
    endings = [later.at for later in events if later.number > event.number and later.what != "withdrawn"]
    return {"live_from": event.at, "live_until": min(endings, default="")}
