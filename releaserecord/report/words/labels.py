"""Whose opinion an evaluation's labels are. None means nothing to say."""

import shlex

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.metrics.overall import RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import Text, joined, line, named


def labels_text(assessed: AssessedEvaluation) -> Text:
    """Who made the labels, and how many of a judge's were checked."""
    labels = assessed.evaluation.dataset.labels.strip()
    if not labels.endswith((".", "?", "!")):
        labels += "."
    return joined(" ", [line("Labels: ", named(labels)), judge_text(assessed)])


def judge_text(assessed: AssessedEvaluation) -> Text | None:
    """Says that a model made the labels, and how many of them people checked."""
    judge = judge_of(assessed.evaluation)
    if judge is None:
        return None
    return line("The judge is a model, ", named(judge), f". {_checking_text(assessed)}")


def _checking_text(assessed: AssessedEvaluation) -> str:
    if assessed.kind.has_classes and assessed.evaluation.counts.sample:
        return "The counts are the judge's, apart from those of the declared sample."
    checked = answers_checked(assessed)
    if not checked:
        return "Nobody has checked its verdicts, so the counts and rates are the judge's."
    people = f"People checked {checked:,} of {plural(assessed.figures.counts.answered, 'answer')}"
    if not is_corrected(assessed):
        return f"{people}, but those checks cannot be used, so the counts and rates are the judge's."
    return f"{people}, which corrects the error rate; counts of right and wrong, and costs, are the judge's."


def is_corrected(assessed: AssessedEvaluation) -> bool:
    """Whether an audit corrects the judge's figures."""
    return any(rate.corrected for rate in assessed.figures.rates.values())


def answers_checked(assessed: AssessedEvaluation) -> int:
    """The answers on which a person gave a verdict."""
    audit = assessed.evaluation.counts.audit
    if audit is None:
        return 0
    return sum(part.answers - part.no_verdict for part in (audit.flagged, audit.passed))


def own_figure_text(assessed: AssessedEvaluation) -> str | None:
    """What stands beside a corrected risk."""
    judged = assessed.figures.judged
    if judged is None or judged.agreement is None or not is_corrected(assessed):
        return None
    return (
        f"Over the whole test, the judge alone gives an error rate of {digits.shown(judged.own_risk, RISK)}, "
        f"and agrees with people on {digits.shown(judged.agreement)}."
    )


def opinions_text(assessed: AssessedEvaluation) -> Text | None:
    """Names each check and measure that is a model's opinion."""
    evaluation = assessed.evaluation
    judges = {name: check.judge for name, check in evaluation.checks.items()}
    judges |= {name: measure.judge for name, measure in evaluation.measures.items()}
    opinions = [line("“", named(name), "” is the opinion of ", named(judge)) for name, judge in judges.items() if judge]
    if not opinions:
        return None
    return line(joined("; ", opinions), ", not a person's.")


def audit_advice(assessed: AssessedEvaluation, needed: int, is_one_of_several: bool) -> str:
    """Asks people to check `needed` answers, and gives the command that draws them, where there are ids to draw."""
    has_audit, reading = assessed.evaluation.counts.audit is not None, assessed.evaluation.reading
    advice = f"To settle it, have people check {plural(needed, 'more answer' if has_audit else 'answer')}."
    if reading is None or not reading.ids_checked or reading.weighted:
        return f"{advice} Draw them at random from those that nobody has checked."
    how_many = f"--more {needed}" if has_audit else f"--size {needed}"
    which = f" --evaluation {shlex.quote(assessed.name)}" if is_one_of_several else ""
    return f"{advice} Draw them with `releaserecord sample BUNDLE {how_many}{which}`."
