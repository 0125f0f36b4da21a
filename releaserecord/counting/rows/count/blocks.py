"""Sums outcomes into blocks of counts for `answers` and `classes`, with their audit and their checks."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property

from releaserecord.counting.rows.count.draws import drawn_in, has_audit_of_answers, is_audited, spreads_by
from releaserecord.counting.rows.count.grades import GradeDifferences
from releaserecord.counting.rows.count.group_table import GroupTable
from releaserecord.counting.rows.count.groups import count_groups
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Choice, Requests, Totals
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, in_order
from releaserecord.record.counted.counts import (
    NOTHING_CHECKED,
    Audit,
    AuditedAnswers,
    Counts,
    Coverage,
    LabelAudit,
    LabelCompletion,
    Review,
)
from releaserecord.record.counted.groups import Groups
from releaserecord.record.counted.named import CheckCounts


def audit_of(totals: Totals, has_sampled: bool) -> Audit:
    """Where the file marks a draw, just the drawn answers count as checked, with a verdict or not."""
    answers = [(outcome, n) for outcome, n in totals if outcome.state == "answered"]
    return Audit(
        flagged=_checked([(outcome, n) for outcome, n in answers if not outcome.right], has_sampled),
        passed=_checked([(outcome, n) for outcome, n in answers if outcome.right], has_sampled),
    )


def _checked(answers: Totals, has_sampled: bool) -> AuditedAnswers:
    drawn: Counter[bool | None] = Counter()
    others: Counter[bool | None] = Counter()
    for outcome, n in answers:
        (drawn if is_audited(outcome, has_sampled) else others)[outcome.after_audit] += n
    return AuditedAnswers(
        answers=drawn.total(), wrong=drawn[False] + drawn[None], no_verdict=drawn[None], wrong_outside=others[False]
    )


def without_the_judge(requests: Requests) -> Requests:
    """The same rows, with what their audit found as the only labels."""
    return replace(requests, outcomes=[outcome.without_the_judge() for outcome in requests.outcomes])


ChecksBySlice = dict[str, dict[str, CheckCounts]]
"""Slice → check → its counts."""


def count_checks(sliced: Sliced, value: str) -> ChecksBySlice:
    """For each value of an SQL expression."""
    requests = sliced.requests
    is_answer = requests.having(lambda outcome: outcome.state == "answered")
    found: ChecksBySlice = defaultdict(dict)
    for name, check in requests.checks.items():
        columns = ["n", check.sum_of(Verdict.PASSED), check.sum_of(Verdict.FAILED)]
        sums = ", ".join(f"sum(CASE WHEN {is_answer} THEN {column} ELSE 0 END)" for column in columns)
        sql = f"SELECT {value}, {sums} FROM {sliced.sums_with_checks} GROUP BY 1"
        for value_name, answers, passed, failed in requests.engine.all(sql):
            found[value_name][name] = CheckCounts(passed=passed, failed=failed, unlabelled=answers - passed - failed)
    return found


_NO_GROUPS = Groups(count=0, squares={})


class Blocks:
    """Counts the requests of each slice."""

    def __init__(self, sliced: Sliced) -> None:
        self.sliced = sliced
        self.requests = sliced.requests
        self.group_table = _group_table(sliced)
        self._sums: dict[str, list[tuple[str, int, int]]] = {}

    def by(self, value: str) -> dict[str, Counts]:
        """A block for each value of an SQL expression, in order."""
        requests = self.requests
        totals = self._totals_by(requests, value)
        groups = self._groups_by(requests, value, lambda outcome: True)
        samples = self._drawn_by(requests, value) if requests.has_label_sample else {}
        label_audits = self._label_audits_by(value, totals)
        checks = count_checks(self.sliced, value)
        spreads = spreads_by(self.sliced, value)
        blocks = {}
        for name in in_order(totals):
            blocks[name] = _block(requests, totals[name], every_class=value == WHOLE).but(
                groups=groups.get(name),
                checks=checks[name],
                sample=samples.get(name),
                audit=self._audit(totals[name]),
                label_audit=label_audits.get(name),
                spread=spreads.get(name),
            )
        return blocks

    def _totals_by(self, requests: Requests, value: str) -> dict[str, Totals]:
        """The rows are summed once for each expression, whoever's labels `requests` has."""
        if value not in self._sums:
            sql = f"SELECT {value}, outcome_index, sum(n) FROM {self.sliced.sums} WHERE n > 0 GROUP BY ALL"
            self._sums[value] = requests.engine.all(sql)
        totals: dict[str, Totals] = defaultdict(list)
        for name, index, n in self._sums[value]:
            totals[name].append((requests.outcomes[index], n))
        return totals

    def _groups_by(self, requests: Requests, value: str, among: Choice) -> dict[str, Groups]:
        if self.group_table is None:
            return {}
        return count_groups(requests, self.group_table.by(value), among, is_whole=value == WHOLE)

    def _drawn_by(self, requests: Requests, value: str) -> dict[str, Counts]:
        """The same blocks for the rows that were drawn."""
        return self._chosen_by(requests, value, drawn_in(requests))

    def _chosen_by(self, requests: Requests, value: str, among: Choice) -> dict[str, Counts]:
        groups = self._groups_by(requests, value, among)
        blocks = {}
        for name, totals in self._totals_by(requests, value).items():
            chosen = [(outcome, n) for outcome, n in totals if among(outcome)]
            blocks[name] = _block(requests, chosen, every_class=False)
            if self.group_table is not None:
                blocks[name] = blocks[name].but(groups=groups.get(name, _NO_GROUPS))
        return blocks

    @cached_property
    def _is_audited(self) -> bool:
        """An `audit` column that nobody has filled in, and in which nothing is drawn, is no audit."""
        is_drawn = drawn_in(self.requests)
        seen = (is_drawn(one) or one.audit is not None or one.audit_label for one in self.requests.outcomes)
        return self.requests.has("audit") and any(seen)

    def _audit(self, totals: Totals) -> Audit | None:
        """None where it shows nothing of these requests."""
        if not has_audit_of_answers(self.requests) or not self._is_audited:
            return None
        audit = audit_of(totals, self.requests.has("sampled"))
        if self.requests.instructions.rows.is_before_format_3:
            audit = audit.as_in_format(2)
        return None if audit == NOTHING_CHECKED else audit

    def _label_audits_by(self, value: str, totals: dict[str, Totals]) -> dict[str, LabelAudit]:
        if not self.requests.kind.audit_is_a_sample or not self._is_audited:
            return {}
        people, is_drawn = without_the_judge(self.requests), drawn_in(self.requests)
        every_row, samples = self._chosen_by(people, value, lambda outcome: True), self._drawn_by(people, value)
        audits = {}
        for name, drawn in self._drawn_by(self.requests, value).items():
            agreed = sum(n for one, n in totals[name] if is_drawn(one) and one.label and one.label == one.audit_label)
            audits[name] = LabelAudit(by_people=every_row[name].but(sample=samples[name]), drawn=drawn, agreed=agreed)
        if self.requests.kind.has_quality:
            return self._grade_differences.added_to(audits, value)
        return audits

    @cached_property
    def _grade_differences(self) -> GradeDifferences:
        return GradeDifferences(self.sliced)


def _group_table(sliced: Sliced) -> GroupTable | None:
    """None where every request stands alone."""
    if not sliced.requests.has("group"):
        return None
    table = GroupTable(sliced)
    if not table.has_repeats():
        return None
    return table


def _block(requests: Requests, totals: Totals, every_class: bool) -> Counts:
    """With `every_class`, `support` also lists the classes that no request has."""
    classes = requests.terms.classes
    answers = [(outcome, n) for outcome, n in totals if outcome.state == "answered"]
    block = Counts(coverage=_coverage(totals), label_completion=_label_completion(answers, classes))
    if requests.has("review"):
        block = block.but(review=_review(totals))
    if classes:
        return block.but(support=_support(totals, classes, every_class), confusion=_confusion(answers, classes))
    if requests.kind.is_graded:
        return block
    return block.but(wrong=sum(n for outcome, n in answers if outcome.right is False))


def _coverage(totals: Totals) -> Coverage:
    states: Counter[str] = Counter()
    for outcome, n in totals:
        states[outcome.state] += n
    return Coverage(eligible=states.total(), answered=states["answered"], errored=states["errored"])


def _label_completion(answers: Totals, classes: list[str]) -> LabelCompletion:
    labelled = 0
    unlabelled: Counter[str | None] = Counter()
    for outcome, n in answers:
        if outcome.right is None:
            unlabelled[outcome.prediction] += n
        else:
            labelled += n
    by_prediction = {name: unlabelled[name] for name in classes if name in unlabelled}
    return LabelCompletion(labelled=labelled, unlabelled=by_prediction or unlabelled.total())


def _review(totals: Totals) -> Review:
    results: Counter[str | None] = Counter()
    for outcome, n in totals:
        results[outcome.review] += n
    return Review(right=results["right"], wrong=results["wrong"], unresolved=results["unresolved"])


def _support(totals: Totals, classes: list[str], every_class: bool) -> dict[str, int]:
    labels: Counter[str | None] = Counter()
    for outcome, n in totals:
        labels[outcome.label] += n
    return {name: labels[name] for name in classes if every_class or name in labels}


def _confusion(answers: Totals, classes: list[str]) -> dict[str, dict[str, int]]:
    predictions: dict[str | None, Counter[str]] = defaultdict(Counter)
    for outcome, n in answers:
        predictions[outcome.label][str(outcome.prediction)] += n
    return {name: dict(sorted(predictions[name].items())) for name in classes if name in predictions}
