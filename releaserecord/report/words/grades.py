"""A judge's grades, beside those that people gave a random sample of the answers."""

from releaserecord.record.figures.evaluation import GradesApart, Judged
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import sentences


def grading_text(assessed: AssessedEvaluation, judged: Judged) -> str:
    """People's figure, the judge's own, and how far the two differ."""
    people = assessed.tally.by_people
    drawn = people.sample.grades if people and people.sample else None
    if people is None or drawn is None or not people.counts.label_completion.labelled:
        return "Nobody has checked its scores, so the figures are the judge's."
    graded = f"People scored {drawn.known:,} of {plural(assessed.figures.counts.answered, 'answer')}"
    if drawn.known:
        graded += f", at {amount_text(assessed, drawn.total / drawn.known)} on average"
    own = None
    if judged.own_mean and judged.own_mean.mean is not None:
        own = f"The judge's own average, over the whole test, is {amount_text(assessed, judged.own_mean.mean)}."
    outside = people.counts.label_completion.labelled - drawn.known
    return sentences(
        f"{graded}.",
        own,
        _apart_text(assessed, judged.apart) if judged.apart else None,
        f"They scored another {outside:,} that were not drawn, which can only fail it." if outside else None,
        _use_of_grades(assessed),
    )


def _apart_text(assessed: AssessedEvaluation, apart: GradesApart) -> str:
    if not apart.distance:
        return "It gave each of their answers the same score as they did."
    way = "higher" if apart.higher_by > 0 else "lower"
    leaning = f"{amount_text(assessed, abs(apart.higher_by))} {way}" if apart.higher_by else "no higher or lower"
    distance = amount_text(assessed, apart.distance)
    return f"On the same answers it scored {leaning} than they did, and the two were {distance} apart on average."


def _use_of_grades(assessed: AssessedEvaluation) -> str:
    if is_graded_by_a_sample(assessed):
        return "Only people's scores can pass it."
    if assessed.evaluation.is_regression:
        return "Only people's scores for every answer can pass it; later figures are the judge's."
    if any(gate.by_people and gate.where and gate.bound is not None for gate in assessed.gates):
        return "People's scores serve only the kinds of request one by one, so overall figures are the judge's."
    return "The answers that people scored do not look random, so the figures are the judge's."


def is_graded_by_a_sample(assessed: AssessedEvaluation) -> bool:
    """Whether the whole test's quality is taken from a labelled sample, or from people's audit."""
    quality = assessed.evaluation.quality
    return quality is not None and bool(assessed.figures.measures[quality].sampled)


def amount_text(assessed: AssessedEvaluation, amount: float) -> str:
    """An amount of the quality, with its unit."""
    unit = assessed.lead.unit
    return unit.after(unit.amount(amount, digits.NEAREST, None))
