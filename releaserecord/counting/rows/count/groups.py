"""Groups, which are repeats or turns of one request: the sizes that each rate's bounds need, and a draw from each."""

from collections.abc import Sequence
from dataclasses import dataclass

from releaserecord.counting.rows.count.group_table import GroupSums, GroupTable, SlicedGroups
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.record.counted.counts import Groups, Squares
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.counted.parts import ESCALATED, UNLABELLED, WRONG, Parts
from releaserecord.record.metrics import RateMetric, rates_of


def group_sizes(requests: Requests, table: GroupTable, value: str, among: Choice) -> dict[str, Groups]:
    """The groups among the requests with a chosen outcome, for each value of an SQL expression."""
    groups = _ChosenGroups(SlicedGroups(table, value), requests.outcomes, among)
    terms = requests.terms
    of_requests = [rate for rate in rates_of(terms.kind) if not rate.per_class and not rate.of_groups]
    overall = groups.squares(of_requests, terms.positive_class)
    by_class = {}
    for name in terms.classes:
        if rates := _rates_of_class(requests.instructions, name, is_whole=value == WHOLE):
            by_class[name] = groups.squares(rates, name)
    failed = groups.counts_with(WRONG | ESCALATED, terms.positive_class)
    not_right = groups.counts_with(WRONG | ESCALATED | UNLABELLED, terms.positive_class)
    found = {}
    for value_name, count in groups.counts().items():
        classes = {name: _in_slice(squares, value_name) for name, squares in by_class.items()}
        found[value_name] = Groups(
            count=count,
            squares=_in_slice(overall, value_name),
            classes=classes,
            succeeded=count - not_right[value_name],
            unlabelled=not_right[value_name] - failed[value_name],
        )
    return found


@dataclass(frozen=True)
class _ChosenGroups:
    """Each slice's groups, with only the requests whose outcome is chosen."""

    groups: SlicedGroups
    outcomes: list[Outcome]
    among: Choice

    def counts(self) -> dict[str, int]:
        """Slice → how many groups it has, if any."""
        sums = self.groups.sums([self.among(outcome) for outcome in self.outcomes])
        return {name: count for name, count in sums.count.items() if count}

    def counts_with(self, parts: Parts, of_class: str | None) -> dict[str, int]:
        """Slice → how many of its groups have a request in these parts."""
        return self._sums(parts, of_class).count

    def squares(self, rates: Sequence[RateMetric], of_class: str | None) -> dict[str, dict[str, Squares]]:
        """Metric → slice → its squares."""
        denominators = {rate.least.denominator for rate in rates} | {rate.most.denominator for rate in rates}
        sums = {parts: self._sums(parts, of_class).squares for parts in denominators}
        found = {}
        for rate in rates:
            least, most = sums[rate.least.denominator], sums[rate.most.denominator]
            found[rate.name] = {name: Squares(least[name], most[name]) for name in least}
        return found

    def _sums(self, parts: Parts, of_class: str | None) -> GroupSums:
        is_chosen = [self.among(outcome) and outcome.part(of_class) in parts for outcome in self.outcomes]
        return self.groups.sums(is_chosen)


def _in_slice(squares_by_rate: dict[str, dict[str, Squares]], value_name: str) -> dict[str, Squares]:
    return {rate: by_slice[value_name] for rate, by_slice in squares_by_rate.items()}


def _rates_of_class(instructions: Instructions, name: str, is_whole: bool) -> list[RateMetric]:
    """The rates whose sizes are kept for a class. To keep records small, slices have only the judged classes."""
    rates = [rate for rate in rates_of(instructions.terms.kind) if rate.per_class]
    if name == instructions.terms.positive_class or name in instructions.gated_classes:
        return rates
    if is_whole:
        return [rate for rate in rates if rate.for_every_class]
    return []


def one_per_group(requests: Requests) -> str:
    """A relation with one eligible request from each group, for `totals` and `Requests.scores`.

    The group's name makes the draw, so that the order of the rows does not matter.
    """
    group = "PARTITION BY tidy(r_group)"
    numbered = f"""SELECT *,
        sum(n) OVER ({group} ORDER BY r_score_number, outcome_index ROWS UNBOUNDED PRECEDING) AS so_far,
        stable_hash(tidy(r_group)) % (sum(n) OVER ({group})) AS drawn
        FROM {requests.rows} WHERE {requests.eligible} AND n > 0"""
    return requests.engine.table(
        f"SELECT outcome_index, r_score_number, 1 AS n FROM ({numbered}) WHERE drawn < so_far AND drawn >= so_far - n"
    )
