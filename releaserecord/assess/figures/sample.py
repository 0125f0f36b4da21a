"""Whether the rows that were drawn, for labelling or for an audit, look like a random draw. One test serves both.

- An audit of classes must also be even across the judge's classes, and between the answers that it calls right and
  wrong.
- An audit of scores must be even across the judge's: in each tenth of them (or each score, if there are at most 11), in
  all the answers up to each, and in those that it did not score.
- Scores have no errors. A draw of them must have its share of the known values beyond each of 20 marks, at either end.
- Typed counts with several dimensions do not show what is inside a slice, so there the whole test must pass.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.record.counted.counts import NOTHING_CHECKED, AuditedAnswers, Pool
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.named import requests_in
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import SampleFit
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.stats.significance import fisher_greater

_UNLIKELY = 0.0005
"""For each of the two directions. It is small, because a false alarm sets honest labels aside."""
_TOO_FEW_ERRORS = 0.001
_MARKS = 20


class Share(NamedTuple):
    """How many of some requests were drawn."""

    drawn: int
    among: int


class Errors(NamedTuple):
    """The bad answers of one sort, in a draw and among the other answers."""

    inside: int
    """With the drawn answers that have no label, which already count against the release."""
    outside: int
    """Those that are known."""


@dataclass(frozen=True)
class Draw:
    """A draw from one pool of a block's answers."""

    answers: Share
    errors: list[Errors]
    strata: list[Share]
    """The parts of the pool that the block's own counts tell apart."""


def whole_stands_for(whole: Tally, results: Results) -> SampleFit:
    """What the draw looks like a random one from, by all that is known of every row of the test."""
    slices = [Tally(whole.terms, counts) for values in results.slices.values() for counts in values.values()]
    strata: dict[Pool, list[Share]] = {"answers": _by_score(results), "flagged": [], "passed": []}
    for one in slices:
        for pool, draw in _draws_in(one).items():
            strata[pool].append(draw.answers)
    return _stands_for(whole, whole, strata)


def slice_stands_for(tally: Tally, whole: Tally, results: Results, of_whole: SampleFit) -> SampleFit:
    """The same within one slice, which may have been drawn from at a rate of its own.

    Where the counts do not show how the draw is spread inside the slice, the whole test's result stands in.
    """
    has_nothing_inside = results.reading is None and len(results.slices) == 1
    if tally.counts.spread is None and not (has_nothing_inside and of_whole == "nothing"):
        return of_whole
    fit = _stands_for(tally, whole, {})
    if fit == "requests" and of_whole == "answers":
        return "answers"
    return fit


def _stands_for(tally: Tally, whole: Tally, other_strata: dict[Pool, list[Share]]) -> SampleFit:
    if lacks_errors(tally):
        return "nothing"
    for pool, draw in _draws_in(tally).items():
        counted = (tally.counts.spread or {}).get(pool, [])
        strata = draw.strata + other_strata.get(pool, []) + [Share(part.drawn, part.answers) for part in counted]
        if not _are_even(strata, draw.answers, _effect(tally)):
            return "nothing"
    if _has_its_escalations(tally, whole):
        return "requests"
    return "answers"


def lacks_errors(tally: Tally) -> bool:
    """Whether a draw has fewer errors than chance allows, even if every other answer not known to be wrong is right."""
    effect = _effect(tally)
    for draw in _draws_in(tally).values():
        drawn, among = draw.answers
        for inside, outside in draw.errors:
            counts = (outside, among - drawn, inside, drawn)
            if fisher_greater(*(round(count / effect) for count in counts)) < _TOO_FEW_ERRORS / len(draw.errors):
                return True
    return False


def _draws_in(tally: Tally) -> dict[Pool, Draw]:
    """A labelled sample is one draw. An audit of answers is one within each of the judge's verdicts."""
    labelled = tally.by_people or tally
    if labelled.sample is not None:
        return {"answers": _sample(labelled, labelled.sample, _by_judges_label(tally))}
    audit = tally.counts.audit or NOTHING_CHECKED
    flagged = tally.counts.coverage.answered - tally.right
    return {"flagged": _audit(audit.flagged, flagged), "passed": _audit(audit.passed, tally.right)}


def _sample(tally: Tally, sample: Tally, other_strata: list[Share]) -> Draw:
    drawn, among = sample.predicted + sample.unlabelled, tally.predicted + tally.unlabelled
    return Draw(
        Share(sample.counts.coverage.answered, tally.counts.coverage.answered),
        errors=_errors(tally, sample),
        strata=[Share(drawn[name], among[name]) for name in tally.terms.classes] + other_strata,
    )


def _errors(tally: Tally, sample: Tally) -> list[Errors]:
    """Grades are not right or wrong. A draw must have its share of those beyond each of some marks, at either end."""
    every, drawn = tally.grades, sample.grades
    if every is None or drawn is None:
        return [Errors(sample.wrong + sample.counts.label_completion.missing, tally.wrong - sample.wrong)]
    if every.known == drawn.known:
        return []
    found = []
    for mark in every.bins[:: math.ceil(len(every.bins) / _MARKS)]:
        at_most = requests_in([one for one in drawn.bins if one.least <= mark.greatest])
        at_least = requests_in([one for one in drawn.bins if one.greatest >= mark.least])
        found.append(Errors(at_most + drawn.missing, every.known - every.beyond(mark.greatest, "lower") - at_most))
        found.append(Errors(at_least + drawn.missing, every.known - every.beyond(mark.least, "higher") - at_least))
    return [errors for errors in found if errors.outside > 0]


def _audit(checked: AuditedAnswers, answers: int) -> Draw:
    return Draw(Share(checked.answers, answers), [Errors(checked.wrong, checked.wrong_outside)], strata=[])


def _by_judges_label(tally: Tally) -> list[Share]:
    """The answers that the judge puts in each class, and those that it calls wrong. Its grades are in the `spread`."""
    drawn = tally.drawn_for_audit
    if drawn is None:
        return []
    if tally.grades is not None:
        return [Share(drawn.counts.label_completion.missing, tally.counts.label_completion.missing)]
    by_class = [Share(drawn.actual[name], tally.actual[name]) for name in tally.terms.classes]
    return [*by_class, Share(drawn.wrong, tally.wrong)]


def _by_score(results: Results) -> list[Share]:
    if results.reading is None:
        return []
    return [Share(band.drawn, band.answers) for band in results.reading.score_bands]


def _has_its_escalations(tally: Tally, whole: Tally) -> bool:
    """Whether requests with no answer were drawn as often as the others. A small slice may have none by chance."""
    drawn, of_whole = tally.drawn_for_audit or tally.sample, whole.drawn_for_audit or whole.sample
    if drawn is None or of_whole is None or (whole.counts.escalated and not of_whole.counts.escalated):
        return False
    requests = Share(drawn.counts.coverage.eligible, tally.counts.coverage.eligible)
    strata = [Share(drawn.counts.escalated, tally.counts.escalated)]
    if tally.drawn_for_audit is not None:
        inside, among = drawn.support - drawn.actual, tally.support - tally.actual
        strata += [Share(inside[name], among[name]) for name in tally.terms.classes]
    return _are_even(strata, requests, _effect(tally))


def _effect(tally: Tally) -> float:
    """How many of the requests that could be drawn make one independent draw."""
    if (tally.by_people or tally).sample is None:
        return RISK.effect(tally)
    return COVERAGE.effect(tally)


def _are_even(strata: list[Share], total: Share, effect: float) -> bool:
    """Whether chance explains how unevenly these parts of `total` were drawn from."""
    return all(_is_even(stratum, total, effect, _UNLIKELY / len(strata)) for stratum in strata)


def _is_even(stratum: Share, total: Share, effect: float, alpha: float) -> bool:
    """Whether a stratum was drawn from about as often as the rest. Grouped requests count as their effective number."""
    k, n = round(stratum.drawn / effect), round(stratum.among / effect)
    rest_k = round((total.drawn - stratum.drawn) / effect)
    rest_n = round((total.among - stratum.among) / effect)
    return min(fisher_greater(k, n, rest_k, rest_n), fisher_greater(rest_k, rest_n, k, n)) >= alpha
