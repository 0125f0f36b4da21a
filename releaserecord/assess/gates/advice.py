"""Keeps only the advice that holds when it is followed, whichever way a gate was judged."""

from dataclasses import replace
from typing import NamedTuple

from releaserecord.assess.figures.difference import scale_of
from releaserecord.assess.gates.case import Case
from releaserecord.assess.gates.measures import shares_within
from releaserecord.record.counted.gate_sorts import PercentileLimit, RateLimit
from releaserecord.record.figures.assessment import Judgement
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of
from releaserecord.stats.groups import Allowance
from releaserecord.stats.sample_size import more_labels_pass


class _Share(NamedTuple):
    """A gate's figure as a share of bad results, which must be at most `limit`."""

    bad: int
    known: int
    size: int
    """What `known` would be with no label missing."""
    limit: float
    groups: Allowance


def with_true_advice(case: Case, judgement: Judgement) -> Judgement:
    """Missing labels are asked for only if they would probably do, and no test that is smaller than this one."""
    size, rate = judgement.fresh_test, judgement.rate
    if size is None or rate is None:
        return judgement
    judgement = judgement.with_reasons([*judgement.obstacles, Reason.BOUND_TOO_WIDE])
    share = _share_of(case, rate)
    in_hand = share.size
    if kind_of(case.evaluation).has_hits:
        in_hand = case.tally.counts.coverage.answered  # its tests are sized in queries
    if not judgement.labels_missing or not more_labels_pass(*share):
        return judgement.but(labels_missing=None, fresh_test=max(size, in_hand))
    if size <= in_hand:
        return judgement.but(fresh_test=None)  # it is large enough, and lacks only labels
    return judgement


def _share_of(case: Case, rate: Rate) -> _Share:
    sort = case.gate.sort
    if isinstance(sort, PercentileLimit):
        least, most = shares_within(case)
        return _Share(rate.n - rate.k, rate.n, most.n, 1 - sort.share_needed, max(least.downward, most.downward))
    assert isinstance(sort, RateLimit), "no other sort of gate has a size"
    known, least, most = sort.metric.fractions(case.tally, case.of_class)
    size = most.n
    if known.n == most.n:  # it may count the requests that have no label
        known = replace(known, n=known.n - (most.k - least.k))
    if sort.metric.per_class:  # only some of the unlabelled requests will turn out to be of its class
        labels = case.tally.counts.label_completion
        size = min(max(least.n, most.n), round(known.n * (1 + labels.missing / max(labels.labelled, 1))))
    bad, limit = known.k, scale_of(sort.metric).share(float(case.gate.limit))
    if sort.metric.better == "higher":
        bad, limit = known.n - bad, 1 - limit
        least, most = most.turned(), least.turned()
    return _Share(bad, known.n, size, limit, max(least.upward, most.upward))
