"""A block of counts, read under its evaluation's terms."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from releaserecord.record.counted.counts import NOTHING_CHECKED, Counts, FourCounts, LabelCompletion
from releaserecord.record.counted.named import CheckCounts, Values
from releaserecord.record.counted.parts import Part, Parts
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import kind_of

_OF_A_CHECK = Terms(kind="answers", abstention="never")


@dataclass(frozen=True)
class Tally:
    terms: Terms
    counts: Counts

    @cached_property
    def cells(self) -> Counter[tuple[str, str]]:
        """The confusion matrix as (actual, predicted) → count."""
        confusion = self.counts.confusion or {}
        if isinstance(confusion, FourCounts):
            yes, no = str(self.terms.positive_class), self.terms.negative_class
            confusion = {yes: {yes: confusion.tp, no: confusion.fn}, no: {yes: confusion.fp, no: confusion.tn}}
        return Counter({(actual, predicted): n for actual, row in confusion.items() for predicted, n in row.items()})

    @cached_property
    def actual(self) -> Counter[str]:
        """The labelled answers, by their true class."""
        totals: Counter[str] = Counter()
        for (actual, _), n in self.cells.items():
            totals[actual] += n
        return totals

    @cached_property
    def predicted(self) -> Counter[str]:
        """The labelled answers, by their predicted class."""
        totals: Counter[str] = Counter()
        for (_, predicted), n in self.cells.items():
            totals[predicted] += n
        return totals

    @cached_property
    def unlabelled(self) -> Counter[str]:
        """The answers with no label, by their predicted class."""
        unlabelled = self.counts.label_completion.unlabelled
        if isinstance(unlabelled, dict):
            return Counter(unlabelled)
        return Counter()

    @cached_property
    def support(self) -> Counter[str]:
        """The requests known to be of each class, answered or not."""
        return Counter(self.counts.support)

    @cached_property
    def known(self) -> int:
        """The requests whose class is known."""
        return self.support.total()

    @cached_property
    def wrong(self) -> int:
        """The wrong answers; for a ranking, the hits that are not relevant."""
        if kind_of(self.terms).has_classes:
            return sum(n for (actual, predicted), n in self.cells.items() if actual != predicted)
        if kind_of(self.terms).has_hits:
            return self.counts.label_completion.labelled - (self.counts.relevant or 0)
        return self.counts.wrong or 0

    @property
    def right(self) -> int:
        return self.counts.label_completion.labelled - self.wrong

    @cached_property
    def sample(self) -> "Tally | None":
        """The rows that were drawn for labelling."""
        if self.counts.sample is None:
            return None
        return Tally(self.terms, self.counts.sample)

    @cached_property
    def by_people(self) -> "Tally | None":
        """For an audit that is a sample: the same requests, with people's labels in place of the judge's."""
        if self.counts.label_audit is None:
            return None
        return Tally(self.terms, self.counts.label_audit.by_people)

    @cached_property
    def drawn_for_audit(self) -> "Tally | None":
        """For an audit that is a sample: the rows that were drawn, with the judge's labels."""
        if self.counts.label_audit is None:
            return None
        return Tally(self.terms, self.counts.label_audit.drawn)

    @property
    def grades(self) -> Values | None:
        """The values of the quality, where there is one."""
        return self.counts.measures.get(self.terms.quality or "")

    @property
    def known_wrong(self) -> int:
        """The answers that an audit shows to be wrong, drawn or not, whatever the judge says."""
        if self.by_people is not None:
            return self.by_people.wrong
        audit = self.counts.audit or NOTHING_CHECKED
        return sum(part.wrong - part.no_verdict + part.wrong_outside for part in (audit.flagged, audit.passed))

    def of_check(self, name: str) -> "Tally":
        """The same requests, with an answer right where it passes this check. An uncounted check has no labels."""
        coverage = self.counts.coverage
        check = self.counts.checks.get(name) or CheckCounts(passed=0, failed=0, unlabelled=coverage.answered)
        labels = LabelCompletion(labelled=check.passed + check.failed, unlabelled=check.unlabelled)
        counts = Counts(coverage=coverage, label_completion=labels, wrong=check.failed, groups=self.counts.groups)
        return Tally(_OF_A_CHECK, counts)

    def parts(self, of_class: str | None = None) -> Counter[Part]:
        """How many requests are in each part for one class, by default the positive one."""
        if of_class is None:
            return self._default_parts
        return self._parts_for(of_class)

    def total(self, parts: Parts, of_class: str | None = None) -> int:
        """How many requests are in these parts."""
        sizes = self.parts(of_class)
        return sum(sizes[part] for part in parts)

    @cached_property
    def _default_parts(self) -> Counter[Part]:
        if self.terms.positive_class is not None:
            return self._parts_for(self.terms.positive_class)
        labels = self.counts.label_completion
        parts = Counter({Part.OTHER_RIGHT: self.right, Part.OTHER_WRONG: self.wrong})
        parts[Part.UNLABELLED_OTHER] = labels.missing
        parts[Part.ESCALATED_UNKNOWN] = self.counts.escalated
        if self.terms.k and kind_of(self.terms).has_hits:
            places = self.terms.k * self.counts.coverage.eligible
            parts[Part.UNFILLED] = places - labels.labelled - labels.missing
        return parts

    def _parts_for(self, name: str) -> Counter[Part]:
        labels = self.counts.label_completion
        caught = self.cells[name, name]
        missed = self.actual[name] - caught
        false_alarms = self.predicted[name] - caught
        escalated_positives = self.support[name] - self.actual[name]
        return Counter(
            {
                Part.CAUGHT: caught,
                Part.MISSED: missed,
                Part.ESCALATED_POSITIVE: escalated_positives,
                Part.FALSE_ALARM: false_alarms,
                Part.OTHER_RIGHT: self.right - caught,
                Part.OTHER_WRONG: self.wrong - missed - false_alarms,
                Part.ESCALATED_NEGATIVE: self.known - labels.labelled - escalated_positives,
                Part.UNLABELLED_ALARM: self.unlabelled[name],
                Part.UNLABELLED_OTHER: labels.missing - self.unlabelled[name],
                Part.ESCALATED_UNKNOWN: self.counts.coverage.eligible - self.known - labels.missing,
            }
        )
