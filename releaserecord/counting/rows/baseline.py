"""A baseline's rows beside this release's."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from releaserecord.counting.rows.requests import Requests, totals
from releaserecord.record.evaluation import Baseline, Results
from releaserecord.record.outcome import Outcome
from releaserecord.record.paired import Paired
from releaserecord.record.terms import Cutoff, Policy


@dataclass(frozen=True)
class Move:
    """The ids that had one outcome under the baseline, and have another or the same one now."""

    before: Outcome
    now: Outcome
    requests: int
    rows: int
    first_row: int
    """In the baseline's file."""


@dataclass(frozen=True)
class SideBySide:
    """The requests of this release and of its baseline, with what the bundle says of the baseline."""

    now: Requests
    before: Requests
    name: str
    own_abstention: Policy | None
    own_cutoff: Cutoff | None

    @cached_property
    def moves(self) -> list[Move]:
        """What became of the ids that both files have. Empty where they cannot be matched by id."""
        now, before = self.now, self.before
        if not now.has("id") or now.id_columns != before.id_columns or now.terms.kind == "ranking":
            return []
        sql = f"""SELECT old.outcome_index, new.outcome_index, sum(least(old.n, new.n)), count(*), min(old.row)
            FROM {_identified(before)} AS old JOIN {_identified(now)} AS new USING (identity) GROUP BY 1, 2"""
        return [Move(before.outcomes[old], now.outcomes[new], *sizes) for old, new, *sizes in now.engine.all(sql)]

    def baseline(self, results: Results) -> Baseline:
        """What a record stores of the baseline, given the results of its rows."""
        return Baseline(
            name=self.name,
            abstention=self.own_abstention,
            cutoff=self.own_cutoff,
            counts=results.counts,
            slices=results.slices,
            risk_coverage=results.risk_coverage,
            paired=self._paired(),
        )

    def _paired(self) -> Paired | None:
        changes: Counter[str] = Counter()
        for move in self.moves:
            if move.before.scope == "eligible":
                changes[_change(move.before, move.now)] += move.requests
        if not changes.total():
            return None
        return Paired(
            requests=changes.total(),
            unmatched=self._unmatched(changes.total()),
            fixed=changes["fixed"],
            broken=changes["broken"],
            newly_escalated=changes["newly escalated"],
            newly_answered=changes["newly answered"],
        )

    def _unmatched(self, matched: int) -> int:
        """How many eligible requests only one file has; or groups, as the number of repeats may differ."""
        if _eligible_total(self.before) == _eligible_total(self.now) == matched:
            return 0
        column = "r_group" if self.now.has("group") else "r_id"
        both = f"{_eligible_names(self.before, column)} UNION ALL {_eligible_names(self.now, column)}"
        alone = f"SELECT name FROM ({both}) GROUP BY 1 HAVING count(*) = 1"
        return int(self.now.engine.value(f"SELECT count(*) FROM ({alone})"))


def _identified(requests: Requests) -> str:
    """The kept rows, each with its `identity` as one value."""
    return f"(SELECT [{requests.identity}] AS identity, * FROM {requests.kept_rows})"


def _eligible_names(requests: Requests, column: str) -> str:
    """A query for each distinct `name` that a column holds among the eligible rows."""
    return f"SELECT DISTINCT tidy({column}) AS name FROM {requests.rows} WHERE {requests.eligible}"


def _eligible_total(requests: Requests) -> int:
    return sum(n for outcome, n in totals(requests) if outcome.scope == "eligible")


def _change(before: Outcome, now: Outcome) -> str:
    match before.state == "answered", now.state == "answered":
        case True, False:
            return "newly escalated"
        case False, True:
            return "newly answered"
        case True, True if before.right is False and now.right:
            return "fixed"
        case True, True if before.right and now.right is False:
            return "broken"
    return "none"
