"""What people found when they checked some of a judge's verdicts."""

from typing import TYPE_CHECKING

from releaserecord.record.base import Count, Stored

if TYPE_CHECKING:
    from releaserecord.record.evaluation import Evaluation


class Checked(Stored):
    """The answers that people checked, among those with one of the judge's verdicts."""

    answers: Count
    wrong: Count
    """Those that people found wrong, and those that were drawn and got no verdict."""
    no_verdict: Count = 0
    """Among the wrong: drawn, and not checked."""


class Audit(Stored):
    flagged: Checked
    """Among the answers that the judge calls wrong, or gives no verdict on."""
    passed: Checked
    """Among the answers that the judge calls right."""


NOTHING_CHECKED = Audit(flagged=Checked(answers=0, wrong=0), passed=Checked(answers=0, wrong=0))


def judge_of(evaluation: "Evaluation") -> str | None:
    """The model whose opinion says which answers are right. None where no model's does."""
    if evaluation.dataset.judge:
        return evaluation.dataset.judge
    judges = [check.judge for name, check in evaluation.checks.items() if name in evaluation.right_when]
    if evaluation.reading is not None:
        judges.append(evaluation.reading.judge)
    return ", ".join(dict.fromkeys(judge for judge in judges if judge)) or None
