"""Groups, which are repeats or turns of one request: the sums that each share's bounds need, and a draw from each."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.count.draws import drawn_in, has_audit_of_answers
from releaserecord.counting.rows.count.group_table import GroupOutcomes
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.record.counted.groups import Checked, Ends, Groups, GroupSums, Product, SentAmong, Squares
from releaserecord.record.counted.parts import (
    ANSWERED,
    ESCALATED,
    NEGATIVE,
    POSITIVE,
    RIGHT,
    UNLABELLED,
    WRONG,
    Part,
    Parts,
)
from releaserecord.record.metrics import RateMetric, rates_of
from releaserecord.record.metrics.macro import MacroMetric

Mask = NDArray[np.bool_]
"""Whether each of the file's outcomes is chosen."""
Name = TypeVar("Name")
Found = TypeVar("Found")


def count_groups(requests: Requests, outcomes: GroupOutcomes, among: Choice, is_whole: bool) -> dict[str, Groups]:
    """The groups among the requests with a chosen outcome, for each slice that has any."""
    chosen = _ChosenGroups(requests, outcomes, among)
    instructions = requests.instructions
    terms = instructions.terms
    of_requests = [rate for rate in rates_of(terms.kind) if not rate.per_class and not rate.of_groups]
    of_requests = [rate for rate in of_requests if rate.name not in {mean.name for mean in instructions.own_means}]
    overall = chosen.of_rates(of_requests, terms.positive_class)
    by_class = {}
    for name in terms.classes:
        if rates := _rates_of_class(instructions, name, is_whole):
            by_class[name] = chosen.of_rates(rates, name)
    checks, audit, products = chosen.of_checks(), chosen.of_audit(), chosen.products()
    sent = chosen.of_sent() if is_whole else {}
    counts = chosen.counts_with(Parts(Part))
    failed = chosen.counts_with(WRONG | ESCALATED)
    not_right = chosen.counts_with(WRONG | ESCALATED | UNLABELLED)

    found = {}
    for index, value_name in enumerate(outcomes.slices):
        if not counts[index]:
            continue
        sums = _in_slice(overall, index)
        class_sums = {name: _in_slice(by_rate, index) for name, by_rate in by_class.items()}
        found[value_name] = Groups(
            count=counts[index],
            squares=_squares(sums),
            classes={name: _squares(by_rate) for name, by_rate in class_sums.items()},
            succeeded=counts[index] - not_right[index],
            unlabelled=not_right[index] - failed[index],
            sums=sums,
            class_sums=class_sums,
            check_sums=_in_slice(checks, index),
            audit_sums=_in_slice(audit, index),
            sent_sums=_in_slice(sent, index),
            products=products[index],
        )
    return found


class _ChosenGroups:
    """Each slice's groups, with only the requests whose outcome is chosen. Each list has an item for each slice."""

    def __init__(self, requests: Requests, outcomes: GroupOutcomes, among: Choice) -> None:
        self._outcomes = outcomes
        self._groups = outcomes.groups
        self._requests = requests
        self._is_among = np.array([among(outcome) for outcome in self._requests.outcomes])
        self._parts = self._parts_for(self._requests.terms.positive_class)

    def counts_with(self, parts: Parts) -> list[int]:
        """How many groups have a request in these parts."""
        return list(map(int, self._groups.by_slice(self._outcomes.having(self._in(parts)) > 0)))

    def of_rates(self, rates: Iterable[RateMetric], of_class: str | None) -> dict[str, list[Ends]]:
        by_part = self._parts_for(of_class)
        found = {}
        for rate in rates:
            ends = []
            for end in (rate.least, rate.most):
                is_counted = self._in(end.numerator, by_part)
                if rate.needs_review:
                    is_counted |= self._where(lambda outcome: outcome.review == "right")
                ends.append(self._outcomes.sums(is_counted, self._in(end.denominator, by_part)))
            found[rate.name] = list(map(Ends, *ends))
        return found

    def of_checks(self) -> dict[str, list[Ends]]:
        is_answer = self._in(ANSWERED)
        found = {}
        for name in self._requests.checks:
            answers = self._outcomes.having(is_answer)
            least = self._outcomes.with_verdict(is_answer, name, Verdict.PASSED)
            most = answers - self._outcomes.with_verdict(is_answer, name, Verdict.FAILED)
            found[name] = list(map(Ends, *(self._groups.share_sums(end, answers) for end in (least, most))))
        return found

    def of_audit(self) -> dict[Checked, list[GroupSums]]:
        if not has_audit_of_answers(self._requests):
            return {}
        checked, is_passed = self._where(drawn_in(self._requests)), self._in(RIGHT)
        is_wrong = self._where(lambda outcome: not outcome.after_audit)
        within: dict[Checked, Mask] = {"all": checked, "flagged": checked & ~is_passed, "passed": checked & is_passed}
        return {name: self._outcomes.sums(is_among & is_wrong, is_among) for name, is_among in within.items()}

    def of_sent(self) -> dict[SentAmong, list[Ends]]:
        """A request with no label could be on either side, and counts where it lowers the share, or raises it."""
        flagged = self._requests.instructions.sent_to_people
        is_sent = self._in(ESCALATED) | self._where(lambda outcome: outcome.prediction in flagged)
        sides: dict[SentAmong, Mask] = {"all": self._is_among}
        if self._requests.terms.positive_class is not None:
            sides |= {"positives": self._in(POSITIVE), "others": self._in(NEGATIVE)}
        is_unknown = self._is_among & ~self._in(POSITIVE | NEGATIVE)
        found = {}
        for name, side in sides.items():
            least = self._outcomes.sums(side & is_sent, side | is_unknown & ~is_sent)
            most = self._outcomes.sums((side | is_unknown) & is_sent, side | is_unknown & is_sent)
            found[name] = list(map(Ends, least, most))
        return found

    def products(self) -> list[list[Product]]:
        present = {part: is_in for part, is_in in self._parts.items() if is_in.any()}
        return self._groups.products({part.value: self._outcomes.having(is_in) for part, is_in in present.items()})

    def _where(self, choice: Choice) -> Mask:
        return np.asarray(self._is_among & np.array([choice(outcome) for outcome in self._requests.outcomes]))

    def _parts_for(self, of_class: str | None) -> dict[Part, Mask]:
        parts = np.array([outcome.part(of_class).value for outcome in self._requests.outcomes])
        return {part: self._is_among & (parts == part.value) for part in Part}

    def _in(self, parts: Parts, by_part: dict[Part, Mask] | None = None) -> Mask:
        """By default, the parts are those of the positive class."""
        masks = by_part or self._parts
        return np.asarray(np.any([masks[part] for part in parts], axis=0))


def _in_slice(by_name: Mapping[Name, list[Found]], index: int) -> dict[Name, Found]:
    return {name: by_slice[index] for name, by_slice in by_name.items()}


def _squares(by_rate: dict[str, Ends]) -> dict[str, Squares]:
    return {rate: Squares(ends.least.size_squares, ends.most.size_squares) for rate, ends in by_rate.items()}


def _rates_of_class(instructions: Instructions, name: str, is_whole: bool) -> list[RateMetric]:
    """The rates whose sizes are kept for a class. To keep records small, slices have only the judged classes."""
    rates = [rate for rate in rates_of(instructions.terms.kind) if rate.per_class]
    if name == instructions.terms.positive_class or name in instructions.gated_classes:
        return rates
    if is_whole:
        return [rate for rate in rates if rate.for_every_class]
    by_slice = [gate.definition for gate in instructions.gates if gate.columns]
    return [metric.rate for metric in by_slice if isinstance(metric, MacroMetric)]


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
