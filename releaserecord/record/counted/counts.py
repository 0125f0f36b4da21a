"""Blocks of counts, whether they were typed or counted from rows, and what people found in an audit."""

from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_3, Amount, Count, Positioned, Stored
from releaserecord.record.counted.groups import Groups, Squares
from releaserecord.record.counted.named import CheckCounts, Values
from releaserecord.record.counted.reading import ScoreBand
from releaserecord.record.counted.score_order import ScoreOrder

if TYPE_CHECKING:
    from releaserecord.record.counted.evaluation import Evaluation


class AuditedAnswers(Stored):
    """The answers that people checked, among those with one of the judge's verdicts."""

    answers: Count
    wrong: Count
    """Those that people found wrong, that fail a check which no model judged, or that got no verdict."""
    no_verdict: Count = 0
    """Among the wrong: drawn, and not checked."""
    wrong_outside: Annotated[Count, SINCE_FORMAT_3] = 0
    """The answers that were not drawn, and that people found wrong or that fail a check which no model judged."""


class Audit(Stored):
    flagged: AuditedAnswers
    """Among the answers that the judge calls wrong, or gives no verdict on."""
    passed: AuditedAnswers
    """Among the answers that the judge calls right."""


NOTHING_CHECKED = Audit(flagged=AuditedAnswers(answers=0, wrong=0), passed=AuditedAnswers(answers=0, wrong=0))

Pool = Literal["answers", "flagged", "passed"]
"""The answers that one draw is made from: all of them, or those with one of the judge's verdicts."""
Spread = dict[Pool, list[ScoreBand]]
"""Each pool's parts, by score and by the other dimensions, with how many of each were drawn."""


class Apart(NamedTuple):
    """The judge's grades less people's, over the drawn answers that have both."""

    answers: Count
    total: float
    distance: Amount
    """The sum of the differences' sizes."""


class LabelAudit(Stored):
    """An audit in which people labelled some of the requests that a judge did. A label is a class, or a grade."""

    by_people: "Counts"
    """Every request, with people's label or none. Its `sample` is those that were drawn."""
    drawn: "Counts"
    """Those that were drawn, with the judge's labels."""
    agreed: Count
    """The drawn requests that people gave the judge's label."""
    apart: Apart | None = None
    """For grades."""


def judge_of(evaluation: "Evaluation") -> str | None:
    """The model whose opinion says which answers are right, or how good they are. None where no model's does."""
    if evaluation.dataset.judge:
        return evaluation.dataset.judge
    judges = [check.judge for name, check in evaluation.checks.items() if name in evaluation.right_when]
    judges += [measure.judge for name, measure in evaluation.measures.items() if name == evaluation.quality]
    if evaluation.reading is not None:
        judges.append(evaluation.reading.judge)
    return ", ".join(dict.fromkeys(judge for judge in judges if judge)) or None


class Coverage(Stored):
    eligible: Count
    answered: Count
    errored: Count = 0
    """Among the unanswered."""
    ineligible: Count = 0
    """In no denominator."""


class LabelCompletion(Stored):
    labelled: Count
    unlabelled: Count | dict[str, Count]
    """For `classes`, per predicted class unless it is 0."""

    @property
    def missing(self) -> int:
        """All the answers with no label."""
        if isinstance(self.unlabelled, dict):
            return sum(self.unlabelled.values())
        return self.unlabelled


class FourCounts(Stored):
    """The confusion of two classes."""

    tp: Count
    fp: Count
    tn: Count
    fn: Count


class Review(Stored):
    """What became of the escalations."""

    right: Count
    wrong: Count
    unresolved: Count


class Counts(Positioned):
    """What happened to a set of requests: a whole test, one slice, or the rows drawn for labelling."""

    coverage: Coverage
    label_completion: LabelCompletion
    wrong: Count | None = None
    """For `answers`: among the labelled."""
    support: dict[str, Count] | None = None
    """For `classes`: the eligible requests known to be of each class, escalated ones included."""
    confusion: FourCounts | dict[str, dict[str, Count]] | None = None
    """For `classes`: actual → predicted → count."""
    relevant: Count | None = None
    """For `ranking`: among the judged hits."""
    relevant_squares: Annotated[Squares | None, SINCE_FORMAT_3] = None
    """For `ranking`: the sum of each query's relevant hits squared, without its unjudged hits and with them."""
    review: Review | None = None
    groups: Groups | None = None
    checks: dict[str, CheckCounts] = {}
    measures: dict[str, Values] = {}
    audit: Audit | None = None
    """With it, the other counts are still the judge's."""
    sample: "Counts | None" = None
    """The same counts for the rows that were drawn for labelling."""
    label_audit: Annotated[LabelAudit | None, SINCE_FORMAT_3] = None
    """For `classes` and `scores`. With it too, the other counts are still the judge's."""
    spread: Annotated[Spread | None, SINCE_FORMAT_3] = None
    """How a draw is spread inside these requests. None: that was not counted."""
    score_order: Annotated[ScoreOrder | None, SINCE_FORMAT_3] = None
    """For `classes`, where a gate is on the AUC."""

    @property
    def escalated(self) -> int:
        """The eligible requests with no answer, errors included."""
        return self.coverage.eligible - self.coverage.answered

    @property
    def inner(self) -> dict["Path", "Counts"]:
        """The blocks that it holds, of a labelled sample or of an audit that is one."""
        found: dict[Path, Counts | None] = {SAMPLE: self.sample}
        if audit := self.label_audit:
            found |= {BY_PEOPLE: audit.by_people, PEOPLES_SAMPLE: audit.by_people.sample, DRAWN: audit.drawn}
        return {path: block for path, block in found.items() if block is not None}


Path = tuple[str, ...]
"""The keys that lead from a block of counts to one inside it."""
SAMPLE: Path = ("sample",)
BY_PEOPLE: Path = ("label_audit", "by_people")
PEOPLES_SAMPLE: Path = (*BY_PEOPLE, "sample")
DRAWN: Path = ("label_audit", "drawn")


class Point(Stored):
    """The totals that another threshold would give. With no threshold, every request that has an answer counts."""

    threshold: float | None = None
    answered: Count
    wrong: Count
    unlabelled: Count | None = None
    fp: Count | None = None
    fn: Count | None = None
    name: str | None = None
    total: float | None = None
    """For `scores`: the sum of the quality's known values. No answer is then wrong."""

    @property
    def labelled(self) -> int:
        return self.answered - (self.unlabelled or 0)


class PairCell(NamedTuple):
    """The requests that have one value in each of two dimensions."""

    first: str
    second: str
    eligible: Count
    answered: Count
    labelled: Count
    wrong: Count


class Pairs(Stored):
    """Counts for pairs of values of two dimensions, which are searched for weak slices."""

    dimensions: tuple[str, str]
    cells: list[PairCell]
