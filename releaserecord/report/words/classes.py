"""How a classifier's classes did, in words that stay short with ten classes or a hundred."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from releaserecord.assess.figures.macro import unseen_classes
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.assessment import BEST_TO_WORST, GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import ACCURACY
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.gate_sorts.rates import rate_clause
from releaserecord.report.words.prose import cap, cut, sentence, sentences

_LONGEST_NAME = 40
_MOST_NAMED = 3


class Listed(NamedTuple):
    """A gate's result, and its place among that gate's results for many classes."""

    result: GateResult
    weakest_of: int | None = None
    """How many classes it speaks for, where all passed."""
    is_minor: bool = False
    """Whether it passed, and a weaker class is listed."""


def weakest_first(results: list[GateResult]) -> Iterator[Listed]:
    """In the order of the gates. Those of one gate for over three classes are sorted among themselves."""
    for _, of_one_gate in groupby(results, lambda one: (one.metric, one.rule, one.limit, one.where, one.each)):
        by_class = list(of_one_gate)
        if len({one.of_class for one in by_class}) <= _MOST_NAMED:
            yield from map(Listed, by_class)
            continue
        weakest, *others = sorted(by_class, key=_weakness, reverse=True)
        yield Listed(weakest, len(by_class) if weakest.status == "pass" else None)
        yield from (Listed(one, is_minor=one.status == "pass") for one in others)


def _weakness(result: GateResult) -> tuple[int, float, float]:
    sign = -1 if result.rule == "at_least" else 1
    observed = max(sign * end for end in result.range or (0,))
    return BEST_TO_WORST.index(result.status), observed, sign * (result.bound or 0)


def finding_among_equals(result: GateResult, finding: str, assessed: AssessedEvaluation) -> str:
    """With no positive class, a finding leads with a figure over all classes, and with the weakest class."""
    accuracy = assessed.shown(ACCURACY)
    if result.of_class is None:
        return sentences(finding, weakest_class_text(assessed))
    if result.status != "pass" or not accuracy.is_defined:
        return finding
    return sentences(sentence(rate_clause(ACCURACY, accuracy)), weakest_class_text(assessed))


def weakest_class_text(assessed: AssessedEvaluation) -> str | None:
    """The class of which the smallest share was recognised."""
    recalls = {name: rates[RECALL.name] for name, rates in assessed.figures.classes.items()}
    lowest = {name: (one.range.low, one.n) for name, one in recalls.items() if one.range and one.value is not None}
    if not lowest:
        return None
    name = min(lowest, key=lowest.__getitem__)
    classes = plural(len(lowest), "class", "classes") + ("" if len(lowest) == len(recalls) else " with a known case")
    if recalls[name].range == (1, 1) and not recalls[name].sampled:
        return f"It recognised every case of its {classes}."
    figure = spelled(digits.shown(digits.as_found(recalls[name])))
    weakest = f"Of its {classes}, the weakest is “{cut(name, _LONGEST_NAME)}”, with {figure} recognised."
    return sentences(weakest, unanswered_misses(recalls[name], name, assessed.evaluation))


def unanswered_misses(recall: Rate, of_class: str, evaluation: Evaluation) -> str:
    """Why more cases of a class can be missed than there are wrong answers."""
    tally = Tally(evaluation, evaluation.counts)
    unanswered = tally.support[of_class] - tally.actual[of_class]
    if recall.sampled or not unanswered or recall.n != tally.support[of_class]:
        return ""
    missed = "not recognised" if evaluation.no_positive_class else "not caught"
    return f"Of the {recall.n - recall.k:,} {missed}, {unanswered:,} got no answer."


def unseen_classes_text(assessed: AssessedEvaluation) -> str | None:
    """For a caveat: an overall figure says nothing of a class that the test lacks."""
    tally = assessed.tally
    unseen = unseen_classes(tally)
    if not assessed.evaluation.no_positive_class or not unseen or not tally.known:
        return None
    listed = cap(unseen, _MOST_NAMED)
    names = ", ".join(f"“{cut(name, _LONGEST_NAME)}”" for name in listed.shown)
    more = f" and {listed.more:,} more" if listed.more else ""
    lacking = "the class" if len(unseen) == 1 else plural(len(unseen), "class", "classes") + ":"
    return f"The test has no known case of {lacking} {names}{more}."
