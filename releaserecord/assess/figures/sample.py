"""Whether the rows that were declared a random sample look like one."""

from typing import NamedTuple

from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.slices import Slices
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import SampleFit
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.stats.significance import fisher_greater

_UNLIKELY = 0.0005
"""For each of the two directions. It is small, because a false alarm sets honest labels aside."""
_TOO_FEW_ERRORS = 0.001


class Draw(NamedTuple):
    """How many of some requests were drawn."""

    drawn: int
    among: int


def stands_for(whole: Tally, results: Results) -> SampleFit | None:
    """What the sample looks like a random draw from, by all that is known of every row. None: there is no sample."""
    sample = whole.sample
    if sample is None or whole.counts.audit is not None:  # beside an audit, `sampled` only marks the draw
        return None
    if lacks_errors(whole):
        return "nothing"
    effect = COVERAGE.effect(whole)

    answers = Draw(sample.counts.coverage.answered, whole.counts.coverage.answered)
    strata = _by_prediction(sample, whole) + _by_slice(results.slices) + _by_score(results)
    if not are_even(strata, answers, effect):
        return "nothing"

    requests = Draw(sample.counts.coverage.eligible, whole.counts.coverage.eligible)
    escalations = Draw(sample.counts.escalated, whole.counts.escalated)
    if escalations.among and not escalations.drawn:
        return "answers"
    if not _is_even(escalations, requests, effect, _UNLIKELY):
        return "answers"
    return "requests"


def lacks_errors(whole: Tally) -> bool:
    """Whether the sample has fewer errors than chance allows, even if every other answer with no label is right."""
    sample = whole.sample
    if sample is None:
        return False
    # A drawn answer with no label already counts against the release.
    errors, answers = sample.wrong + sample.counts.label_completion.missing, answers_in(sample)
    counts = (whole.wrong - sample.wrong, answers_in(whole) - answers, errors, answers)
    effect = COVERAGE.effect(whole)
    return fisher_greater(*(round(count / effect) for count in counts)) < _TOO_FEW_ERRORS


def answers_in(tally: Tally) -> int:
    """Labelled or not."""
    labels = tally.counts.label_completion
    return labels.labelled + labels.missing


def _by_score(results: Results) -> list[Draw]:
    if results.reading is None:
        return []
    return [Draw(band.drawn, band.answers) for band in results.reading.score_bands]


def _by_prediction(sample: Tally, whole: Tally) -> list[Draw]:
    drawn = sample.predicted + sample.unlabelled
    among = whole.predicted + whole.unlabelled
    return [Draw(drawn[name], among[name]) for name in whole.terms.classes]


def _by_slice(slices: Slices) -> list[Draw]:
    draws = []
    for values in slices.values():
        for counts in values.values():
            if counts.sample is not None:
                draws.append(Draw(counts.sample.coverage.answered, counts.coverage.answered))
    return draws


def are_even(strata: list[Draw], total: Draw, effect: float) -> bool:
    """Whether chance explains how unevenly these parts of `total` were drawn from."""
    return all(_is_even(stratum, total, effect, _UNLIKELY / len(strata)) for stratum in strata)


def _is_even(stratum: Draw, total: Draw, effect: float, alpha: float) -> bool:
    """Whether a stratum was drawn from about as often as the rest. Grouped requests count as their effective number."""
    k, n = round(stratum.drawn / effect), round(stratum.among / effect)
    rest_k = round((total.drawn - stratum.drawn) / effect)
    rest_n = round((total.among - stratum.among) / effect)
    return min(fisher_greater(k, n, rest_k, rest_n), fisher_greater(rest_k, rest_n, k, n)) >= alpha
