"""The share of groups that succeed throughout: every trial of a task, or every turn of a conversation."""

from releaserecord.record.counted.parts import ESCALATED, RIGHT, WRONG
from releaserecord.record.counted.tally import Tally
from releaserecord.record.metrics.rate import Fraction, Fractions, RateMetric


class _OfGroups(RateMetric):
    """Each group counts once. Where there are no groups, each request is one."""

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        groups = tally.counts.groups
        if groups is None:
            return super().fractions(tally, of_class)
        succeeded, unlabelled = groups.succeeded, groups.unlabelled
        if succeeded is None:
            succeeded, unlabelled = 0, groups.count  # they were not counted, so any number may have
        return Fractions(
            known=Fraction(succeeded, groups.count - unlabelled),
            least=Fraction(succeeded, groups.count),
            most=Fraction(succeeded + unlabelled, groups.count),
        )


GROUP_SUCCESS = _OfGroups(
    name="group_success",
    title="Group success",
    meaning="groups in which every request is answered and right",
    said="of groups had every request answered and right",
    better="higher",
    numerator=RIGHT,
    rest=WRONG | ESCALATED,
    over="groups",
    when_empty="no eligible requests",
    of_groups=True,
    headline=True,
)
