"""A time for which a release was live, in words: the days on which it was not cleared, and the standards in force."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby

from releaserecord.record.standards import SystemStandards
from releaserecord.report.pages.register.register import Listed, Span, Stretch
from releaserecord.report.pages.register.words import day, reason
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.gate_sorts import gate_text

_SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Gap:
    """Days on which a live release was not cleared, for one cause."""

    first_day: str | None
    """None: only the reader's trust file has the cause, so no entry dates it."""
    last_day: str | None
    """None: it goes on."""
    reason: str
    has_ended_unnoted: bool = False
    """The reader's trust file has lifted the cause, but no entry says so, or since when."""

    @property
    def days(self) -> str:
        if self.first_day is None:
            return "now, by your trust file"
        if self.has_ended_unnoted:
            return f"from {self.first_day} until the trust file was changed, which the next entry will date"
        if self.last_day is None:
            return f"since {self.first_day}"
        if self.first_day == self.last_day:
            return f"on {self.first_day}"
        return f"from {self.first_day} to {self.last_day}"

    def __str__(self) -> str:
        return f"{self.days}: {self.reason}"


def gaps_in(span: Span, listed: Listed) -> list[Gap]:
    """Oldest first. With none, it was cleared throughout. `listed` is the span's record."""
    gaps = []
    for why, alike in groupby(span.stretches, key=_why_not_cleared):
        stretches = list(alike)
        if why is not None:
            gaps.append(Gap(day(stretches[0].start), _last_day(stretches[-1]), why))
    if span.ended is None and not listed.cleared and span.stretches[-1].cleared:
        gaps.append(Gap(None, None, reason(listed)))
    if span.ended is None and listed.cleared and not span.stretches[-1].cleared:
        gaps[-1] = replace(gaps[-1], has_ended_unnoted=True)
    return gaps


def _why_not_cleared(stretch: Stretch) -> str | None:
    if stretch.cleared:
        return None
    return clearance_text(stretch.clearance) if stretch.clearance else stretch.problem or ""


def _last_day(stretch: Stretch) -> str | None:
    """One that ends at midnight has no part in the new day."""
    if stretch.end is None:
        return None
    return max(day(stretch.start), str((datetime.fromisoformat(stretch.end) - _SECOND).date()))


def standards_in(span: Span) -> list[str]:
    """A clause for each set of the organisation's standards that held in turn. None at all if it never had any."""
    if not any(stretch.standards for stretch in span.stretches):
        return []
    return [
        f"from {day(next(stretches).start)}, the standard was: {_standards_text(standards)}"
        for standards, stretches in groupby(span.stretches, key=lambda stretch: stretch.standards)
    ]


def _standards_text(standards: SystemStandards) -> str:
    clauses = []
    for evaluation, required in standards.items():
        where = f" in {evaluation}" if len(standards) > 1 else ""
        clauses += [gate_text(gate) + where for gate in required.gates]
        clauses += [f"`{part}` as it sets it{where}" for part in required.parts]
    return ", ".join(clauses) or "none"
