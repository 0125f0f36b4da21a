"""Was a release cleared for all the time that it was live? The entries are played once, in order, to find out.

The facts change only with an entry, and what they mean only at midnight. So those are the moments that are judged, each
as `--as-of` judges the end of a day.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from heapq import merge
from pathlib import Path

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.consulted import Archives
from releaserecord.archive.index import Index
from releaserecord.archive.past import Past
from releaserecord.days import day_of, midnights_after
from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim
from releaserecord.record.standards import SystemStandards, standards_for
from releaserecord.report.pages.register.register import Stretch
from releaserecord.signing.signature import spell_time
from releaserecord.signing.trust import Trust
from releaserecord.text import fold
from releaserecord.verification.clearance import Facts, clearance_of


@dataclass
class _Live:
    """One deployment, as far as it has been played."""

    event: EventClaim
    judged_at: datetime
    stretches: list[Stretch] = field(default_factory=list)
    rules: Trust | None = None
    facts: Facts | None = None
    """None: `problem` says why they cannot be known."""
    problem: str | None = None

    def hear(self, past: Past, then: Archives) -> None:
        """Takes the facts afresh from this view."""
        try:
            record = past.record(self.event.record, then)
        except (NotAuthentic, Refusal) as error:
            self.judge(then.now, then.trust, None, str(error))
        else:
            problem = None if record else "the archive held no copy of it"
            self.judge(then.now, then.trust, record.facts if record else None, problem)

    def judge(self, moment: datetime, rules: Trust | None, facts: Facts | None, problem: str | None) -> None:
        """Starts a new stretch at this moment, unless all is as in the last one."""
        self.judged_at, self.rules, self.facts, self.problem = moment, rules, facts, problem
        standards: SystemStandards = standards_for(self.event.system, rules.standards) if rules else {}
        stretch = Stretch(spell_time(moment), None, clearance_of(facts, moment) if facts else None, problem, standards)
        if not self.stretches or stretch != replace(self.stretches[-1], start=stretch.start):
            self.end(moment)
            self.stretches.append(stretch)

    def live_until(self, moment: datetime) -> None:
        """Judges the same facts at each midnight up to then."""
        for midnight in midnights_after(self.judged_at, (day_of(moment) - day_of(self.judged_at)).days):
            self.judge(midnight, self.rules, self.facts, self.problem)

    def end(self, moment: datetime) -> None:
        if self.stretches:
            self.stretches[-1] = replace(self.stretches[-1], end=spell_time(moment))


def stretches_in(archive: Path, past: Past, view: Archives, system: str | None = None) -> dict[int, list[Stretch]]:
    """For each deployment in the view, by the number of its entry: how it stood, from its start to its end.

    With `system`, only that system's are judged.
    """
    indexes = {path: Index([]) for path in view.indexes}
    played: dict[int, _Live] = {}
    live: dict[int, _Live] = {}
    for moment, path, entry in _in_order(view):
        for deployment in live.values():
            deployment.live_until(moment)
        indexes[path].add(entry)
        events = _live_events(indexes[archive], system)
        for number in live.keys() - events.keys():
            live.pop(number).end(moment)
        for number in events.keys() - live.keys():
            played[number] = live[number] = _Live(events[number], moment)
        if live:
            _hear_of(entry, list(live.values()), past, moment, indexes)
    for deployment in live.values():
        deployment.live_until(view.now)
    return {number: deployment.stretches for number, deployment in played.items()}


def _in_order(view: Archives) -> Iterator[tuple[datetime, Path, Entry]]:
    """The entries of every archive, each with its date."""
    dated = [
        [(index.dates[entry.number], path, entry) for entry in index.entries] for path, index in view.indexes.items()
    ]
    return iter(merge(*dated, key=lambda item: (item[0], item[2].number)))


def _live_events(index: Index, only: str | None) -> dict[int, EventClaim]:
    """The deployments that have not ended, by the numbers of their entries."""
    systems = [system for name, system in index.systems.items() if only is None or name == fold(only)]
    return {system.live.start.number: system.live.start.claim for system in systems if system.live}


def _hear_of(entry: Entry, live: list[_Live], past: Past, moment: datetime, indexes: dict[Path, Index]) -> None:
    try:
        then = past.view(moment, indexes)
    except (NotAuthentic, Refusal) as error:
        for deployment in live:
            deployment.judge(moment, None, None, str(error))
        return
    for deployment in live:
        if deployment.rules is not then.trust or _may_bear_on(deployment.event, entry):
            deployment.hear(past, then)


def _may_bear_on(deployed: EventClaim, entry: Entry) -> bool:
    """Under the same rules, an entry about another system changes nothing, unless it withdraws this record."""
    claim = entry.claim
    if deployed.record in (claim.withdrawn or []):
        return True
    if isinstance(claim, EntryClaim | EventClaim):
        return claim.record == deployed.record or fold(claim.system) == fold(deployed.system)
    return True
