"""What `archive list` and `archive report` print. Only they import it, when they run."""

from pathlib import Path

from releaserecord.cli import output
from releaserecord.cli.options import Format
from releaserecord.report.pages.register.matters import Matter, general_matters, matters_of
from releaserecord.report.pages.register.register import Approval, Listed, Register, Span
from releaserecord.report.pages.register.spans import gaps_in, standards_in
from releaserecord.report.pages.register.words import day, decided, notes_on, reason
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
        output.table(_COLUMNS, [_as_row(listed) for listed in _reviews_under_releases(records)], left=len(_COLUMNS))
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


def _reviews_under_releases(records: list[Listed]) -> list[Listed]:
    """Each review comes once, under the newest of its releases that is listed."""
    first_numbers = {listed.record: listed.first_number for listed in records}

    def place(listed: Listed) -> tuple[int, bool]:
        releases = [first_numbers[release] for release in listed.review_of if release in first_numbers]
        return max(releases, default=listed.first_number), listed.is_review

    return sorted(records, key=place)


def _warn(register: Register, records: list[Listed]) -> None:
    if register.stand_in:
        output.line(f"Warning: {register.stand_in}.", "yellow", err=True)
    if register.warning:
        output.line(f"Warning: {register.warning}.", "yellow", err=True)
    for words in register.disowned.values():
        output.line(words, "yellow", err=True)
    for listed in records:
        name = f"Entry {listed.number}, {listed.system} {listed.version},"
        if listed.live and not listed.cleared:
            output.line(f"{name} is live and not cleared: {reason(listed)}.", "yellow", err=True)
        elif listed.problem:
            output.line(f"{name} is {listed.status}: {listed.problem}.", "yellow", err=True)
        for matter in matters_of(listed):
            if listed.in_use and not (matter.is_grave or listed.problem):  # the others are told above, or by a status
                _say(matter, f"{listed.system} {listed.version}. ")
    for matter in general_matters(register):
        if not (matter.is_grave and register.warning):
            _say(matter)


def _say(matter: Matter, subject: str = "") -> None:
    when = f"Due by {matter.last_day}" if matter.last_day else "Needs attention"
    output.line(f"{when}: {subject}{matter}", "yellow", err=True)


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
        "figures": [vars(figure) for figure in listed.figures],
        "limits": listed.limits,
        "disowned": listed.is_disowned,
        "review": listed.is_review,
        "review_of": listed.review_of,
        "reviews": [review.record for review in listed.reviews],
        "review_due": str(listed.review_due) if listed.review_due else None,
        "spans": [_span_as_json(span, listed) for span in listed.spans],
        "deployed_uncleared": [
            {"at": event.at, "by": event.by, "comment": event.comment, "reason": event.uncleared}
            for event in listed.deployed_uncleared
        ],
        "attention": [_matter_as_json(matter) for matter in matters_of(listed) if matter.last_day is None],
        "due": [_matter_as_json(matter) for matter in matters_of(listed) if matter.last_day],
    }


def _span_as_json(span: Span, listed: Listed) -> dict[str, object]:
    gaps = gaps_in(span, listed)
    return {
        "from": span.deployed.at,
        "until": span.ended.at if span.ended else None,
        "cleared_throughout": not gaps,
        "not_cleared": [{"first_day": gap.first_day, "last_day": gap.last_day, "reason": gap.reason} for gap in gaps],
        "standards": standards_in(span),
    }


def _matter_as_json(matter: Matter) -> dict[str, object]:
    last_day = str(matter.last_day) if matter.last_day else None
    return {"what": matter.what, "why": matter.why, "who": matter.who, "action": matter.action, "last_day": last_day}


def _approval_as_json(approval: Approval) -> dict[str, object]:
    return vars(approval) | {"until": str(approval.until) if approval.until else None}


def _as_row(listed: Listed) -> list[str]:
    notes = [listed.status, *(["live"] if listed.live else []), *notes_on(listed)]
    if any(gaps_in(span, listed) for span in listed.spans):
        notes.append("ran without clearance")
    if listed.in_use and listed.review_due:
        notes.append(f"review due by {listed.review_due}")
    signed = "; ".join(f"{approval.name} {decided(approval)}" for approval in listed.approvals)
    version = f"review of {listed.version}" if listed.is_review else listed.version
    about = [str(listed.number), day(listed.added_at), listed.system, version]
    return [*about, listed.verdict or "", ", ".join(notes), listed.record[:12], signed]
