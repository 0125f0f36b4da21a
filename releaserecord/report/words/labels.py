"""Whose opinion an evaluation's labels are. None means nothing to say."""

import shlex

from releaserecord.record.counted.counts import NOTHING_CHECKED, judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.metrics.overall import RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.gate_sorts.rates import rate_clause
from releaserecord.report.words.grades import grading_text, is_graded_by_a_sample
from releaserecord.report.words.prose import Text, cut, joined, line, named, sentences

_LONGEST_NAME = 60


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


def judge_in_brief(assessed: AssessedEvaluation) -> str | None:
    """For page 1, where the judge's own figure would be a second number for one result."""
    judge, judged = judge_of(assessed.evaluation), assessed.figures.judged
    if judge is None:
        return None
    by_a_model = f"A model ({cut(judge, _LONGEST_NAME)}) judged the answers."
    if judged and judged.own_mean:
        is_checked, is_used = judged.apart is not None, is_graded_by_a_sample(assessed)
    else:
        is_checked = judged is not None and judged.agreement is not None
        is_used = is_corrected(assessed) or bool(assessed.figures.rate(RISK).sampled)
    if is_used:
        estimated = "People checked a sample of them, and the main figure is estimated from that."
        return f"{by_a_model} {estimated} Other figures may rest on the model."
    if is_checked:
        return f"{by_a_model} People's checks cannot correct the overall figures, so those are the model's."
    return f"{by_a_model} The figures are its word alone."


def _checking_text(assessed: AssessedEvaluation) -> str:
    judged = assessed.figures.judged
    if judged and judged.own_mean:
        return grading_text(assessed, judged)
    if judged is None or judged.own_risk is None or judged.agreement is None:
        return "Nobody has checked its verdicts, so the counts and rates are the judge's."
    own = digits.shown(judged.own_risk, RISK)
    alone = f"By its word alone, {rate_clause(RISK, own)}." if own.is_defined else None
    return sentences(alone, _overturned_text(assessed), _outside_text(assessed), _use_of_checks(assessed))


def _overturned_text(assessed: AssessedEvaluation) -> str:
    """An audit of answers favours what the judge flagged, so one share over both verdicts would mislead."""
    counts = assessed.evaluation.counts
    if counts.label_audit:
        checked = counts.label_audit.by_people.sample
        labelled = sum((checked.support or {}).values()) if checked else 0
        requests = plural(counts.coverage.eligible, "request")
        overturned = labelled - counts.label_audit.agreed
        return f"People labelled {labelled:,} of {requests}, and overturned it on {overturned:,}."
    audit = counts.audit or NOTHING_CHECKED
    passed, flagged = (part.answers - part.no_verdict for part in (audit.passed, audit.flagged))
    return (
        f"People checked {passed + flagged:,} of {plural(counts.coverage.answered, 'answer')}, and overturned it on "
        f"{audit.passed.wrong - audit.passed.no_verdict:,} of {passed:,} that it called right and "
        f"{audit.flagged.answers - audit.flagged.wrong:,} of {flagged:,} that it did not."
    )


def _outside_text(assessed: AssessedEvaluation) -> str | None:
    """The errors that people found outside the draw, or that a check which no model judged shows there."""
    people, audit = assessed.tally.by_people, assessed.evaluation.counts.audit or NOTHING_CHECKED
    outside = audit.flagged.wrong_outside + audit.passed.wrong_outside
    if people and people.sample:
        outside = people.wrong - people.sample.wrong
    return f"Another {plural(outside, 'answer is', 'answers are')} known to be wrong." if outside else None


def _use_of_checks(assessed: AssessedEvaluation) -> str:
    if is_corrected(assessed):
        return "The checks correct the error and success rates; other figures are the judge's."
    if assessed.figures.rate(RISK).sampled:
        return "The rates marked “sampled” are from people's labels; later counts are the judge's."
    if any(gate.rate and (gate.rate.corrected or gate.rate.sampled) for gate in assessed.gates):
        return "The checks serve only the kinds of request one by one, so overall figures are the judge's."
    return "The checks do not look random, so they correct no rate."


def is_corrected(assessed: AssessedEvaluation) -> bool:
    """Whether an audit corrects the judge's figures for the whole test."""
    return any(rate.corrected for rate in assessed.figures.rates.values())


def own_figure_text(assessed: AssessedEvaluation) -> str | None:
    """What stands beside a corrected risk."""
    judged = assessed.figures.judged
    if judged is None or judged.own_risk is None or judged.agreement is None or not is_corrected(assessed):
        return None
    return (
        f"Over the whole test, the judge alone gives an error rate of {digits.shown(judged.own_risk, RISK)}, "
        f"and agrees with people on {digits.shown(judged.agreement)}."
    )


def opinions_text(assessed: AssessedEvaluation) -> Text | None:
    """Names each check and measure that is a model's opinion. `judge_text` speaks of a quality."""
    evaluation = assessed.evaluation
    judges = {name: check.judge for name, check in evaluation.checks.items()}
    judges |= {name: measure.judge for name, measure in evaluation.measures.items() if name != evaluation.quality}
    opinions = [line("“", named(name), "” is the opinion of ", named(judge)) for name, judge in judges.items() if judge]
    if not opinions:
        return None
    return line(joined("; ", opinions), ", not a person's.")


def checking(evaluation: Evaluation) -> str:
    """What people do to an answer in an audit."""
    return "score" if evaluation.quality else "check"


def audit_advice(assessed: AssessedEvaluation, needed: int, is_one_of_several: bool) -> str:
    """Ends a sentence by asking for `needed` checks, and gives the command that draws them, where there are ids."""
    counts, reading = assessed.evaluation.counts, assessed.evaluation.reading
    has_audit = bool(counts.audit or counts.label_audit)
    advice = f"have people {checking(assessed.evaluation)} {plural(needed, 'more answer' if has_audit else 'answer')}."
    if reading is None and assessed.kind.audit_is_a_sample:
        return f"{advice} Draw them at random, and give `rows` in place of `counts`, with an `audit` column."
    if reading is None or not reading.ids_checked or reading.weighted:
        return f"{advice} Draw them at random from those that nobody has checked, and give them as the `audit`."
    how_many = f"--more {needed}" if has_audit else f"--size {needed}"
    which = f" --evaluation {shlex.quote(assessed.name)}" if is_one_of_several else ""
    return f"{advice} Draw them with `releaserecord sample BUNDLE {how_many}{which}`, and join its file as it says."
