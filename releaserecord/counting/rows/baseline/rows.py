"""A baseline's rows beside this release's."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from releaserecord.counting.rows.baseline.differences import differences_of
from releaserecord.counting.rows.baseline.moves import changes_by_slice, count_moves, identified, join_by_id
from releaserecord.counting.rows.baseline.unshared import Named, OnlyOne, count_unshared
from releaserecord.counting.rows.count.measure_columns import grading_column
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.counting.rows.interpret.slicing import slice_columns
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.record.counted.evaluation import Baseline, Results
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.paired import Paired
from releaserecord.record.counted.parts import ESCALATED, RIGHT, WRONG, Parts
from releaserecord.record.counted.terms import Cutoff, Policy


def inherited_from(now: Requests) -> Instructions:
    """How a baseline's rows are read: as this release's, but with no audit, and no joined result."""
    slice_names = {column.name: list(column.sizes) for column in slice_columns(now)}
    instructions = now.instructions
    if now.has("audit"):
        instructions = replace(instructions.without_roles("audit", "sampled"), declares_label_sample=False)
    elif instructions.rows.is_before_format_3:
        instructions = instructions.without_roles("audit")
    return replace(instructions, is_baseline=True, slice_names=slice_names)


_CHANGES = {"broken": (RIGHT, WRONG), "lost": (RIGHT, ESCALATED), "fixed": (WRONG | ESCALATED, RIGHT)}
"""The parts that a request was in, and those that it is in now."""


class ChangedId(NamedTuple):
    """A request that has become right, or is right no longer."""

    change: str
    """`broken`, `lost` or `fixed`; or for a graded answer, `worse` or `better`."""
    group: str | None
    """None where the rows have no groups."""
    id: str


@dataclass(frozen=True)
class SideBySide:
    """The requests of this release and of its baseline, with what the bundle says of the baseline."""

    now: Requests
    before: Requests
    name: str
    own_abstention: Policy | None
    own_cutoff: Cutoff | None
    unchanged: str | None
    gates: list[Gate]
    """All the evaluation's gates."""

    @cached_property
    def joined(self) -> str | None:
        """What became of the ids that both files have, as `join_by_id` gives it. None if they cannot be matched."""
        now, before = self.now, self.before
        if not now.has("id") or now.id_columns != before.id_columns or now.kind.has_hits:
            return None
        return join_by_id(before, now, self._baseline_gates)

    @cached_property
    def only_one(self) -> tuple[OnlyOne, OnlyOne] | None:
        """The rows that only the release was given, and only the baseline. None if none can be, or none can be told."""
        now, before = self.now, self.before
        if now.instructions.rows.is_before_format_3 or not (now.id_columns and before.id_columns):
            return None
        if _eligible_total(before) == _eligible_total(now) == self._changes.total():
            return None
        old_columns, new_columns = self._columns_that_name_a_request()
        new, old = Named(now, new_columns), Named(before, old_columns)
        return OnlyOne.of(new, old), OnlyOne.of(old, new)

    def _columns_that_name_a_request(self) -> tuple[list[str], list[str]]:
        """In the baseline's file, and in the release's. One run may repeat each request more often than the other."""
        now, before = self.now, self.before
        has_groups = now.has("group") and before.has("group")
        if self._changes.total() and not (has_groups and _repeats_evenly(now) and _repeats_evenly(before)):
            return before.id_columns, now.id_columns
        if has_groups:
            return ["r_group"], ["r_group"]
        old, new = max(product(before.id_columns, now.id_columns), key=lambda pair: self._shared_names(*pair))
        return [old], [new]

    def baseline(self, results: Results) -> Baseline:
        """What a record stores of the baseline, given the results of its rows."""
        paired = self._paired()
        return Baseline(
            name=self.name,
            abstention=self.own_abstention,
            cutoff=self.own_cutoff,
            counts=results.counts,
            slices=results.slices,
            risk_coverage=results.risk_coverage,
            reading=results.reading,
            paired=paired,
            unshared=count_unshared(*self.only_one, self._baseline_gates) if self.only_one else [],
            unchanged=self.unchanged,
            shared_ids=self._shared_ids(paired),
        )

    def changed_ids(self) -> Iterator[ChangedId]:
        """The broken, the lost and the fixed, each in the order of this release's rows. Empty with no matched ids."""
        if self.joined is None:
            return
        now, before = self.now, self.before
        if now.kind.is_graded:
            sql = f"SELECT change, r_group, r_id FROM {self._regraded} ORDER BY change DESC, row"
            yield from map(ChangedId._make, now.engine.all(sql))
            return
        group = "new.r_group" if now.has("group") else "NULL"
        for change, (old, new) in _CHANGES.items():
            sql = f"""SELECT {group}, new.r_id FROM {_in_parts(before, old)} AS old
                JOIN {_in_parts(now, new)} AS new USING (identity) ORDER BY new.row"""
            for group_name, request in now.engine.all(sql):
                yield ChangedId(change, group_name, request)

    @property
    def _baseline_gates(self) -> list[Gate]:
        return [gate for gate in self.gates if gate.is_against_baseline]

    @property
    def _regraded(self) -> str:
        """A relation with the requests that both answered with another quality, and each one's `change`."""
        old, new = _graded_answers(self.before), _graded_answers(self.now)
        is_better = f"new.quality {'>' if grading_column(self.now).measure.better == 'higher' else '<'} old.quality"
        group = "new.r_group" if self.now.has("group") else "NULL"
        return f"""(SELECT CASE WHEN {is_better} THEN 'better' ELSE 'worse' END AS change,
            {group} AS r_group, new.r_id, new.row, least(old.n, new.n) AS n
            FROM {old} AS old JOIN {new} AS new USING (identity) WHERE new.quality != old.quality)"""

    @cached_property
    def _changes(self) -> Counter[str]:
        """The shared requests, by what became of them."""
        changes: Counter[str] = Counter()
        if self.joined is not None:
            for change in changes_by_slice(self.before, self.now, self.joined, [])[""]:
                changes[_name_of_change(change.before, change.now)] += change.requests
        return changes

    def _paired(self) -> Paired | None:
        changes = self._changes
        if self.joined is None or not changes.total():
            return None
        fixed, broken = changes["fixed"], changes["broken"]
        if self.now.kind.is_graded:
            regraded = Counter(dict(self.now.engine.all(f"SELECT change, sum(n) FROM {self._regraded} GROUP BY 1")))
            fixed, broken = regraded["better"], regraded["worse"]
        return Paired(
            requests=changes.total(),
            unmatched=self._unmatched(changes.total()),
            fixed=fixed,
            broken=broken,
            newly_escalated=changes["newly escalated"],
            newly_answered=changes["newly answered"],
            moves=count_moves(self.before, self.now, self.joined, self._baseline_gates),
            differences=differences_of(self),
        )

    def _unmatched(self, matched: int) -> int:
        """How many eligible requests only one file has; or groups, as the number of repeats may differ."""
        if _eligible_total(self.before) == _eligible_total(self.now) == matched:
            return 0
        column = "r_group" if self.now.has("group") else "r_id"
        both = f"{_eligible_names(self.before, column)} UNION ALL {_eligible_names(self.now, column)}"
        alone = f"SELECT name FROM ({both}) GROUP BY 1 HAVING count(*) = 1"
        return int(self.now.engine.value(f"SELECT count(*) FROM ({alone})"))

    def _shared_ids(self, paired: Paired | None) -> int | None:
        """Groups are compared where both files have them, as the ids within a group may only number its repeats."""
        now, before = self.now, self.before
        if now.has("group") and before.has("group"):
            return self._shared_names("r_group", "r_group")
        if paired:
            return paired.requests
        # A request that one run made once is an id there, and a group in a run that repeated it.
        return max((self._shared_names(*pair) for pair in product(before.id_columns, now.id_columns)), default=None)

    def _shared_names(self, old_column: str, new_column: str) -> int:
        both = f"{_eligible_names(self.before, old_column)} AND n > 0"
        both += f" INTERSECT {_eligible_names(self.now, new_column)} AND n > 0"
        return int(self.now.engine.value(f"SELECT count(*) FROM ({both}) WHERE name != ''"))


def _in_parts(requests: Requests, parts: Parts) -> str:
    """A relation with the eligible requests in these parts, each with its `identity`."""
    chosen = requests.having(lambda outcome: outcome.part(requests.terms.positive_class) in parts)
    return f"(FROM {identified(requests)} WHERE {requests.eligible} AND {chosen} AND n > 0)"


def _graded_answers(requests: Requests) -> str:
    """A relation with the eligible answers, each with its `identity` and its `quality`."""
    column = grading_column(requests)
    return f"(SELECT *, {column.number} AS quality FROM {identified(requests)} WHERE {column.applies})"


def _eligible_names(requests: Requests, column: str) -> str:
    """A query for each distinct `name` that a column holds among the eligible rows."""
    return f"SELECT DISTINCT tidy({column}) AS name FROM {requests.rows} WHERE {requests.eligible}"


def _repeats_evenly(requests: Requests) -> bool:
    """Whether every group is of one size."""
    sizes = f"SELECT sum(n) AS size FROM {requests.rows} WHERE {requests.eligible} GROUP BY tidy(r_group)"
    return bool(requests.engine.value(f"SELECT min(size) = max(size) FROM ({sizes})"))


def _eligible_total(requests: Requests) -> int:
    return sum(n for outcome, n in totals(requests) if outcome.scope == "eligible")


def _name_of_change(before: Outcome, now: Outcome) -> str:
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
