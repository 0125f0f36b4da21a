"""A counts block read as parts, and the fractions that each metric takes from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from releaserecord.bundle.counts import Counts, FourCounts
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import Metric, Parts


@dataclass(frozen=True)
class Fraction:
    k: int
    n: int
    effect: float = 1.0
    """How many of these requests make one independent draw: above 1 when they come in groups."""

    @property
    def effective(self) -> tuple[float, float]:
        return self.k / self.effect, self.n / self.effect


@dataclass(frozen=True)
class Tally:
    evaluation: Evaluation
    counts: Counts

    @cached_property
    def cells(self) -> dict[tuple[str, str], int]:
        """The confusion matrix as (actual, predicted) → count."""
        confusion = self.counts.confusion or {}
        if isinstance(confusion, FourCounts):
            yes = str(self.evaluation.positive_class)
            no = next(name for name in self.evaluation.classes if name != yes)
            return {(yes, yes): confusion.tp, (no, yes): confusion.fp, (no, no): confusion.tn, (yes, no): confusion.fn}
        return {(actual, predicted): n for actual, row in confusion.items() for predicted, n in row.items()}

    @cached_property
    def actual(self) -> Counter[str]:
        return self._margin(0)

    @cached_property
    def predicted(self) -> Counter[str]:
        return self._margin(1)

    def _margin(self, side: int) -> Counter[str]:
        totals: Counter[str] = Counter()
        for cell, n in self.cells.items():
            totals[cell[side]] += n
        return totals

    @cached_property
    def support(self) -> Counter[str]:
        return Counter(self.counts.support)

    @cached_property
    def known(self) -> int:
        return self.support.total()

    @cached_property
    def unlabelled(self) -> Counter[str]:
        missing = self.counts.label_completion.unlabelled
        return Counter(missing if isinstance(missing, dict) else {})

    @cached_property
    def wrong(self) -> int:
        if self.evaluation.kind == "classes":
            return sum(n for (actual, predicted), n in self.cells.items() if actual != predicted)
        if self.evaluation.kind == "ranking":
            return self.counts.label_completion.labelled - (self.counts.relevant or 0)
        return self.counts.wrong or 0

    @cached_property
    def sample(self) -> "Tally | None":
        return Tally(self.evaluation, self.counts.sample) if self.counts.sample else None

    def parts(self, name: str | None = None) -> Counter[str]:
        """The parts for one class, by default the positive one."""
        counts, name = self.counts, name or self.evaluation.positive_class
        eligible, labelled = counts.coverage.eligible, counts.label_completion.labelled
        missing = counts.label_completion.missing
        if name is None:
            empty = self.evaluation.k * eligible - labelled - missing if self.evaluation.k else 0
            return Counter(ok=labelled - self.wrong, confused=self.wrong, b=missing, e=counts.escalated, empty=empty)
        tp, a = self.cells.get((name, name), 0), self.unlabelled[name]
        fn, fp, pe = self.actual[name] - tp, self.predicted[name] - tp, self.support[name] - self.actual[name]
        parts = Counter(tp=tp, fn=fn, pe=pe, fp=fp, ok=labelled - self.wrong - tp, confused=self.wrong - fn - fp)
        parts.update(ne=self.known - labelled - pe, a=a, b=missing - a, e=eligible - self.known - missing)
        return parts

    def fractions(self, metric: Metric, name: str | None = None) -> tuple[Fraction, Fraction, Fraction]:
        """The metric among known labels, then at the least and at the most that the missing labels allow."""
        coverage, parts = self.counts.coverage, self.parts(name)
        reviewed = self.counts.review.right if self.counts.review and metric.name == "end_to_end_success" else 0

        def fraction(top: Parts, bottom: Parts, end: int) -> Fraction:
            k, n = reviewed + sum(parts[part] for part in top), sum(parts[part] for part in bottom)
            if metric.name == "coverage":
                k, n = coverage.answered, coverage.eligible
            return Fraction(k, n, self._effect(metric, name, end, n))

        least, most = (fraction(*metric.ends[end], end) for end in (0, 1))
        if metric.name == "end_to_end_success":
            return least, least, most
        known = fraction(metric.top, metric.top + metric.rest, 0)
        return Fraction(known.k, known.n), least, most

    def squares(self, metric: Metric, name: str | None) -> list[int] | None:
        if (groups := self.counts.groups) is None:
            return None
        table = groups.classes.get(name or str(self.evaluation.positive_class), {}) if metric.per_class else None
        return (groups.squares if table is None else table).get(metric.name)

    def _effect(self, metric: Metric, name: str | None, end: int, n: int) -> float:
        if self.evaluation.kind == "ranking":
            return 1.0 if metric.name == "coverage" else float(self.evaluation.k or 1)
        if self.counts.groups is None or n == 0:
            return 1.0
        squares = self.squares(metric, name)
        return squares[end] / n if squares else float(n)  # sizes that are not given might be one group
