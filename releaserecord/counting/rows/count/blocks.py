"""Sums outcomes into blocks of counts for `answers` and `classes`, with their audit and their checks."""

from collections import Counter, defaultdict

from releaserecord.counting.rows.count.group_table import GroupTable
from releaserecord.counting.rows.count.groups import group_sizes
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Choice, Requests, Totals
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, in_order
from releaserecord.record.counted.counts import Audit, AuditedAnswers, Counts, Coverage, Groups, LabelCompletion, Review
from releaserecord.record.counted.named import CheckCounts
from releaserecord.record.counted.outcome import Outcome


def audit_of(totals: Totals, has_sampled: bool) -> Audit | None:
    """None if no answer was checked. Where the file marks a draw, just the drawn answers count, checked or not."""
    drawn = [(outcome, n) for outcome, n in totals if n and is_audited(outcome, has_sampled)]
    if not drawn:
        return None
    return Audit(
        flagged=_checked([(outcome, n) for outcome, n in drawn if not outcome.right]),
        passed=_checked([(outcome, n) for outcome, n in drawn if outcome.right]),
    )


def is_audited(outcome: Outcome, has_sampled: bool) -> bool:
    """Whether it is an answer that was drawn for the audit."""
    if outcome.state != "answered":
        return False
    if has_sampled:
        return outcome.sampled
    return outcome.audit is not None


def _checked(drawn: Totals) -> AuditedAnswers:
    return AuditedAnswers(
        answers=sum(n for _, n in drawn),
        wrong=sum(n for outcome, n in drawn if not outcome.audit),
        no_verdict=sum(n for outcome, n in drawn if outcome.audit is None),
    )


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

    def by(self, value: str) -> dict[str, Counts]:
        """A block for each value of an SQL expression, in order."""
        totals = self._totals_by(value)
        groups = self._groups_by(value, lambda outcome: True)
        samples = self._samples_by(value, totals)
        checks = count_checks(self.sliced, value)
        blocks = {}
        for name in in_order(totals):
            block = _block(self.requests, totals[name], every_class=value == WHOLE)
            if self.requests.has("audit"):
                block = block.but(audit=audit_of(totals[name], self.requests.has("sampled")))
            blocks[name] = block.but(groups=groups.get(name), sample=samples.get(name), checks=checks[name])
        return blocks

    def _totals_by(self, value: str) -> dict[str, Totals]:
        sql = f"SELECT {value}, outcome_index, sum(n) FROM {self.sliced.sums} WHERE n > 0 GROUP BY ALL"
        totals: dict[str, Totals] = defaultdict(list)
        for name, index, n in self.requests.engine.all(sql):
            totals[name].append((self.requests.outcomes[index], n))
        return totals

    def _groups_by(self, value: str, among: Choice) -> dict[str, Groups]:
        if self.group_table is None:
            return {}
        return group_sizes(self.requests, self.group_table, value, among)

    def _samples_by(self, value: str, totals: dict[str, Totals]) -> dict[str, Counts]:
        """The same blocks for the rows that were drawn for labelling, if there is such a sample."""
        if not self.requests.has_label_sample:
            return {}
        groups = self._groups_by(value, lambda outcome: outcome.sampled)
        samples = {}
        for name, of_slice in totals.items():
            drawn = [(outcome, n) for outcome, n in of_slice if outcome.sampled]
            samples[name] = _block(self.requests, drawn, every_class=False)
            if self.group_table is not None:
                samples[name] = samples[name].but(groups=groups.get(name, _NO_GROUPS))
        return samples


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
